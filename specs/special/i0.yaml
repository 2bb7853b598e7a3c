op: i0
kind: elementwise
reference: reference.py:i0
oracle: oracle.py:i0
inputs:
  x: {range: [-20, 20]}
special_values:
  - {x: [inf, -inf], gives: [inf, nan]}  # the limit, or inf / inf
tolerance: {ulp: 16}
budget: budget.py:built_on_exp
gradient: {formula: gradient.py:i0}
examples:
  - {x: [0, -1], gives: [1, 1.266066]}
