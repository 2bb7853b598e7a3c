op: scatter_add
description: x, with each update added at its index along the axis.
kind: general
reference: reference.py:scatter_add
oracle: longdouble
inputs:
  x: {}
  indices: {dtype: int64, range: [0, 1000000]}
  updates: {}
attributes:
  axis: -1
prepare: reference.py:from_the_start
calls: reference.py:scatter_calls
dtypes: [floats, int64, int32]
budget: traced
gradient: {formula: reference.py:scatter_add_gradient}
examples:
  - {x: [1, 1, 1], indices: [2, 0, 2], updates: [5, 6, 7], gives: [7, 1, 13]}
