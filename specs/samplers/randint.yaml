op: randint
description: Uniform over [low, high). The widest range shows the bias of a 32-bit modulo.
kind: random
reference: scipy.stats.randint
inputs: [low, high]
dtypes: [int64, int32]
distribution:
  parameters:
    - {low: -3, high: 7}
    - {low: [0, 5, -1000000, 0], high: [2, 6, 1000000, 1610612736]}
    - {bits: 64, low: [-5000000000, 1099511627776], high: [70000000000, 1099511627786]}
