op: bernoulli
description: 0 or 1, in the dtype of p.
kind: random
reference: scipy.stats.bernoulli
inputs: [p]
distribution:
  parameters:
    - {p: 0.3}
    - {p: [0, 1, 0.5, 0.001, 0.99, 0.00001]}
