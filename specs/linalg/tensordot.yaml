op: tensordot
kind: general
reference: numpy.tensordot
oracle: longdouble
inputs: [x1, x2]
attributes:
  axes: 2
calls:
  - {x1: [3], x2: [4], axes: 0}
  - {x1: [2, 0], x2: [0, 3], axes: 1}
  - {x1: [3, 4], x2: [3, 4]}
  - {x1: [5, 3, 3], x2: [3, 3, 7]}
  - {x1: [9, 33], x2: [33, 17], axes: 1}
  - {x1: [3, 4, 5], x2: [4, 3, 2], axes: [[1, 0], [0, 1]]}
  - {x1: [3, 67, 65], x2: [67, 65, 2]}
invalid_calls:
  - {x1: [2, 3], x2: [4, 2], axes: 1}
dtypes: [floats, signed]
budget: traced
gradient: {formula: gradient.py:tensordot}
examples:
  - {x1: [[1, 2], [3, 4]], x2: [[1, 0], [0, 1]], gives: 5}
