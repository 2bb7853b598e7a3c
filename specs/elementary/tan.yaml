op: tan
kind: elementwise
reference: numpy.tan
oracle: longdouble
inputs: [x]
tolerance: {ulp: 5}
signed_zero: true
gradient: {formula: gradient.py:tan}
examples:
  - {x: [0, 1, inf], gives: [0, 1.557408, nan]}
