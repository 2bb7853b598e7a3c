op: negative
kind: elementwise
reference: numpy.negative
inputs: [x]
dtypes: [floats, signed]
rejects: [bool]
tolerance: exact
signed_zero: true
gradient: {formula: gradient.py:negative}
examples:
  - {x: [2, -inf], gives: [-2, inf]}
