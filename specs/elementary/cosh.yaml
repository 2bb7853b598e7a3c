op: cosh
kind: elementwise
reference: numpy.cosh
oracle: longdouble
inputs: [x]
tolerance: {ulp: 4}
budget: budget.py:built_on_exp
gradient: {formula: gradient.py:cosh}
examples:
  - {x: [0, -1, -inf], gives: [1, 1.543081, inf]}
