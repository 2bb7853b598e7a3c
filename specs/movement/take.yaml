op: take
kind: movement
reference: numpy.take
inputs:
  x: {}
  indices: {dtype: int64, range: [0, 1000000]}
attributes:
  axis: null
prepare: reference.py:from_either_end
calls:
  - {x: [5], indices: [0]}
  - {x: [1], indices: [3]}
  - {x: [33], indices: [70]}
  - {x: [4, 4], indices: [4], axis: 0}
  - {x: [0, 3], indices: [2], axis: 1}
  - {x: [7, 5, 33], indices: [9], axis: -2}
  - {x: [3, 70001], indices: [257], axis: 1}
dtypes: [floats, integers, bool]
gradient: true
examples:
  - {x: [5, 6, 7], indices: [2, -3], gives: [7, 5]}
