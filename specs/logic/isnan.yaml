op: isnan
kind: elementwise
reference: numpy.isnan
inputs: [x]
dtypes: [floats, integers]
tolerance: exact
gradient: false
examples:
  - {x: [1, -inf, nan], gives: [false, false, true]}
