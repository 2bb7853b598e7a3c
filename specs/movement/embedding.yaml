op: embedding
kind: movement
reference: reference.py:embedding
inputs:
  weight: {shape: [V, D]}
  indices: {shape: [..., N], dtype: int64, range: [0, 1000000]}
dims:
  V: {min: 1}
prepare: reference.py:rows_of_weight
gradient: true
examples:
  - {weight: [[1, 2], [3, 4]], indices: [1, 1, 0], gives: [[3, 4], [3, 4], [1, 2]]}
