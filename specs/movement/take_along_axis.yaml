op: take_along_axis
kind: movement
reference: numpy.take_along_axis
inputs:
  x: {}
  indices: {dtype: int64, range: [0, 1000000]}
attributes:
  axis: -1
prepare: reference.py:from_either_end
calls: reference.py:along_axis_calls
dtypes: [floats, integers, bool]
gradient: true
examples:
  - {x: [[5, 6], [7, 8]], indices: [[1], [-2]], gives: [[6], [7]]}
