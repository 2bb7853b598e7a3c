op: selu
kind: elementwise
reference: reference.py:selu
oracle: longdouble
inputs: [x]
budget: traced
gradient: {formula: gradient.py:selu}
examples:
  - {x: [1, -1, -inf], gives: [1.050701, -1.111331, -1.758099]}
