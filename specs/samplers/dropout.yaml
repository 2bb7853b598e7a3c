op: dropout
description: 0 with probability p, and else x / (1 - p).
kind: random
reference: reference.py:Dropout
inputs: [x]
attributes:
  p: {values: [0.5]}
distribution:
  parameters:
    - {x: 1.5, p: 0.1}
    - {x: [1, -3, 0.01], p: 0.5}
    - {x: [2, -1], p: 0.9}
    - {x: [2, -1], p: 0}
    - {x: [2, -1], p: 1}
