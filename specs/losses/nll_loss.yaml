op: nll_loss
kind: general
reference: reference.py:nll_loss
oracle: longdouble
inputs:
  x: {shape: [N, C]}
  target: {shape: [N], dtype: int64, range: [0, 1000000]}
attributes:
  reduction: [mean, sum, none]
  ignore_index: [-100, 1]
dims:
  N: {min: 1}
  C: {min: 1}
prepare: reference.py:classes_or_ignored
budget: traced
gradient: {wrt: [x], formula: gradient.py:nll_loss}
examples:
  - {x: [[-1, -2], [-3, -4]], target: [1, 0], gives: 2.5}
