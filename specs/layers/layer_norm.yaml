op: layer_norm
kind: rowwise
reference: reference.py:layer_norm
oracle: longdouble
inputs:  # a kernel may fold its parameters into one scale and shift, where infinities cancel
  x: {shape: [..., N]}
  weight: {shape: [N], domain: [-1e30, 1e30]}
  bias: {shape: [N], domain: [-1e30, 1e30]}
dims:
  N: {min: 1}
attributes:
  eps: [1e-5, 0.01]
budget: traced
gradient: {formula: gradient.py:layer_norm}
examples:
  - {x: [1, 3], weight: [2, 1], bias: [0, 1], gives: [-1.99999, 1.999995]}
