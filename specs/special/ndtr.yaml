op: ndtr
description: The standard normal CDF.
kind: elementwise
reference: scipy.special.ndtr
oracle: mpmath.ncdf
inputs:
  x: {range: [-16, 8]}
tolerance: {ulp: 16}
budget: budget.py:erfc
gradient: {formula: gradient.py:ndtr}
examples:
  - {x: [0, 1, -inf], gives: [0.5, 0.8413447, 0]}
