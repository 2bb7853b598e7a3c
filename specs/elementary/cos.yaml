op: cos
kind: elementwise
reference: numpy.cos
oracle: longdouble
inputs: [x]
tolerance: {ulp: 4}
signed_zero: true
gradient: {formula: gradient.py:cos}
examples:
  - {x: [0, 1, inf], gives: [1, 0.5403023, nan]}
