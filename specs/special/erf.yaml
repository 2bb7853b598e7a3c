op: erf
kind: elementwise
reference: scipy.special.erf
oracle: mpmath.erf
inputs:
  x: {range: [-6, 6]}
tolerance: {ulp: 16}
budget: budget.py:odd_rational
signed_zero: true
gradient: {formula: gradient.py:erf}
examples:
  - {x: [0, 1, -inf], gives: [0, 0.8427008, -1]}
