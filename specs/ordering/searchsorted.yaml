op: searchsorted
kind: general
reference: numpy.searchsorted
inputs:  # the standard leaves the place of NaN open
  x1: {shape: [N], domain: [-inf, inf]}
  x2: {shape: [..., M], domain: [-inf, inf]}
attributes:
  side: [left, right]
dtypes: [floats, integers]
returns: int64
prepare: reference.py:sorted_with_hits
tolerance: exact
gradient: false
examples:
  - {x1: [1, 2, 2, 3], x2: [2, 9], side: right, gives: [3, 4]}
