op: softsign
kind: elementwise
reference: reference.py:softsign
oracle: longdouble
inputs: [x]
special_values:  # the limit, or inf / inf
  - {x: inf, gives: [1, nan]}
  - {x: -inf, gives: [-1, nan]}
budget: traced
gradient: {formula: gradient.py:softsign}
examples:
  - {x: [0, 1, -3], gives: [0, 0.5, -0.75]}
