op: exponential
kind: random
reference: reference.py:exponential
inputs: [rate]
distribution:
  parameters:
    - {rate: 2}
    - {rate: [0.01, 1, 300]}
