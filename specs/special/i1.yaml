op: i1
kind: elementwise
reference: reference.py:i1
oracle: oracle.py:i1
inputs:
  x: {range: [-20, 20]}
special_values:  # the limit, or inf / inf
  - {x: inf, gives: [inf, nan]}
  - {x: -inf, gives: [-inf, nan]}
tolerance: {ulp: 24}  # Cephes' float32 series, which most libraries use, reaches 19
budget: budget.py:built_on_exp
gradient: {formula: gradient.py:i1}
examples:
  - {x: [0, -1], gives: [0, -0.5651591]}
