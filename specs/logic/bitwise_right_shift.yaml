op: bitwise_right_shift
kind: elementwise
reference: numpy.right_shift
inputs: [x1, x2]
dtypes: [integers]
rejects: [float32]
prepare: reference.py:within_width
tolerance: exact
gradient: false
examples:
  - {x1: [5, -8], x2: [2, 2], gives: [1, -2]}
