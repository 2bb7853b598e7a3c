op: sigmoid
kind: elementwise
reference: reference.py:sigmoid
oracle: longdouble
inputs:
  x: {range: [-20, 20]}
tolerance: {ulp: 6}
budget: budget.py:sigmoid
gradient: {formula: gradient.py:sigmoid}
examples:
  - {x: [0, 1, -inf, inf], gives: [0.5, 0.7310586, 0, 1]}
