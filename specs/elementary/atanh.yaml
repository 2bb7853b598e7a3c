op: atanh
kind: elementwise
reference: numpy.arctanh
oracle: longdouble
inputs:
  x: {range: [-1, 1]}
tolerance: {ulp: 5}
signed_zero: true
gradient: {formula: gradient.py:atanh}
examples:
  - {x: [0, 0.5, -1, 2], gives: [0, 0.5493061, -inf, nan]}
