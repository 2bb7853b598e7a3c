op: signbit
kind: elementwise
reference: numpy.signbit
inputs: [x]
tolerance: exact
gradient: false
examples:
  - {x: [1, -0.0, -inf], gives: [false, true, true]}
