op: bitwise_and
kind: elementwise
reference: numpy.bitwise_and
inputs: [x1, x2]
dtypes: [integers, bool]
rejects: [float32]
promotes: true
tolerance: exact
gradient: false
examples:
  - {x1: 12, x2: 10, gives: 8}
