op: pow
kind: elementwise
reference: reference.py:power
oracle: longdouble
inputs:
  x1: {range: [0.1, 8]}
  x2: {range: [-4, 4]}
dtypes: [floats, integers]
promotes: true
prepare: reference.py:whole_exponents
tolerance: {ulp: 16}
budget: budget.py:power
signed_zero: true
gradient: {formula: gradient.py:power}
examples:
  - {x1: [2, -2, -2, 0, nan, 1, -inf], x2: [0.5, 3, 0.5, 0, 0, nan, 0.5], gives: [1.414214, -8, nan, 1, 1, 1, inf]}
