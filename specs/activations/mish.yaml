op: mish
kind: elementwise
reference: reference.py:mish
oracle: longdouble
inputs:
  x: {range: [-20, 20]}
special_values:
  - {x: -inf, gives: [0, nan]}  # the limit, or -inf * 0
budget: traced
gradient: {formula: gradient.py:mish}
examples:
  - {x: [0, 1, inf], gives: [0, 0.8650984, inf]}
