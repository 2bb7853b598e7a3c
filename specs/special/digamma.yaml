op: digamma
kind: elementwise
reference: scipy.special.psi
oracle: mpmath.digamma
inputs:
  x: {range: [-20, 20], special: [0, -1, -2.2, 1.4616321449683622]}  # the last is its positive root
rejects: [bool]
shapes: [[5, 32], [5, 0], [8, 3, 32, 32]]
tolerance: {ulp: 8}
budget: budget.py:digamma
special_values:
  - {x: 0, gives: -inf}
  - {x: -0.0, gives: inf}
gradient: {formula: gradient.py:digamma}
examples:
  - {x: [1, 1.5, 0, -2.2], gives: [-0.5772157, 0.0364900, -inf, 5.322869]}
