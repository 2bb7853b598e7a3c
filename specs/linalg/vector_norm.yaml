op: vector_norm
kind: reduction
reference: reference.py:vector_norm
oracle: longdouble
inputs: [x]
attributes:
  axis: {kind: axes, default: null}
  keepdims: [false, true]
  ord: [2, 1, inf]
budget: traced
gradient: {formula: gradient.py:vector_norm}
examples:
  - {x: [3, -4], gives: 5}
