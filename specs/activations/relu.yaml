op: relu
kind: elementwise
reference: reference.py:relu
inputs: [x]
dtypes: [floats, signed]
tolerance: exact
gradient: {formula: gradient.py:relu}
examples:
  - {x: [-2, 3, nan, -inf], gives: [0, 3, nan, 0]}
