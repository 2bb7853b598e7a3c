op: sin
kind: elementwise
reference: numpy.sin
oracle: longdouble
inputs: [x]
tolerance: {ulp: 4}
signed_zero: true
gradient: {formula: gradient.py:sin}
examples:
  - {x: [0, 1, inf], gives: [0, 0.8414710, nan]}
