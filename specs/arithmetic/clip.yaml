op: clip
kind: elementwise
reference: reference.py:clip
inputs: [x]
dtypes: [floats, integers]
attributes:
  min: {values: [1, null]}
  max: {values: [5, null]}
tolerance: exact
gradient: {formula: gradient.py:clip}
examples:
  - {x: [0, 3, 9, nan], gives: [1, 3, 5, nan]}
