op: sum
kind: reduction
reference: numpy.sum
oracle: longdouble
inputs: [x]
attributes:
  axis: {kind: axes, default: null}
  keepdims: [false, true]
dtypes: [floats, integers]
returns: accumulator
budget: traced
gradient: {formula: gradient.py:total}
examples:
  - {x: [[1, 2], [3, 4]], axis: 0, gives: [4, 6]}
