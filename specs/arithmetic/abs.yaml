op: abs
kind: elementwise
reference: numpy.abs
inputs: [x]
dtypes: [floats, integers]
tolerance: exact
signed_zero: true
gradient: {formula: gradient.py:absolute}
examples:
  - {x: [-2, 3, -inf], gives: [2, 3, inf]}
