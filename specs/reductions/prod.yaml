op: prod
kind: reduction
reference: numpy.prod
oracle: longdouble
inputs: [x]
attributes:
  axis: {kind: axes, default: null}
  keepdims: [false, true]
dtypes: [floats, integers]
returns: accumulator
prepare: reference.py:near_one
budget: traced
gradient: {formula: gradient.py:prod}
examples:
  - {x: [[1, 2], [3, 4]], axis: 0, gives: [3, 8]}
