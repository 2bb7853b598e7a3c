op: log
kind: elementwise
reference: numpy.log
oracle: longdouble
inputs:
  x: {range: [0.01, 20]}
dtypes: [floats, integers]
returns: float
tolerance: {ulp: 4}
signed_zero: true
gradient: {formula: gradient.py:log}
examples:
  - {x: [1, 10, 0, -1], gives: [0, 2.302585, -inf, nan]}
