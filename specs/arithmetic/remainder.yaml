op: remainder
kind: elementwise
reference: reference.py:remainder
alternatives: reference.py:remainder_with_other_zero
inputs: [x1, x2]
dtypes: [floats, integers]
promotes: true
prepare: reference.py:nonzero_divisors
tolerance: {ulp: 0}
signed_zero: true
gradient: {formula: gradient.py:remainder}
examples:
  - {x1: [7, -7, 7, 1, 1], x2: [3, 3, -3, 0, inf], gives: [1, 2, -2, nan, 1]}
