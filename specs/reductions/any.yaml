op: any
kind: reduction
reference: numpy.any
inputs: [x]
attributes:
  axis: {kind: axes, default: null}
  keepdims: [false, true]
dtypes: [floats, integers, bool]
returns: bool
prepare: reference.py:few_nonzeros
tolerance: exact
gradient: false
examples:
  - {x: [[0, 1], [2, nan]], axis: 1, gives: [true, true]}
