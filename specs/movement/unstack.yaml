op: unstack
kind: movement
reference: numpy.unstack
inputs: [x]
attributes:
  axis: 0
calls:
  - {x: [2]}
  - {x: [2, 0]}
  - {x: [3, 33]}
  - {x: [5, 4], axis: 1}
  - {x: [7, 3, 33], axis: -2}
  - {x: [1025, 2], axis: -1}
returns: [same, same]
dtypes: [floats, integers, bool]
gradient: false
examples:
  - {x: [[1, 2], [3, 4]], axis: 1, gives: [[1, 3], [2, 4]]}
