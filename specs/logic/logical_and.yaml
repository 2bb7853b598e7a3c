op: logical_and
kind: elementwise
reference: numpy.logical_and
inputs: [x1, x2]
dtypes: [bool]
tolerance: exact
gradient: false
examples:
  - {x1: [true, true, false], x2: [true, false, false], gives: [true, false, false]}
