op: flip
kind: movement
reference: numpy.flip
inputs: [x]
attributes:
  axis: {kind: axes, default: null}
dtypes: [floats, integers, bool]
gradient: true
examples:
  - {x: [[1, 2], [3, 4]], axis: 0, gives: [[3, 4], [1, 2]]}
