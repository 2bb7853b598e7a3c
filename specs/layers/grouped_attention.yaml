op: grouped_attention
description: q is [..., heads, L, D]. Each head of k and v serves a run of consecutive query heads.
kind: general
reference: reference.py:grouped_attention
oracle: longdouble
inputs: [q, k, v]
attributes:
  causal: false
  scale: null
calls: calls.py:grouped_attention
without: [nonfinite]  # a kernel may skip a masked block, or multiply it by zero
budget: traced
gradient: {formula: gradient.py:grouped_attention}
examples:
  - {q: [[[1]], [[0]]], k: [[[0], [1]]], v: [[[2], [4]]], gives: [[[3.462117]], [[3]]]}
