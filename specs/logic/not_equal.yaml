op: not_equal
kind: elementwise
reference: numpy.not_equal
inputs: [x1, x2]
dtypes: [floats, integers, bool]
tolerance: exact
gradient: false
examples:
  - {x1: [1, 0, nan], x2: [2, -0.0, nan], gives: [true, false, true]}
