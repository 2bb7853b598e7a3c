op: max
kind: reduction
reference: numpy.max
inputs: [x]
attributes:
  axis: {kind: axes, default: null}
  keepdims: [false, true]
dtypes: [floats, integers]
tolerance: exact
gradient: {formula: gradient.py:maximum}
examples:
  - {x: [[1, 7], [nan, 2]], axis: 1, gives: [7, nan]}
