op: sinh
kind: elementwise
reference: numpy.sinh
oracle: longdouble
inputs: [x]
tolerance: {ulp: 4}
budget: budget.py:built_on_exp
signed_zero: true
gradient: {formula: gradient.py:sinh}
examples:
  - {x: [0, 1, -inf], gives: [0, 1.175201, -inf]}
