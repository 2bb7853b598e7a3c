op: log_sigmoid
kind: elementwise
reference: reference.py:log_sigmoid
oracle: longdouble
inputs:
  x: {range: [-30, 30]}
tolerance: {ulp: 6}
budget: budget.py:softplus
gradient: {formula: gradient.py:log_sigmoid}
examples:
  - {x: [0, -1000, inf], gives: [-0.6931472, -1000, 0]}
