op: permute_dims
kind: movement
reference: numpy.permute_dims
inputs: [x]
attributes:
  axes: {}
calls:
  - {x: [], axes: []}
  - {x: [0, 2], axes: [1, 0]}
  - {x: [33, 33], axes: [1, 0]}
  - {x: [3, 3, 3], axes: [1, 2, 0]}
  - {x: [7, 5, 33], axes: [2, 0, 1]}
  - {x: [2, 3, 4, 5], axes: [0, 2, 1, 3]}
  - {x: [2, 3, 1, 2, 3], axes: [4, 2, 0, 3, 1]}
  - {x: [257, 129], axes: [1, 0]}
invalid_calls:
  - {x: [2, 3], axes: [0, 0]}
dtypes: [floats, integers, bool]
gradient: true
examples:
  - {x: [[1, 2]], axes: [1, 0], gives: [[1], [2]]}
