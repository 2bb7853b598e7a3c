op: broadcast_arrays
kind: movement
reference: numpy.broadcast_arrays
inputs: [x1, x2]
calls:
  - {x1: [], x2: [3]}
  - {x1: [4, 1], x2: [5]}
  - {x1: [0, 1], x2: [1, 2]}
  - {x1: [7, 1, 33], x2: [5, 1]}
invalid_calls:
  - {x1: [3], x2: [4]}
returns: [same, same]
dtypes: [floats, integers, bool]
gradient: false
examples:
  - {x1: [1], x2: [2, 3], gives: [[1, 1], [2, 3]]}
