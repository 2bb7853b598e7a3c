# Each reason starts with "Defect" or "Convention". docs/findings.md has minimal inputs for the defects.
format: 1
failures:
  - op: pow
    checks: [values]
    dtypes: [float32, float64]
    cases: [scalar]
    where: {x1: [[-inf, -inf], [0, 0]], x2: 0.5}
    version: "2.6.1 on NumPy 2.4"
    reason: "Defect: NumPy takes sqrt for a 0-d exponent of 0.5, which differs from pow at -0 and -inf."
    ways:
      - {where: {x1: -inf, got: nan, wanted: inf}}
      - {where: {x1: 0, got: 0}}
