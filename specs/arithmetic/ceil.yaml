op: ceil
kind: elementwise
reference: numpy.ceil
inputs: [x]
dtypes: [floats, integers]
tolerance: exact
signed_zero: true
gradient: false
examples:
  - {x: [1.2, -1.8, 3], gives: [2, -1, 3]}
