op: maximum
kind: elementwise
reference: numpy.maximum
inputs: [x1, x2]
dtypes: [floats, integers]
promotes: true
tolerance: exact  # of 0 and -0, either is right
gradient: {formula: gradient.py:maximum}
examples:
  - {x1: [1, nan, 3], x2: [2, 0, nan], gives: [2, nan, nan]}
