op: stack
kind: movement
reference: numpy.stack
inputs: [x1, x2, x3]
packed: true
attributes:
  axis: 0
calls:
  - {x1: []}
  - {x1: [0]}
  - {x1: [33], axis: 1}
  - {x1: [3, 3]}
  - {x1: [4, 5], axis: 1}
  - {x1: [7, 33], axis: -1}
  - {x1: [2, 3, 4], axis: -3}
  - {x1: [67, 129], axis: 1}
invalid_calls:
  - {x1: [2], x2: [3], x3: [2]}
dtypes: [floats, integers, bool]
gradient: true
examples:
  - {x1: [1], x2: [2], x3: [3], axis: 1, gives: [[1, 2, 3]]}
