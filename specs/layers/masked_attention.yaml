op: masked_attention
description: A query sees the keys where mask is true.
kind: general
reference: reference.py:masked_attention
oracle: longdouble
inputs:
  q: {shape: [..., L, D]}
  k: {shape: [..., S, D]}
  v: {shape: [..., S, D]}
  mask: {shape: [..., L, S], dtype: bool}
dims:
  L: {max: 1100}
  S: {min: 1, max: 4200}
  D: {min: 1, max: 260}
attributes:
  scale: [null, 0.3]
prepare: reference.py:some_key_visible
without: [nonfinite]  # a kernel may skip a masked block, or multiply it by zero
budget: traced
gradient: {formula: gradient.py:masked_attention}
examples:
  - {q: [[1]], k: [[0], [1]], v: [[2], [4]], mask: [[false, true]], gives: [[4]]}
