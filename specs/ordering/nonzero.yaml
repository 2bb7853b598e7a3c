op: nonzero
kind: general
reference: numpy.nonzero
inputs: [x]
calls: [{x: [0]}, {x: [1]}, {x: [33]}, {x: [4099]}, {x: [3, 0]}, {x: [9, 67]}, {x: [2, 3, 5]}, {x: [300, 257]}]
dtypes: [floats, integers, bool]
returns: int64
prepare: ../reductions/reference.py:half_zeros
tolerance: exact
gradient: false
