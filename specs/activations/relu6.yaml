op: relu6
kind: elementwise
reference: reference.py:relu6
inputs: [x]
tolerance: exact
gradient: {formula: gradient.py:relu6}
examples:
  - {x: [-2, 3, 7, nan], gives: [0, 3, 6, nan]}
