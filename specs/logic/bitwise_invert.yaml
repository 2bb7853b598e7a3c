op: bitwise_invert
kind: elementwise
reference: numpy.invert
inputs: [x]
dtypes: [integers, bool]
rejects: [float32]
tolerance: exact
gradient: false
examples:
  - {x: [0, 5], gives: [-1, -6]}
