op: acos
kind: elementwise
reference: numpy.arccos
oracle: longdouble
inputs:
  x: {range: [-1, 1]}
tolerance: {ulp: 4}
signed_zero: true
gradient: {formula: gradient.py:acos}
examples:
  - {x: [1, 0, 2], gives: [0, 1.570796, nan]}
