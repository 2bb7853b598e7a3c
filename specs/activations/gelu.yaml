op: gelu
description: The erf form.
kind: elementwise
reference: reference.py:gelu
oracle: reference.py:gelu_oracle
inputs: [x]
tolerance: {ulp: 8}
budget: budget.py:gelu
special_values:
  - {x: -inf, gives: [0, nan]}  # the limit, or -inf * 0
gradient: {formula: gradient.py:gelu}
examples:
  - {x: [0, 1, -1, inf], gives: [0, 0.8413447, -0.1586553, inf]}
