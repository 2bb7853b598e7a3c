op: isinf
kind: elementwise
reference: numpy.isinf
inputs: [x]
dtypes: [floats, integers]
tolerance: exact
gradient: false
examples:
  - {x: [1, -inf, nan], gives: [false, true, false]}
