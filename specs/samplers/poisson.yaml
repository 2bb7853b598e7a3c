op: poisson
description: Counts in the dtype of rate. In 16 bits they stay below 256, past which bfloat16 skips whole numbers.
kind: random
reference: scipy.stats.poisson
inputs: [rate]
distribution:
  parameters:
    - {rate: 4}
    - {rate: [0.01, 1, 9.5, 10.5, 40, 150]}
    - {bits: 32, rate: [700, 50000]}
