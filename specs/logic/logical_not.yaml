op: logical_not
kind: elementwise
reference: numpy.logical_not
inputs: [x]
dtypes: [bool]
tolerance: exact
gradient: false
examples:
  - {x: [true, false], gives: [false, true]}
