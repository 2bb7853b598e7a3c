op: hardswish
kind: elementwise
reference: reference.py:hardswish
oracle: longdouble
inputs:
  x: {range: [-5, 5]}
special_values:
  - {x: -inf, gives: [0, nan]}  # the limit, or -inf * 0
budget: traced
gradient: {formula: gradient.py:hardswish}
examples:
  - {x: [-4, 1.5, 4, inf], gives: [0, 1.125, 4, inf]}
