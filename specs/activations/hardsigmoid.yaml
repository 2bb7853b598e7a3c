op: hardsigmoid
kind: elementwise
reference: reference.py:hardsigmoid
oracle: longdouble
inputs:
  x: {range: [-5, 5]}
budget: traced
gradient: {formula: gradient.py:hardsigmoid}
examples:
  - {x: [-4, 0, 1.5, inf], gives: [0, 0.5, 0.75, 1]}
