op: topk
description: Sorted values and their indices. Among equal values, any index is right.
kind: general
reference: reference.py:topk
checker: reference.py:points_at_its_values
inputs:
  x: {domain: [-inf, inf]}  # the standard leaves the place of NaN open
attributes:
  k: {}
  axis: -1
  largest: true
calls: reference.py:topk_calls
invalid_calls: [{x: [3], k: 4}]
dtypes: [floats, signed]
returns: [same, int64]
tolerance: exact
gradient: {formula: gradient.py:topk}
examples:
  - {x: [1, 9, 5], k: 2, gives: [[9, 5], [1, 2]]}
