op: binary_cross_entropy_with_logits
kind: general
reference: reference.py:binary_cross_entropy_with_logits
oracle: longdouble
inputs:
  x: {shape: [...], special: [nan]}
  target: {shape: [...], range: [0, 1], domain: [0, 1]}
attributes:
  reduction: [mean, sum, none]
without: [nonfinite]  # algebraically equal forms differ on infinities
budget: traced
gradient: {wrt: [x], formula: gradient.py:binary_cross_entropy_with_logits}
examples:
  - {x: [0, 1000], target: [1, 0], reduction: none, gives: [0.6931472, 1000]}
