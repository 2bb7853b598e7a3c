# Only op, reference and inputs are required. Built-in ops need no spec: see `optest list`.
op: my_softsign
reference: reference.py:softsign
inputs:
  x: {range: [-10, 10]}
gradient: {wrt: [x]}
