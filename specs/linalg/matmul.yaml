op: matmul
kind: matmul
reference: numpy.matmul
oracle: longdouble
inputs:
  x1: {shape: [..., M, K]}
  x2: {shape: [..., K, N]}
dims:
  M: {max: 4200}
  N: {max: 4200}
broadcast: true
shapes: [[[5], [5]], [[5], [5, 3]], [[3, 5], [5]], [[2, 3, 5], [5]], [[5], [2, 5, 3]]]
dtypes: [floats, signed]
budget: traced
gradient: {formula: gradient.py:matmul}
examples:
  - {x1: [[1, 2], [3, 4]], x2: [[0, 1], [2, 0]], gives: [[4, 1], [8, 3]]}
