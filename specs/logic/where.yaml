op: where
kind: elementwise
reference: numpy.where
inputs:
  condition: {dtype: bool}
  x1: {}
  x2: {}
dtypes: [floats, integers, bool]
promotes: true
tolerance: exact
signed_zero: true
gradient: {formula: gradient.py:where}
examples:
  - {condition: [true, false], x1: [1, nan], x2: [nan, 4], gives: [1, 4]}
