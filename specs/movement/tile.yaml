op: tile
kind: movement
reference: reference.py:tile
inputs: [x]
attributes:
  repetitions: {}
calls:
  - {x: [], repetitions: [3]}
  - {x: [0], repetitions: [2]}
  - {x: [3], repetitions: [0]}
  - {x: [5], repetitions: [2, 3]}
  - {x: [3, 4], repetitions: [2]}
  - {x: [7, 5, 33], repetitions: [2, 1, 3]}
  - {x: [67, 129], repetitions: [3, 2]}
dtypes: [floats, integers, bool]
gradient: true
examples:
  - {x: [1, 2], repetitions: [2], gives: [1, 2, 1, 2]}
