op: dirichlet
kind: random
reference: reference.py:dirichlet
checker: reference.py:sums_to_one
inputs: [alpha]
distribution:
  joint: true
  parameters:
    - {alpha: [0.5, 2, 5]}
    - {alpha: [0.0002, 0.001, 0.0005]}  # every gamma draw underflows, unless it is made in log space
    - {alpha: [0.05, 1]}
    - {alpha: [30000, 50000, 200, 1, 7]}
