op: asin
kind: elementwise
reference: numpy.arcsin
oracle: longdouble
inputs:
  x: {range: [-1, 1]}
tolerance: {ulp: 4}
signed_zero: true
gradient: {formula: gradient.py:asin}
examples:
  - {x: [0, 1, 2], gives: [0, 1.570796, nan]}
