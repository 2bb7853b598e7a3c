op: tanh
kind: elementwise
reference: numpy.tanh
oracle: longdouble
inputs: [x]
tolerance: {ulp: 8}  # Eigen's rational form, which most frameworks use, reaches 7.3
budget: ../special/budget.py:odd_rational
signed_zero: true
gradient: {formula: gradient.py:tanh}
examples:
  - {x: [0, 1, -inf], gives: [0, 0.7615942, -1]}
