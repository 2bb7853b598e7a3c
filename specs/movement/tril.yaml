op: tril
kind: movement
reference: numpy.tril
inputs:
  x: {shape: [..., M, N]}
attributes:
  k: [0, 1, -2, 40]
dtypes: [floats, integers, bool]
gradient: true
examples:
  - {x: [[1, 2], [3, 4]], gives: [[1, 0], [3, 4]]}
