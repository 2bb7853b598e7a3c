op: polygamma
kind: elementwise
reference: reference.py:polygamma
oracle: oracle.py:polygamma
inputs:
  x: {range: [0.05, 20], domain: [1e-30, inf]}  # libraries differ at the poles
attributes:
  n: {values: [1, 2, 3]}
tolerance: {ulp: 32}  # the usual Euler-Maclaurin sum for zeta reaches 27
budget: budget.py:polygamma
gradient: {formula: gradient.py:polygamma}
examples:
  - {x: [1, inf], n: 1, gives: [1.644934, 0]}
