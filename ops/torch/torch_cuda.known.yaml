# Conventions that hold on any device, by PyTorch's documentation or source.
# Defects are left out, so a run shows them. docs/findings.md has those seen so far.
format: 1
failures:
  - op: [sum, cumulative_sum, prod, cumulative_prod]
    checks: [values, shapes, memory]
    dtypes: unsigned
    kind: dtype
    message: has dtype int64
    reason: "Convention: unsigned integers accumulate in int64, where the array API standard has uint64."
  - op: [all, any]
    checks: [values, shapes, memory]
    dtypes: [uint8]
    kind: dtype
    message: has dtype uint8
    reason: "Convention: the result for uint8 is uint8, as documented."
  - op: digamma
    checks: [errors]
    dtypes: [bool]
    kind: accepted
    cases: [dtype]
    reason: "Convention: bool is promoted to float32."
  - op: squeeze
    checks: [errors]
    kind: accepted
    cases: [invalid]
    reason: "Convention: an axis that is longer than 1 is left alone, as documented."
  - op: remainder
    checks: [values]
    dtypes: floats
    where: {x1: 0, wanted: 0, got: 0}
    reason: "Convention: a zero keeps the sign of x1, where the array API standard gives it that of x2."
  # The result is off by at most exp(-20), and the gradient by that share of itself.
  - &softplus
    op: softplus
    checks: [values, shapes, memory]
    dtypes: [float64]
    where: {x: [20, 37], got: [20, 37]}
    max_ulp: 6e5
    reason: "Convention: linear above the documented threshold of 20."
  - {<<: *softplus, checks: [gradient], where: {x: [20, 37]}, max_ulp: 2e7}
