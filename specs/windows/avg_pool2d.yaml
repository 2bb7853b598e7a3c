op: avg_pool2d
description: The zeros of the padding count in the mean.
kind: general
reference: reference.py:avg_pool2d
oracle: longdouble
inputs: [x]
attributes:
  kernel_size: {}
  stride: {}
  padding: 0
calls: calls.py:pool2d
budget: traced
gradient: {formula: gradient.py:avg_pool2d}
examples:
  - {x: [[[[1, 2], [3, 6]]]], kernel_size: 2, stride: 2, gives: [[[[3]]]]}
