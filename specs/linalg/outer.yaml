op: outer
kind: general
reference: reference.py:outer
oracle: longdouble
inputs:
  x1: {shape: [M]}
  x2: {shape: [N]}
dtypes: [floats, signed]
budget: traced
gradient: {formula: gradient.py:outer}
examples:
  - {x1: [1, 2], x2: [3], gives: [[3], [6]]}
