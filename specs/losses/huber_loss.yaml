op: huber_loss
kind: general
reference: reference.py:huber_loss
oracle: longdouble
inputs:
  x: {shape: [...], special: [nan]}
  target: {shape: [...]}
attributes:
  reduction: [mean, sum, none]
  delta: [1.0, 0.25]
without: [nonfinite]  # algebraically equal forms differ on infinities
budget: traced
gradient: {wrt: [x], formula: gradient.py:huber_loss}
examples:
  - {x: [0.5, 2], target: [0, 5], reduction: none, gives: [0.125, 2.5]}
