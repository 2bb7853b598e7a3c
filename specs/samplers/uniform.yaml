op: uniform
kind: random
reference: reference.py:uniform
checker: reference.py:stays_below_high
inputs: [low, high]
distribution:
  parameters:
    - {low: 0, high: 1}
    - {low: [-3, 100, -8, 0], high: [5, 104, -2, 1000]}
