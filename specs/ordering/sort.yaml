op: sort
kind: rowwise
reference: reference.py:sort
inputs:
  x: {domain: [-inf, inf]}  # the standard leaves the place of NaN open
attributes:
  axis: {kind: axis, default: -1}
  descending: [false, true]
  stable: [true, false]
dtypes: [floats, integers]
tolerance: exact
gradient: {formula: gradient.py:sort}
examples:
  - {x: [3, 1, 2], descending: true, gives: [3, 2, 1]}
