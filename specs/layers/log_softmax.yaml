op: log_softmax
kind: rowwise
reference: reference.py:log_softmax
alternatives: reference.py:log_softmax_of_infinities
oracle: longdouble
inputs: [x]
attributes:
  axis: {kind: axis, default: -1}
budget: traced
gradient: {formula: gradient.py:log_softmax}
examples:
  - {x: [[0, 0], [0, -2000]], gives: [[-0.6931472, -0.6931472], [0, -2000]]}
