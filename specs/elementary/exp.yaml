op: exp
kind: elementwise
reference: numpy.exp
oracle: longdouble
inputs: [x]
dtypes: [floats, integers]
returns: float
tolerance: {ulp: 5}  # XLA's float32 polynomial reaches 4.9
budget: budget.py:built_on_exp
signed_zero: true
gradient: {formula: gradient.py:exp}
examples:
  - {x: [0, 1, -inf, 1000], gives: [1, 2.718282, 0, inf]}
