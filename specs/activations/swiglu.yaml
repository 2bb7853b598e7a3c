op: swiglu
description: silu(gate) * up.
kind: elementwise
reference: reference.py:swiglu
oracle: longdouble
inputs:
  # The three factors may be multiplied in any order, so no product of two may overflow.
  gate: {domain: [-1e18, 1e18], special: [nan]}
  up: {domain: [-1e18, 1e18], special: [nan]}
broadcast: false
budget: traced
gradient: {formula: gradient.py:swiglu}
examples:
  - {gate: [1, 0], up: [2, 5], gives: [1.462117, 0]}
