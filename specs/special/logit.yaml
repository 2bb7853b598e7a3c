op: logit
kind: elementwise
reference: scipy.special.logit
oracle: longdouble
inputs:
  x: {range: [0, 1]}
tolerance: {ulp: 4}
budget: budget.py:logit
gradient: {formula: gradient.py:logit}
examples:
  - {x: [0.5, 0.75, 0, 1, 2], gives: [0, 1.098612, -inf, inf, nan]}
