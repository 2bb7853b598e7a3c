op: diff
kind: scan
reference: reference.py:diff
oracle: longdouble
inputs: [x]
attributes:
  axis: {kind: axis, default: -1}
  n: [1, 2]
dtypes: [floats, signed]
budget: traced
gradient: {formula: gradient.py:diff}
examples:
  - {x: [1, 4, 9, 16], n: 2, gives: [2, 2]}
