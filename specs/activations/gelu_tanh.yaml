op: gelu_tanh
kind: elementwise
reference: reference.py:gelu_tanh
oracle: longdouble
inputs: [x]
special_values:
  - {x: -inf, gives: [0, nan]}  # the limit, or -inf * 0
tolerance: {ulp: 8}
budget: budget.py:gelu
gradient: {formula: gradient.py:gelu_tanh}
examples:
  - {x: [0, 1, inf], gives: [0, 0.8411920, inf]}
