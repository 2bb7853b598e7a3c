op: bitwise_xor
kind: elementwise
reference: numpy.bitwise_xor
inputs: [x1, x2]
dtypes: [integers, bool]
rejects: [float32]
promotes: true
tolerance: exact
gradient: false
examples:
  - {x1: 12, x2: 10, gives: 6}
