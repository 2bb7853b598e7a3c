op: mse_loss
kind: general
reference: reference.py:mse_loss
oracle: longdouble
inputs:
  x: {shape: [...]}
  target: {shape: [...]}
attributes:
  reduction: [mean, sum, none]
budget: traced
gradient: {wrt: [x], formula: gradient.py:mse_loss}
examples:
  - {x: [1, 2], target: [0, 5], gives: 5}
