op: xlogy
kind: elementwise
reference: reference.py:xlogy
oracle: longdouble
inputs:
  x1: {}
  x2: {range: [0.01, 20]}
tolerance: {ulp: 8}
budget: budget.py:times_log
gradient: {formula: gradient.py:xlogy}
examples:
  - {x1: [0, 0, 2], x2: [0, nan, 10], gives: [0, nan, 4.605170]}
