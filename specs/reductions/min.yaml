op: min
kind: reduction
reference: numpy.min
inputs: [x]
attributes:
  axis: {kind: axes, default: null}
  keepdims: [false, true]
dtypes: [floats, integers]
tolerance: exact
gradient: {formula: gradient.py:minimum}
examples:
  - {x: [[1, 7], [nan, 2]], axis: 1, gives: [1, nan]}
