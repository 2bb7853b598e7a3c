op: gather
description: As take_along_axis, without negative indices.
kind: movement
reference: numpy.take_along_axis
inputs:
  x: {}
  indices: {dtype: int64, range: [0, 1000000]}
attributes:
  axis: -1
prepare: reference.py:from_the_start
calls: reference.py:along_axis_calls
dtypes: [floats, integers, bool]
gradient: true
examples:
  - {x: [[5, 6], [7, 8]], indices: [[1, 1], [0, 1]], axis: 0, gives: [[7, 8], [5, 8]]}
