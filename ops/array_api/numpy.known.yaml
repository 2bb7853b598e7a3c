# Each reason starts with "Defect" or "Convention". docs/findings.md has minimal inputs for the defects.
format: 1
failures:
  - op: cross
    checks: [values]
    dtypes: [float16]
    where: {abs(got): [[inf, inf], nan]}
    cases: [negative, large, broad, offset, mixed, spikes]
    version: "2.4"
    reason: "Defect: each product overflows float16 before the two are subtracted."
  - &widens
    op: [exp, log]
    checks: [values, shapes, memory]
    dtypes: [int32, int64, uint32, uint64]
    kind: dtype
    message: has dtype float64
    version: "2.4"
    reason: "Convention: an integer becomes the smallest float that is wider than it, up to float64."
  - {<<: *widens, dtypes: [int8, uint8], message: has dtype float16}
  - &narrow
    op: [exp, log]
    checks: [values, shapes, memory]
    dtypes: [int8, uint8]
    max_ulp: 4100  # of float32: half an ULP of float16
    version: "2.4"
    reason: "Convention: 8-bit integers give float16, with its precision and range."
  - {<<: *narrow, op: exp, max_ulp: null, where: {x: [12, 88], got: inf}}
  - <<: *narrow
    op: exp
    max_ulp: null
    dtypes: [int8]
    where: {x: [-104, -10], got: [0, 4.6e-5]}
    ways:
      - {where: {got: 0, wanted: [7e-61, 3e08]}, max_error: 6.1e-08}
      - {where: {abs(x): [2.5, 52]}, max_ulp: 41000}
      - {where: {abs(x): [3.5, 68], got/wanted: [0.779, 1.8]}, max_budgets: 3.8e06}
  - &i0
    op: i0
    checks: [values, shapes, memory]
    dtypes: [float16]
    where: {abs(x): [11.09, 13.3], got: inf}
    version: "2.4"
    reason: "Defect: overflows when exp(x) does, though the result is several times smaller."
  - {<<: *i0, checks: [values], dtypes: [float32], where: {abs(x): [88.7, 92], got: inf}}
  - {<<: *i0, checks: [values], dtypes: [float64], where: {abs(x): [709.7, 714], got: inf}}
  - <<: *i0
    where: {abs(x): [0, 11.09]}
    max_ulp: 8
    reason: "Convention: the series is summed in float16, which costs a few ULPs."
  - op: pow
    checks: [values]
    dtypes: [float32, float64]
    cases: [scalar]
    where: {x1: [[-inf, -inf], [0, 0]], x2: 0.5}
    version: "2.4"
    reason: "Defect: a scalar exponent of 0.5 takes sqrt, which differs from pow at -0 and -inf."
    ways:
      - {where: {x1: -inf, got: nan, wanted: inf}}
      - {where: {x1: 0, got: 0}}
  - &sinc
    op: sinc
    checks: [values]
    dtypes: [float32]
    where: {abs(x): [1.08e38, inf], got: nan}
    version: "2.4"
    reason: "Defect: NaN where pi * x overflows."
  - {<<: *sinc, dtypes: [float64], where: {abs(x): [5.72e307, inf], got: nan}}
  - {<<: *sinc, dtypes: [float16], where: {abs(x): [20850, inf], got: nan}}
  - <<: *sinc
    checks: [values, shapes, memory]
    dtypes: [float16]
    where: {abs(x): [0.03, 20860]}
    max_ulp: 14000
    reason: "Defect: pi * x is rounded to float16, so results near a root have no right digit."
    ways:
      - {where: {got: [[-0.036, -2.14e-15], [2.05e-15, 0.056]]}, max_error: 0.0031}
      - {where: {abs(x): [0.82, 1200], got/wanted: [0.355, 2.83]}, max_error: 0.003}
      - {max_ulp: 80}
