op: multiply
kind: elementwise
reference: numpy.multiply
inputs: [x1, x2]
dtypes: [floats, integers]
promotes: true
tolerance: {ulp: 0}
signed_zero: true
gradient: {formula: gradient.py:multiply}
examples:
  - {x1: [3, 0], x2: [-2, inf], gives: [-6, nan]}
