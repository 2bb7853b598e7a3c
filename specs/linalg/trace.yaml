op: trace
kind: general
reference: reference.py:trace
oracle: longdouble
inputs:
  x: {shape: [..., M, N]}
attributes:
  offset: [0, 1, -2]
dtypes: [floats, signed]
returns: accumulator
budget: traced
gradient: {formula: gradient.py:trace}
examples:
  - {x: [[1, 2], [3, 4]], gives: 5}
