op: std
kind: reduction
reference: reference.py:std
oracle: longdouble
inputs: [x]
attributes:
  axis: {kind: axes, default: null}
  correction: [0, 1]
  keepdims: [false, true]
budget: traced
gradient: {formula: gradient.py:std}
examples:
  - {x: [1, 2, 3, 6], correction: 1, gives: 2.160247}
