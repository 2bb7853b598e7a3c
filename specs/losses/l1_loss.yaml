op: l1_loss
kind: general
reference: reference.py:l1_loss
oracle: longdouble
inputs:
  x: {shape: [...]}
  target: {shape: [...]}
attributes:
  reduction: [mean, sum, none]
budget: traced
gradient: {wrt: [x], formula: gradient.py:l1_loss}
examples:
  - {x: [1, 2], target: [0, 5], gives: 2}
