op: greater_equal
kind: elementwise
reference: numpy.greater_equal
inputs: [x1, x2]
dtypes: [floats, integers]
tolerance: exact
gradient: false
examples:
  - {x1: [1, 0, nan], x2: [2, -0.0, nan], gives: [false, true, false]}
