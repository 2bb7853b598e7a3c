op: roll
kind: movement
reference: numpy.roll
inputs: [x]
attributes:
  shift: {}
  axis: null
calls:
  - {x: [0], shift: 1}
  - {x: [33], shift: 0}
  - {x: [33], shift: -70}
  - {x: [3, 4], shift: 5}
  - {x: [5, 5], shift: 1, axis: 0}
  - {x: [7, 5, 33], shift: [2, -1], axis: [0, -1]}
  - {x: [67, 129], shift: 131, axis: 1}
dtypes: [floats, integers, bool]
gradient: true
examples:
  - {x: [1, 2, 3], shift: 1, gives: [3, 1, 2]}
