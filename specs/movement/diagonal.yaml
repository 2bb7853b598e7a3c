op: diagonal
kind: movement
reference: numpy.linalg.diagonal
inputs:
  x: {shape: [..., M, N]}
attributes:
  offset: [0, 1, -2]
dtypes: [floats, integers, bool]
gradient: true
examples:
  - {x: [[1, 2], [3, 4]], gives: [1, 4]}
