op: subtract
kind: elementwise
reference: numpy.subtract
inputs: [x1, x2]
dtypes: [floats, integers]
rejects: [bool]
promotes: true
tolerance: {ulp: 0}
signed_zero: true
gradient: {formula: gradient.py:subtract}
examples:
  - {x1: [[1, 2], [3, 4]], x2: [0.5, 5], gives: [[0.5, -3], [2.5, -1]]}
