op: mean
kind: reduction
reference: numpy.mean
oracle: longdouble
inputs: [x]
attributes:
  axis: {kind: axes, default: null}
  keepdims: [false, true]
budget: traced
gradient: {formula: gradient.py:mean}
examples:
  - {x: [[1, 2], [3, 5]], gives: 2.75}
