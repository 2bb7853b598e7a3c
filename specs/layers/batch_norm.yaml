op: batch_norm
description: As in training, by the batch's own mean and biased variance. x is [batch, channels, ...].
kind: general
reference: reference.py:batch_norm
oracle: longdouble
inputs:  # a kernel may fold its parameters into one scale and shift, where infinities cancel
  x: {}
  weight: {domain: [-1e30, 1e30]}
  bias: {domain: [-1e30, 1e30]}
attributes:
  eps: 1e-5
calls: calls.py:batch_norm
budget: traced
gradient: {formula: gradient.py:batch_norm}
examples:
  - {x: [[1], [3]], weight: [2], bias: [1], gives: [[-0.99999], [2.99999]]}
