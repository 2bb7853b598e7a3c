op: attention
description: With causal, query i sees keys 0 to i. The default scale is 1 / sqrt(D).
kind: general
reference: reference.py:attention
oracle: longdouble
inputs:
  q: {shape: [..., L, D]}
  k: {shape: [..., S, D]}
  v: {shape: [..., S, D]}
dims:
  L: {max: 1100}
  S: {min: 1, max: 4200}
  D: {min: 1, max: 260}
attributes:
  causal: [false, true]
  scale: [null, 0.3]
without: [nonfinite]  # a kernel may skip a masked block, or multiply it by zero
budget: traced
gradient: {formula: gradient.py:attention}
examples:
  - {q: [[1], [1]], k: [[0], [1]], v: [[2], [4]], causal: true, gives: [[2], [3.462117]]}
