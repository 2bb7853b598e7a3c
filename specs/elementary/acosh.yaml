op: acosh
kind: elementwise
reference: numpy.arccosh
oracle: longdouble
inputs:
  x: {range: [1, 20]}
tolerance: {ulp: 4}
signed_zero: true
gradient: {formula: gradient.py:acosh}
examples:
  - {x: [1, 2, 0], gives: [0, 1.316958, nan]}
