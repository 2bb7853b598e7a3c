op: expm1
kind: elementwise
reference: numpy.expm1
oracle: longdouble
inputs: [x]
tolerance: {ulp: 5}  # XLA's float32 version reaches 5.02, which its last rounding covers
budget: budget.py:built_on_exp
signed_zero: true
gradient: {formula: gradient.py:expm1}
examples:
  - {x: [0, 1, -inf], gives: [0, 1.718282, -1]}
