op: nextafter
kind: elementwise
reference: numpy.nextafter
inputs: [x1, x2]
typed: true
tolerance: exact
gradient: false
examples:
  - {x1: [1, 0], x2: [1, nan], gives: [1, nan]}
