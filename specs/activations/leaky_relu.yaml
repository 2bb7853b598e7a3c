op: leaky_relu
kind: elementwise
reference: reference.py:leaky_relu
oracle: longdouble
inputs: [x]
attributes:
  negative_slope: [0.01, 0.2, 1.5]
budget: traced
gradient: {formula: gradient.py:leaky_relu}
examples:
  - {x: [2, -2, nan], gives: [2, -0.02, nan]}
