op: conv2d
description: Cross-correlation of x, [batch, channels, ...], with weight, [outputs, channels / groups, ...].
kind: general
reference: reference.py:convolve
oracle: longdouble
inputs: [x, weight]
attributes:
  stride: 1
  padding: 0
  dilation: 1
  groups: 1
calls: calls.py:conv2d
invalid_calls:
  - {x: [1, 3, 5, 5], weight: [2, 2, 3, 3]}
without: [nonfinite]  # a kernel may skip the padding, or multiply by its zeros
budget: traced
gradient: {formula: gradient.py:convolve}
examples:
  - {x: [[[[1, 2], [3, 4]]]], weight: [[[[1, 10]]]], gives: [[[[21], [43]]]]}
