op: softmax
kind: rowwise
reference: reference.py:softmax
alternatives: reference.py:softmax_of_infinities
oracle: longdouble
inputs: [x]
attributes:
  axis: {kind: axis, default: -1}
budget: traced
gradient: {formula: gradient.py:softmax}
examples:
  - {x: [[0, 0], [1000, -inf], [1, 2]], gives: [[0.5, 0.5], [1, 0], [0.2689414, 0.7310586]]}
