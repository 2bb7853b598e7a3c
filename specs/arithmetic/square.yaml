op: square
kind: elementwise
reference: numpy.square
inputs: [x]
dtypes: [floats, integers]
tolerance: {ulp: 0}
signed_zero: true
gradient: {formula: gradient.py:square}
examples:
  - {x: [-3, 0.5], gives: [9, 0.25]}
