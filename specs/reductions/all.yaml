op: all
kind: reduction
reference: numpy.all
inputs: [x]
attributes:
  axis: {kind: axes, default: null}
  keepdims: [false, true]
dtypes: [floats, integers, bool]
returns: bool
prepare: reference.py:few_zeros
tolerance: exact
gradient: false
examples:
  - {x: [[0, 1], [2, nan]], axis: 1, gives: [false, true]}
