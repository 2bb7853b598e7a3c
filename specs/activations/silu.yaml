op: silu
kind: elementwise
reference: reference.py:silu
oracle: longdouble
inputs:
  x: {range: [-20, 20]}
special_values:
  - {x: -inf, gives: [0, nan]}  # the limit, or -inf * 0
tolerance: {ulp: 8}
budget: budget.py:silu
gradient: {formula: gradient.py:silu}
examples:
  - {x: [0, 1, inf], gives: [0, 0.7310586, inf]}
