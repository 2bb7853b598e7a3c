op: lgamma
kind: elementwise
reference: reference.py:lgamma
oracle: oracle.py:lgamma
inputs:
  x: {range: [-20, 20], special: [1, 2]}
tolerance: {ulp: 8}
budget: budget.py:lgamma
gradient: {formula: gradient.py:lgamma}
examples:
  - {x: [1, 0.5, 0, -1, -inf], gives: [0, 0.5723649, inf, inf, inf]}
