op: isfinite
kind: elementwise
reference: numpy.isfinite
inputs: [x]
dtypes: [floats, integers]
tolerance: exact
gradient: false
examples:
  - {x: [1, -inf, nan], gives: [true, false, false]}
