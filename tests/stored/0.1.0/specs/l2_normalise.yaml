op: l2_normalise
description: Each row over its length.
reference: reference.py:l2_normalise
inputs:
  x: {range: [-5, 5], shape: [..., N]}
attributes:
  eps: [1e-6, 0.01]
dims: {N: {min: 1, max: 4096}}
dtypes: [float32]
without: [nonfinite]
examples:
  - {x: [3, 4], gives: [0.6, 0.8]}
