op: categorical
description: One index per row of the last axis.
kind: random
reference: reference.py:Categorical
inputs: [probabilities]
returns: int64
distribution:
  joint: true
  parameters:
    - {probabilities: [0.125, 0.5, 0.375]}
    - {probabilities: [0, 0.75, 0, 0.248046875, 0.001953125, 0]}
    - probabilities: [0.015625, 0.015625, 0.015625, 0.015625, 0.015625, 0.015625, 0.015625, 0.015625,
                      0.015625, 0.015625, 0.015625, 0.015625, 0.015625, 0.015625, 0.015625, 0.015625,
                      0.015625, 0.015625, 0.015625, 0.015625, 0.015625, 0.015625, 0.015625, 0.015625,
                      0.015625, 0.015625, 0.015625, 0.015625, 0.015625, 0.015625, 0.015625, 0.015625,
                      0.25, 0.125, 0.0625, 0.0625]  # more classes than a warp has lanes
