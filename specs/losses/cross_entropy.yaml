op: cross_entropy
description: Of logits. The mean is over the targets that are not ignored.
kind: general
reference: reference.py:cross_entropy
oracle: longdouble
inputs:
  x: {shape: [N, C]}
  target: {shape: [N], dtype: int64, range: [0, 1000000]}
attributes:
  reduction: [mean, sum, none]
  label_smoothing: [0.0, 0.125]
  ignore_index: [-100, 1]
dims:
  N: {min: 1}
  C: {min: 1}
prepare: reference.py:classes_or_ignored
budget: traced
gradient: {wrt: [x], formula: gradient.py:cross_entropy}
examples:
  - {x: [[0, 0], [5, 1]], target: [1, -100], gives: 0.6931472}
