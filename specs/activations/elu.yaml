op: elu
kind: elementwise
reference: reference.py:elu
oracle: longdouble
inputs: [x]
attributes:
  alpha: [1.0, 0.3]
budget: traced
gradient: {formula: gradient.py:elu}
examples:
  - {x: [2, -1, -inf], gives: [2, -0.6321206, -1]}
