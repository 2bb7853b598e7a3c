op: erfc
kind: elementwise
reference: scipy.special.erfc
oracle: mpmath.erfc
inputs:
  x: {range: [-6, 12]}
tolerance: {ulp: 16}
budget: budget.py:erfc
gradient: {formula: gradient.py:erfc}
examples:
  - {x: [0, 1, inf, -inf], gives: [1, 0.1572992, 0, 2]}
