op: trunc
kind: elementwise
reference: numpy.trunc
inputs: [x]
dtypes: [floats, integers]
tolerance: exact
signed_zero: true
gradient: false
examples:
  - {x: [1.8, -1.8, 3], gives: [1, -1, 3]}
