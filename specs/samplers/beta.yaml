op: beta
kind: random
reference: scipy.stats.beta
inputs: [a, b]
distribution:
  parameters:
    - {a: 2, b: 5}
    - {a: [0.5, 1, 300, 0.002], b: [0.5, 3, 100, 0.005]}
