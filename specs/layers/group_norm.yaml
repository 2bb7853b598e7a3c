op: group_norm
description: x is [batch, channels, ...], with a weight and a bias per channel.
kind: general
reference: reference.py:group_norm
oracle: longdouble
inputs:  # a kernel may fold its parameters into one scale and shift, where infinities cancel
  x: {}
  weight: {domain: [-1e30, 1e30]}
  bias: {domain: [-1e30, 1e30]}
attributes:
  groups: {}
  eps: 1e-5
calls: calls.py:group_norm
invalid_calls:
  - {x: [2, 6, 3], weight: [6], bias: [6], groups: 4}
budget: traced
gradient: {formula: gradient.py:group_norm}
examples:
  - {x: [[[1, 3]]], weight: [2], bias: [1], groups: 1, gives: [[[-0.99999, 2.99999]]]}
