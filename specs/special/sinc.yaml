op: sinc
description: sin(pi * x) / (pi * x).
kind: elementwise
reference: reference.py:sinc
oracle: mpmath.sincpi
inputs: [x]
special_values:
  - {x: [inf, -inf], gives: [0, nan]}  # the limit, or sin(inf) / inf
tolerance: {ulp: 8}
budget: budget.py:sinc
gradient: {formula: gradient.py:sinc}
examples:
  - {x: [0, 0.5, 3], gives: [1, 0.6366198, 0]}
