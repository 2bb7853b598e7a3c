op: moveaxis
kind: movement
reference: numpy.moveaxis
inputs: [x]
attributes:
  source: {}
  destination: {}
calls:
  - {x: [3], source: 0, destination: -1}
  - {x: [0, 2], source: 0, destination: 1}
  - {x: [3, 3, 3], source: 0, destination: 2}
  - {x: [7, 5, 33], source: -1, destination: 0}
  - {x: [2, 3, 4, 5], source: [0, 1], destination: [-1, 1]}
  - {x: [67, 129], source: 0, destination: 1}
dtypes: [floats, integers, bool]
gradient: true
examples:
  - {x: [[1, 2]], source: 0, destination: 1, gives: [[1], [2]]}
