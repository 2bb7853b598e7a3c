op: bitwise_or
kind: elementwise
reference: numpy.bitwise_or
inputs: [x1, x2]
dtypes: [integers, bool]
rejects: [float32]
promotes: true
tolerance: exact
gradient: false
examples:
  - {x1: 12, x2: 10, gives: 14}
