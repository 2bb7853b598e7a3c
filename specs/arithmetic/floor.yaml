op: floor
kind: elementwise
reference: numpy.floor
inputs: [x]
dtypes: [floats, integers]
tolerance: exact
signed_zero: true
gradient: false
examples:
  - {x: [1.8, -1.2, 3], gives: [1, -2, 3]}
