op: reciprocal
kind: elementwise
reference: numpy.reciprocal
inputs: [x]
tolerance: {ulp: 0, fast_math: 2}
signed_zero: true
gradient: {formula: gradient.py:reciprocal}
examples:
  - {x: [4, -0.0, inf], gives: [0.25, -inf, 0]}
