op: argsort
kind: rowwise
reference: reference.py:argsort
checker: reference.py:is_a_sorting_order
inputs:
  x: {domain: [-inf, inf]}  # the standard leaves the place of NaN open
attributes:
  axis: {kind: axis, default: -1}
  descending: [false, true]
  stable: [true, false]
dtypes: [floats, integers]
returns: int64
prepare: reference.py:unsigned_zeros
tolerance: exact
gradient: false
examples:
  - {x: [1, 3, 1], descending: true, gives: [1, 0, 2]}
