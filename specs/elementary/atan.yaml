op: atan
kind: elementwise
reference: numpy.arctan
oracle: longdouble
inputs: [x]
tolerance: {ulp: 5}
signed_zero: true
gradient: {formula: gradient.py:atan}
examples:
  - {x: [0, 1, -inf], gives: [0, 0.7853982, -1.570796]}
