op: exp2
kind: elementwise
reference: numpy.exp2
oracle: longdouble
inputs: [x]
tolerance: {ulp: 4}
budget: budget.py:built_on_exp
signed_zero: true
gradient: {formula: gradient.py:exp2}
examples:
  - {x: [3, -inf, 2000], gives: [8, 0, inf]}
