op: cumulative_sum
kind: scan
reference: numpy.cumulative_sum
oracle: longdouble
inputs: [x]
attributes:
  axis: {kind: axis, default: null}
  include_initial: [false, true]
dtypes: [floats, integers]
returns: accumulator
budget: traced
gradient: {formula: gradient.py:cumulative_sum}
examples:
  - {x: [1, 2, 3], include_initial: true, gives: [0, 1, 3, 6]}
