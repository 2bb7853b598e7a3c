op: round
kind: elementwise
reference: numpy.round
inputs: [x]
dtypes: [floats, integers]
tolerance: exact
signed_zero: true
gradient: false
examples:
  - {x: [0.5, 1.5, 2.5, -2.5, 2.6], gives: [0, 2, 2, -2, 3]}
