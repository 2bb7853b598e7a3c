op: rotary_embedding
description: Rotates pairs of x, [..., L, 2 * H], by cos and sin, [L, H]. A pair is half a row apart, or adjacent.
kind: general
reference: reference.py:rotary_embedding
oracle: longdouble
inputs:
  x: {}
  cos: {range: [-1, 1]}
  sin: {range: [-1, 1]}
attributes:
  interleaved: false
calls: calls.py:rotary_embedding
budget: traced
gradient: {wrt: [x], formula: gradient.py:rotary_embedding}
examples:
  - {x: [[1, 2]], cos: [[0]], sin: [[1]], gives: [[-2, 1]]}
