op: log10
kind: elementwise
reference: numpy.log10
oracle: longdouble
inputs:
  x: {range: [0.01, 20]}
tolerance: {ulp: 4}
signed_zero: true
gradient: {formula: gradient.py:log10}
examples:
  - {x: [100, 1, 0, -1], gives: [2, 0, -inf, nan]}
