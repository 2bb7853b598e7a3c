op: max_pool2d
kind: general
reference: reference.py:max_pool2d
inputs: [x]
attributes:
  kernel_size: {}
  stride: {}
  padding: 0
calls: calls.py:pool2d
tolerance: exact
gradient: {formula: gradient.py:max_pool2d}
examples:
  - {x: [[[[1, 2], [3, -6]]]], kernel_size: 2, stride: 2, gives: [[[[3]]]]}
