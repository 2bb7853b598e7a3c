op: sign
kind: elementwise
reference: numpy.sign
inputs: [x]
dtypes: [floats, integers]
tolerance: exact
gradient: false
examples:
  - {x: [-2, 0, 3, nan], gives: [-1, 0, 1, nan]}
