op: matrix_transpose
kind: movement
reference: numpy.matrix_transpose
inputs:
  x: {shape: [..., M, N]}
dtypes: [floats, integers, bool]
gradient: true
examples:
  - {x: [[1, 2]], gives: [[1], [2]]}
