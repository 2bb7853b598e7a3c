op: squeeze
kind: movement
reference: numpy.squeeze
inputs: [x]
attributes:
  axis: {}
calls:
  - {x: [1], axis: 0}
  - {x: [0, 1], axis: 1}
  - {x: [1, 33, 1], axis: -1}
  - {x: [1, 3, 1, 4], axis: [0, 2]}
  - {x: [7, 1, 33], axis: 1}
invalid_calls:
  - {x: [2, 3], axis: 0}
dtypes: [floats, integers, bool]
gradient: true
examples:
  - {x: [[1], [2]], axis: 1, gives: [1, 2]}
