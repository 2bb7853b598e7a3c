op: floor_divide
kind: elementwise
reference: reference.py:floor_divide
alternatives: reference.py:floor_of_quotient
inputs: [x1, x2]
dtypes: [floats, integers]
promotes: true
prepare: reference.py:nonzero_divisors
tolerance: {ulp: 0}
budget: budget.py:floor_divide
signed_zero: true
gradient: false
examples:
  - {x1: [7, -7, 7, 1], x2: [2, 2, -2, 0], gives: [3, -4, -4, inf]}
