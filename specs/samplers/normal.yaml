op: normal
kind: random
reference: scipy.stats.norm
inputs: [mean, std]
distribution:
  parameters:
    - {mean: 0, std: 1}
    - {mean: [3, -100, 0, 0], std: [0.5, 20, 0.01, 1000]}
