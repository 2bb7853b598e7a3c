op: reshape
kind: movement
reference: numpy.reshape
inputs: [x]
attributes:
  shape: {}
calls:
  - {x: [], shape: [1, 1]}
  - {x: [1], shape: []}
  - {x: [2, 0], shape: [0, 5]}
  - {x: [3, 4], shape: [4, 3]}
  - {x: [2, 3, 4], shape: [-1]}
  - {x: [7, 5, 33], shape: [11, -1, 7]}
  - {x: [67, 129], shape: [129, 67]}
invalid_calls:
  - {x: [2, 3], shape: [4]}
dtypes: [floats, integers, bool]
gradient: true
examples:
  - {x: [[1, 2], [3, 4]], shape: [4], gives: [1, 2, 3, 4]}
