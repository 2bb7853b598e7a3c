op: divide
kind: elementwise
reference: numpy.divide
inputs: [x1, x2]
promotes: true
tolerance: {ulp: 0, fast_math: 2}
alternatives: reference.py:times_flushed_reciprocal
signed_zero: true
gradient: {formula: gradient.py:divide}
examples:
  - {x1: [1, -1, 0, 7], x2: [3, 0, 0, 2], gives: [0.3333333, -inf, nan, 3.5]}
