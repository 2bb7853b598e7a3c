op: count_nonzero
kind: reduction
reference: numpy.count_nonzero
inputs: [x]
attributes:
  axis: {kind: axes, default: null}
  keepdims: [false, true]
dtypes: [floats, integers, bool]
returns: int64
prepare: reference.py:half_zeros
tolerance: exact
gradient: false
examples:
  - {x: [[0, 1], [2, nan]], axis: 1, gives: [1, 2]}
