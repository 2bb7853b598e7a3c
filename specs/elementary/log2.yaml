op: log2
kind: elementwise
reference: numpy.log2
oracle: longdouble
inputs:
  x: {range: [0.01, 20]}
tolerance: {ulp: 4}
signed_zero: true
gradient: {formula: gradient.py:log2}
examples:
  - {x: [8, 1, 0, -1], gives: [3, 0, -inf, nan]}
