op: atan2
kind: elementwise
reference: numpy.arctan2
oracle: longdouble
inputs: [x1, x2]
promotes: true
tolerance: {ulp: 6}
signed_zero: true
gradient: {formula: gradient.py:atan2}
examples:
  - {x1: [1, 0, -0.0, inf], x2: [1, -1, -0.0, -inf], gives: [0.7853982, 3.141593, -3.141593, 2.356194]}
