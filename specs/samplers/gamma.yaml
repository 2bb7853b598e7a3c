op: gamma
kind: random
reference: scipy.stats.gamma
inputs: [alpha]
distribution:
  parameters:
    - {alpha: 2.5}
    - {alpha: [0.3, 0.9, 1, 1.1]}
    - {alpha: [0.001, 0.05, 30, 10000]}
