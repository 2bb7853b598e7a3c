op: poisson
description: Counts in the dtype of rate. They stay below 256, past which bfloat16 skips whole numbers.
kind: random
reference: scipy.stats.poisson
inputs: [rate]
distribution:
  parameters:
    - {rate: 4}
    - {rate: [0.01, 1, 9.5, 10.5, 40, 150]}
