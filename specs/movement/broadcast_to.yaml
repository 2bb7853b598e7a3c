op: broadcast_to
kind: movement
reference: numpy.broadcast_to
inputs: [x]
attributes:
  shape: {}
calls:
  - {x: [], shape: []}
  - {x: [], shape: [3, 2]}
  - {x: [5], shape: [4, 5]}
  - {x: [3, 1], shape: [2, 3, 4]}
  - {x: [1], shape: [0]}
  - {x: [7, 1, 33], shape: [7, 5, 33]}
  - {x: [1, 257], shape: [67, 257]}
invalid_calls:
  - {x: [3], shape: [4]}
dtypes: [floats, integers, bool]
gradient: true
examples:
  - {x: [1, 2], shape: [2, 2], gives: [[1, 2], [1, 2]]}
