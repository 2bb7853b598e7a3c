op: repeat
kind: movement
reference: numpy.repeat
inputs: [x]
attributes:
  repeats: {}
  axis: null
calls:
  - {x: [], repeats: 3}
  - {x: [0], repeats: 2}
  - {x: [5], repeats: 0}
  - {x: [3, 4], repeats: 2}
  - {x: [3, 3], repeats: 3, axis: 0}
  - {x: [7, 5, 33], repeats: 2, axis: -2}
  - {x: [67, 129], repeats: 5, axis: 1}
dtypes: [floats, integers, bool]
gradient: true
examples:
  - {x: [1, 2], repeats: 2, gives: [1, 1, 2, 2]}
