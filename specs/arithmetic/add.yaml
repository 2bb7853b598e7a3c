op: add
kind: elementwise
reference: numpy.add
inputs: [x1, x2]
dtypes: [floats, integers]
promotes: true
tolerance: {ulp: 0}
signed_zero: true
gradient: {formula: gradient.py:add}
examples:
  - {x1: [1, -0.5, inf], x2: [2, 0.25, -inf], gives: [3, -0.25, nan]}
