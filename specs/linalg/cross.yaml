op: cross
kind: general
reference: reference.py:cross
oracle: longdouble
inputs:
  x1: {shape: [..., 3]}
  x2: {shape: [..., 3]}
calls:
  - {x1: [3]}
  - {x1: [0, 3]}
  - {x1: [3, 3]}
  - {x1: [67, 3]}
  - {x1: [5, 1, 3], x2: [1, 7, 3]}
  - {x1: [4099, 3]}
dtypes: [floats, signed]
budget: traced
gradient: {formula: gradient.py:cross}
examples:
  - {x1: [1, 0, 0], x2: [0, 1, 0], gives: [0, 0, 1]}
