op: argmin
description: The first of equal values wins, and NaN beats any number.
kind: reduction
reference: numpy.argmin
inputs: [x]
attributes:
  axis: {kind: axis_or_none, default: null}
  keepdims: [false, true]
dtypes: [floats, integers]
returns: int64
tolerance: exact
gradient: false
examples:
  - {x: [[7, 1, 1], [2, 9, 2]], axis: 1, gives: [1, 0]}
