op: kl_div
description: target * (log(target) - x), for log-probabilities x. The mean is over all elements.
kind: general
reference: reference.py:kl_div
oracle: longdouble
inputs:
  x: {shape: [...], range: [-8, 0], domain: [-1e6, 0]}
  target: {shape: [...], range: [0, 1], domain: [0, 1]}
attributes:
  reduction: [mean, sum, none]
without: [nonfinite]  # algebraically equal forms differ on infinities
budget: traced
gradient: {wrt: [x], formula: gradient.py:kl_div}
examples:
  - {x: [-1, -2], target: [1, 0], reduction: sum, gives: 1}
