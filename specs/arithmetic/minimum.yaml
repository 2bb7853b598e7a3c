op: minimum
kind: elementwise
reference: numpy.minimum
inputs: [x1, x2]
dtypes: [floats, integers]
promotes: true
tolerance: exact
gradient: {formula: gradient.py:minimum}
examples:
  - {x1: [1, nan, 3], x2: [2, 0, nan], gives: [1, nan, nan]}
