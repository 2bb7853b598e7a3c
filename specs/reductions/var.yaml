op: var
kind: reduction
reference: reference.py:var
oracle: longdouble
inputs: [x]
attributes:
  axis: {kind: axes, default: null}
  correction: [0, 1]
  keepdims: [false, true]
budget: traced
gradient: {formula: gradient.py:var}
examples:
  - {x: [1, 2, 3, 6], correction: 1, gives: 4.666667}
