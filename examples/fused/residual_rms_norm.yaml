op: residual_rms_norm
reference: reference.py:residual_rms_norm
inputs:
  x: {shape: [..., N]}
  residual: {shape: [..., N]}
  weight: {shape: [N]}
dims:
  N: {min: 1}
attributes:
  eps: [1e-6, 0.01]
budget: traced
