op: tanh
kind: elementwise
reference: numpy.tanh
oracle: longdouble
inputs: [x]
tolerance: {ulp: 7}  # XLA's float64 version reaches 6.4
signed_zero: true
gradient: {formula: gradient.py:tanh}
examples:
  - {x: [0, 1, -inf], gives: [0, 0.7615942, -1]}
