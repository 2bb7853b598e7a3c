op: rms_norm
kind: rowwise
reference: reference.py:rms_norm
oracle: longdouble
inputs:
  x: {shape: [..., N]}
  weight: {shape: [N]}
dims:
  N: {min: 1}
attributes:
  eps: [1e-6, 0.01]
budget: traced
gradient: {formula: gradient.py:rms_norm}
examples:
  - {x: [3, 4], weight: [1, 2], gives: [0.8485281, 2.262742]}
