op: erfinv
kind: elementwise
reference: reference.py:erfinv
oracle: mpmath.erfinv
inputs:
  x: {range: [-1, 1]}
tolerance: {ulp: 16}
signed_zero: true
gradient: {formula: gradient.py:erfinv}
examples:
  - {x: [0, 0.5, -1, 2], gives: [0, 0.4769363, -inf, nan]}
