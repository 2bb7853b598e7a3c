op: hypot
kind: elementwise
reference: numpy.hypot
oracle: longdouble
inputs: [x1, x2]
promotes: true
tolerance: {ulp: 4}
signed_zero: true
gradient: {formula: gradient.py:hypot}
examples:
  - {x1: [3, inf], x2: [-4, nan], gives: [5, inf]}
