# Each reason starts with "Defect" or "Convention". docs/findings.md has minimal inputs for the defects.
format: 1
failures:
  - &cosh
    op: cosh
    checks: [values]
    dtypes: [float32, bfloat16]
    where: {abs(x): [88.7, 89.5]}
    version: "2.13"
    reason: "Defect: cosh and sinh overflow when exp(x) does, though their result is half of that."
  - {<<: *cosh, dtypes: [float64], where: {abs(x): [709.7, 710.5]}}
  - op: [sum, cumulative_sum]
    checks: [values, shapes, memory]
    dtypes: unsigned
    kind: dtype
    message: has dtype int64
    version: "2.13"
    reason: "Convention: unsigned integers accumulate in int64, where the array API standard has uint64."
  - op: digamma
    checks: [errors]
    dtypes: [bool]
    kind: accepted
    cases: [dtype]
    version: "2.13"
    reason: "Convention: bool is promoted to float32."
  - op: digamma
    checks: [gradient]
    dtypes: [float64]
    where: {abs(x): [0, 40]}
    max_ulp: 1e7
    version: "2.13"
    reason: "Defect: the trigamma series stops at about nine digits."
  - op: dirichlet
    checks: [distribution]
    dtypes: [float32, float64]
    kind: distribution
    where: {alpha: [0, 0.002]}
    version: "2.13"
    reason: "Defect: for a small alpha every gamma draw underflows, and the components come out equal."
  - op: erf
    checks: [values, shapes]
    dtypes: [float16, bfloat16]
    where: {abs(x): [0, 0.001]}
    version: "2.13"
    reason: "Defect: the 16-bit vector code has an absolute error near 1e-7, so small results have no right digit."
  - op: floor_divide
    checks: [values, shapes, memory]
    dtypes: [float16, bfloat16]
    where: {abs(wanted): [32, inf]}
    max_ulp: 3
    version: "2.13"
    reason: "Defect: intermediates are rounded to 16 bits, so a quotient that the dtype holds is off by one."
  - &gelu
    op: gelu
    checks: [values]
    dtypes: [float32, bfloat16]
    where: {x: [1.7e38, inf]}
    version: "2.13"
    reason: "Defect: the vector code overflows above half the largest float, and gives NaN at inf."
  - <<: *gelu
    dtypes: [bfloat16]
    where: {abs(x): [0, 2.4e-38], got: 0}
    reason: "Convention: the conversion to bfloat16 in AVX-512 flushes subnormal results."
  - &pow
    op: pow
    checks: [gradient]
    dtypes: [float16, bfloat16]
    where: {x1: [-inf, 0], abs(x2): [256, inf]}
    version: "2.13"
    reason: "Defect: x2 - 1 is rounded to 16 bits, which flips the gradient's sign for a negative base."
  - <<: *pow
    dtypes: [float16]
    where: {x1: [0, 6.2e-5], abs(got): inf}
    reason: "Defect: x1 ** (x2 - 1) overflows float16 before a small x2 scales it."
  - <<: *pow
    checks: [values]
    dtypes: [float64]
    where: {abs(wanted): [1.7976931348e308, inf], abs(got): inf}
    reason: "Defect: overflows up to a hundred ULPs early."
  - &remainder
    op: remainder
    checks: [values]
    dtypes: [float64, float32, bfloat16]
    where: {got: nan, abs(x1): [0.01, 1.7976931348623157e308], abs(x2): [0, 1]}
    version: "2.13"
    reason: "Defect: the vector code gives NaN where x1 / x2 overflows."
  - <<: *remainder
    dtypes: floats
    where: {x1: 0, got: 0}
    reason: "Convention: a zero keeps the sign of x1, where the array API standard gives it that of x2."
  - op: softplus
    checks: [values, shapes, memory, gradient]
    dtypes: [float64]
    where: {x: [20, 37]}
    max_ulp: 2e7
    version: "2.13"
    reason: "Convention: linear above the documented threshold of 20."
  - &uniform
    op: uniform
    checks: [distribution]
    dtypes: [float16, bfloat16]
    kind: distribution
    message: wanted about  # a count in a tail, and not the CDF as a whole
    version: "2.13"
    reason: "Convention: draws lie on an even grid of 8 or 11 bits, which is too coarse in the tails."
  - <<: *uniform
    kind: checker
    message: equal 'high'
    reason: "Defect: low + u * (high - low) rounds up to `high`."
