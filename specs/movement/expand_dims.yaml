op: expand_dims
kind: movement
reference: numpy.expand_dims
inputs: [x]
attributes:
  axis: {}
calls:
  - {x: [], axis: 0}
  - {x: [0], axis: 1}
  - {x: [33], axis: -1}
  - {x: [3, 4], axis: 1}
  - {x: [3, 4], axis: -3}
  - {x: [7, 5, 33], axis: 2}
invalid_calls:
  - {x: [3], axis: 3}
dtypes: [floats, integers, bool]
gradient: true
examples:
  - {x: [1, 2], axis: 1, gives: [[1], [2]]}
