op: concat
kind: movement
reference: numpy.concat
inputs: [x1, x2, x3]
packed: true
attributes:
  axis: 0
calls:
  - {x1: [2], x2: [0], x3: [5]}
  - {x1: [2, 3], x2: [4, 3], x3: [1, 3]}
  - {x1: [0, 3]}
  - {x1: [5, 33], x2: [5, 1], x3: [5, 64], axis: -1}
  - {x1: [3, 4, 5], x2: [3, 7, 5], x3: [3, 2, 5], axis: 1}
  - {x1: [2, 3], x2: [4], x3: [], axis: null}
  - {x1: [67, 129], x2: [67, 3], x3: [67, 1025], axis: 1}
invalid_calls:
  - {x1: [2, 3], x2: [2, 4], x3: [2, 3]}
dtypes: [floats, integers, bool]
gradient: true
examples:
  - {x1: [1], x2: [2, 3], x3: [4], gives: [1, 2, 3, 4]}
