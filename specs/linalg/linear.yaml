op: linear
description: x @ weight.T + bias.
kind: matmul
reference: reference.py:linear
oracle: longdouble
inputs:
  x: {shape: [..., M, K]}
  weight: {shape: [N, K]}
  bias: {shape: [N]}
dims:
  M: {max: 4200}
  N: {max: 4200}
budget: traced
gradient: {formula: gradient.py:linear}
examples:
  - {x: [[1, 2]], weight: [[3, 4]], bias: [1], gives: [[12]]}
