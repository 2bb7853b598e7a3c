op: positive
kind: elementwise
reference: numpy.positive
inputs: [x]
dtypes: [floats, integers]
tolerance: exact
signed_zero: true
gradient: {formula: gradient.py:positive}
examples:
  - {x: [-2, 3], gives: [-2, 3]}
