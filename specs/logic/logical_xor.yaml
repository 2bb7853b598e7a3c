op: logical_xor
kind: elementwise
reference: numpy.logical_xor
inputs: [x1, x2]
dtypes: [bool]
tolerance: exact
gradient: false
examples:
  - {x1: [true, true, false], x2: [true, false, false], gives: [false, true, false]}
