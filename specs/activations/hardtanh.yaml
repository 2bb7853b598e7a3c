op: hardtanh
kind: elementwise
reference: reference.py:hardtanh
inputs:
  x: {range: [-3, 3]}
tolerance: exact
gradient: {formula: gradient.py:hardtanh}
examples:
  - {x: [-2, 0.5, 2, nan], gives: [-1, 0.5, 1, nan]}
