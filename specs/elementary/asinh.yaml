op: asinh
kind: elementwise
reference: numpy.arcsinh
oracle: longdouble
inputs: [x]
tolerance: {ulp: 4}
signed_zero: true
gradient: {formula: gradient.py:asinh}
examples:
  - {x: [0, 1, -inf], gives: [0, 0.8813736, -inf]}
