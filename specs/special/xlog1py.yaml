op: xlog1py
kind: elementwise
reference: reference.py:xlog1py
oracle: longdouble
inputs:
  x1: {}
  x2: {range: [-0.99, 10]}
tolerance: {ulp: 8}
budget: budget.py:times_log
gradient: {formula: gradient.py:xlog1py}
examples:
  - {x1: [0, 0, 2], x2: [-1, nan, 9], gives: [0, nan, 4.605170]}
