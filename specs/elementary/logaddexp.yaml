op: logaddexp
kind: elementwise
reference: numpy.logaddexp
oracle: longdouble
inputs: [x1, x2]
promotes: true
tolerance: {ulp: 4}
budget: budget.py:logaddexp
gradient: {formula: gradient.py:logaddexp}
examples:
  - {x1: [0, -inf, inf, 1000], x2: [0, -inf, inf, 0], gives: [0.6931472, -inf, inf, 1000]}
