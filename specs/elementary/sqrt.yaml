op: sqrt
kind: elementwise
reference: numpy.sqrt
oracle: longdouble
inputs:
  x: {range: [0, 20]}
tolerance: {ulp: 1, fast_math: 4}  # an rsqrt estimate and one Newton step reach 3.3
signed_zero: true
gradient: {formula: gradient.py:sqrt}
examples:
  - {x: [4, 2, -1, inf], gives: [2, 1.414214, nan, inf]}
