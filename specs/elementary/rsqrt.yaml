op: rsqrt
kind: elementwise
reference: reference.py:rsqrt
oracle: longdouble
inputs:
  x: {range: [0.01, 20]}
tolerance: {ulp: 2}
budget: budget.py:rsqrt
signed_zero: true
gradient: {formula: gradient.py:rsqrt}
examples:
  - {x: [4, 0, -0.0, -1, inf], gives: [0.5, inf, -inf, nan, 0]}
