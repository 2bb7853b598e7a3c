op: copysign
kind: elementwise
reference: numpy.copysign
inputs: [x1, x2]
promotes: true
tolerance: exact
signed_zero: true
gradient: {formula: gradient.py:copysign}
examples:
  - {x1: [2, -3], x2: [-0.0, 5], gives: [-2, 3]}
