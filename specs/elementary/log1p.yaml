op: log1p
kind: elementwise
reference: numpy.log1p
oracle: longdouble
inputs:
  x: {range: [-1, 10]}
tolerance: {ulp: 4}
signed_zero: true
gradient: {formula: gradient.py:log1p}
examples:
  - {x: [0, 1, -1, -2], gives: [0, 0.6931472, -inf, nan]}
