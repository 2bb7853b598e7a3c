op: vecdot
kind: general
reference: numpy.vecdot
oracle: longdouble
inputs:
  x1: {shape: [..., N]}
  x2: {shape: [..., N]}
attributes:
  axis: -1
broadcast: true
shapes: [{x1: [33, 4], axis: -2}, {x1: [5, 5, 5], axis: -3}]
dtypes: [floats, signed]
budget: traced
gradient: {formula: gradient.py:vecdot}
examples:
  - {x1: [1, 2], x2: [3, 4], gives: 11}
