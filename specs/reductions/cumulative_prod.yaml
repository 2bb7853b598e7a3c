op: cumulative_prod
kind: scan
reference: numpy.cumulative_prod
oracle: longdouble
inputs: [x]
attributes:
  axis: {kind: axis, default: null}
  include_initial: [false, true]
dtypes: [floats, integers]
returns: accumulator
prepare: reference.py:near_one
budget: traced
gradient: {formula: gradient.py:cumulative_prod}
examples:
  - {x: [1, 2, 3], include_initial: true, gives: [1, 1, 2, 6]}
