op: erfinv
kind: elementwise
reference: scipy.special.erfinv
oracle: mpmath.erfinv
inputs:
  x: {range: [-1, 1]}
tolerance: {ulp: 16}
gradient: {formula: gradient.py:erfinv}
examples:
  - {x: [0, 0.5, -1, 2], gives: [0, 0.4769363, -inf, nan]}
