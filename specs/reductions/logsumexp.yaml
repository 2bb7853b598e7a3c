op: logsumexp
kind: reduction
reference: reference.py:logsumexp
oracle: longdouble
inputs: [x]
attributes:
  axis: {kind: axes, default: null}
  keepdims: [false, true]
budget: traced
gradient: {formula: gradient.py:logsumexp}
examples:
  - {x: [[0, 0], [-inf, -inf], [1000, 1000], [inf, 1]], axis: 1, gives: [0.6931472, -inf, 1000.693147, inf]}
