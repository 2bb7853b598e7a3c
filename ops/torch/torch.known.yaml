# Each reason starts with "Defect" or "Convention". docs/findings.md has minimal inputs for the defects.
format: 1
failures:
  - &cosh
    op: [cosh, sinh]
    checks: [values]
    dtypes: [float32, bfloat16]
    where: {abs(x): [88.7, 89.5]}
    version: "2.13"
    reason: "Defect: cosh and sinh overflow when exp(x) does, though their result is half of that."
    ways:
      - {op: cosh, dtypes: [bfloat16], where: {got: inf}}
      - {op: cosh, dtypes: [float32], where: {got: inf, wanted: [[-1.4e39, -5.5e37], [3.4e37, 1.4e39]]}}
      - {op: sinh, dtypes: [bfloat16], where: {abs(got): inf}}
      - {op: sinh, dtypes: [float32], where: {abs(got): inf, abs(wanted): [3e37, 2e39]}}
  - <<: *cosh
    dtypes: [float64]
    where: {abs(x): [709.7, 710.5]}
    ways:
      - {op: cosh, where: {got: inf, wanted: [[-1.7976931348623157e308, -1.7e307], [1.6e307, 1.7976931348623157e308]]}}
      - {op: sinh, where: {abs(got): inf, abs(wanted): [2.1e307, 1.7976931348623157e308]}}
  - op: [sum, cumulative_sum, prod, cumulative_prod]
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
    ways:
      - {where: {x: [[-25, -0.0034], [0.0031, 32]]}, max_budgets: 130000}
  - op: dirichlet
    checks: [distribution]
    dtypes: [float32, float64]
    kind: distribution
    where: {alpha: [0, 0.002]}
    version: "2.13"
    reason: "Defect: for a small alpha every gamma draw underflows, and the components come out equal."
    ways:
      - {dtypes: [float32], cases: [parameters/200000x3/1], where: {gap: [[0.156, 0.202], [0.213, 0.259], [0.279, 0.324]], got: [-1, 2]}}
      - {dtypes: [float64], cases: [parameters/200000x3/1], where: {gap: [[0.182, 0.223], [0.475, 0.515], [0.745, 0.785]], got: [-1, 2]}}
  - op: erf
    checks: [values]
    also_in: [shapes, memory]
    dtypes: [float16, bfloat16]
    where: {abs(x): [0, 0.001]}
    version: "2.13"
    reason: "Defect: the 16-bit vector code has an absolute error near 1e-7, so small results have no right digit."
    ways:
      - {dtypes: [bfloat16], where: {abs(x): [8.9e-44, 2.3e-07], got: 0, abs(wanted): [1e-43, 2.6e-07]}, max_error: 8.2e-07}
      - {dtypes: [bfloat16], where: {abs(x): [1.5e-07, 4.3e-05], got/wanted: [0.519, 2.62]}, max_error: 1.2e-06}
      - {dtypes: [bfloat16], where: {abs(x): [7.3e-08, 0.00031]}, max_ulp: 16}
      - {dtypes: [float16], where: {abs(x): [2e-09, 0.0013]}, max_ulp: 15}
  - op: floor_divide
    checks: [values, shapes]
    also_in: [memory]
    dtypes: [float16, bfloat16]
    where: {abs(wanted): [32, inf]}
    max_ulp: 3
    version: "2.13"
    reason: "Defect: intermediates are rounded to 16 bits, so a quotient that the dtype holds is off by one."
  - &gelu
    op: gelu
    backend: torch
    checks: [values]
    dtypes: [float32, bfloat16]
    where: {x: [1.7e38, inf]}
    version: "2.13"
    reason: "Defect: the vector code overflows above half the largest float, and gives NaN at inf."
    ways:
      - {dtypes: [bfloat16], where: {x: [1.2e38, 4e38], got: inf, wanted: [1.2e38, 4e38]}}
      - {where: {x: inf, got: nan, wanted: inf}}
      - {dtypes: [float32], where: {x: [8.9e37, 5.5e38], got: inf, wanted: [8.9e37, 5.5e38]}}
  - <<: *gelu
    dtypes: [bfloat16]
    where: {abs(x): [0, 2.4e-38], got: 0}
    reason: "Convention: the conversion to bfloat16 in AVX-512 flushes subnormal results."
    ways: []
  - &pow
    op: pow
    checks: [gradient]
    dtypes: [float16, bfloat16]
    where: {x1: [-inf, 0], abs(x2): [256, inf]}
    version: "2.13"
    reason: "Defect: x2 - 1 is rounded to 16 bits, which flips the gradient's sign for a negative base."
    ways:
      - {dtypes: [bfloat16], where: {abs(x1): [0.22, 4.5], abs(x2): [0.026, 9.5e07], got/wanted: [-1.16, -0.857]}}
      - {dtypes: [bfloat16], where: {abs(x1): [0.19, 5.2], abs(x2): [51, 3500], abs(got): [256, 1.2e75]}}
      - {dtypes: [bfloat16], where: {abs(x1): [0.17, 5.3], abs(x2): [58, 2700], abs(got): [3.9e-83, 4100]}}
      - {dtypes: [float16], where: {abs(x1): [0.24, 4.1], abs(x2): [2500, 40000], got/wanted: [-1.26, -0.799]}}
  - <<: *pow
    dtypes: [float16]
    where: {x1: [0, 6.2e-5], abs(got): inf}
    reason: "Defect: x1 ** (x2 - 1) overflows float16 before a small x2 scales it."
    ways: []
  - <<: *pow
    checks: [values]
    dtypes: [float64]
    where: {abs(wanted): [1.7976931348e308, inf], abs(got): inf}
    reason: "Defect: overflows up to a hundred ULPs early."
    ways: []
  - &remainder
    op: remainder
    checks: [values]
    dtypes: [float64, float32, bfloat16]
    where: {got: nan, abs(x1): [1e-16, 1.7976931348623157e308], abs(x2): [0, 1]}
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
    ways:
      - {dtypes: [bfloat16], cases: [parameters/200000x4/1], where: {gap: [0, 0.027], got: [-1100, 2000]}}
      - {dtypes: [bfloat16], cases: ['transposed/parameters/10000x4/transposed,transposed/1'], where: {gap: [0, 0.039], got: [-1000, 2000]}}
      - {dtypes: [bfloat16], cases: [main/parameters/1000000], where: {gap: [0, 0.022], got: [-1, 2]}}
      - {dtypes: [float16], cases: [parameters/200000x4/1], where: {gap: [0, 0.024], got: [-1000, 2000]}}
      - {dtypes: [float16], cases: [main/parameters/1000000], where: {gap: [0, 0.021], got: [-1, 2]}}
  - <<: *uniform
    kind: checker
    message: equal 'high'
    reason: "Defect: low + u * (high - low) rounds up to `high`."
    ways: []
  - op: [all, any]
    checks: [values, shapes, memory]
    dtypes: [uint8]
    kind: dtype
    message: has dtype uint8
    version: "2.13"
    reason: "Convention: the result for uint8 is uint8, as documented."
  - op: [acosh, asinh]
    checks: [gradient]
    dtypes: [float16]
    where: {abs(x): [255.9, inf], got: 0}
    version: "2.13"
    reason: "Defect: x * x overflows float16, so the gradient is 0 from 256 on."
  - &atan2
    op: atan2
    checks: [gradient]
    dtypes: [float16]
    where: {abs(x1): [0, 0.004], abs(x2): [0, 0.004], abs(got): [[inf, inf], nan]}
    version: "2.13"
    reason: "Defect: x1 * x1 + x2 * x2 or its reciprocal leaves the range of float16."
  - {<<: *atan2, where: {abs(x1): [180, inf], got: 0}}
  - {<<: *atan2, where: {abs(x2): [180, inf], got: 0}}
  - op: beta
    checks: [distribution]
    dtypes: [float32, float64]
    kind: distribution
    where: {a: [0, 0.005], b: [0, 0.005]}
    version: "2.13"
    reason: "Defect: for small parameters both gamma draws underflow, and the result is exactly 0.5."
    ways:
      - {dtypes: [float32], cases: [parameters/200000x4/1], where: {gap: [0, 0.029], got: [-1, 2]}}
      - {dtypes: [float32], cases: ['transposed/parameters/10000x4/transposed,transposed/1'], where: {gap: [0, 0.044], got: [-1, 2]}}
      - {dtypes: [float64], cases: [parameters/200000x4/1], where: {gap: [0.153, 0.193], got: [-1, 2]}}
      - {dtypes: [float64], cases: ['transposed/parameters/10000x4/transposed,transposed/1'], where: {gap: [0.152, 0.193], got: [-1, 2]}}
  - op: cross
    checks: [values]
    dtypes: [float16]
    where: {abs(got): [[inf, inf], nan]}
    cases: [negative, large, broad, offset, mixed, spikes]
    version: "2.13"
    reason: "Defect: each product overflows float16 before the two are subtracted."
  - op: cross_entropy
    checks: [values]
    dtypes: [float16]
    where: {label_smoothing: [0.001, 1], got: inf}
    version: "2.13"
    reason: "Defect: with label smoothing, the sum of all log-probabilities overflows float16 before it is scaled."
  - op: cumulative_prod
    checks: [gradient]
    dtypes: [float16]
    where: {abs(wanted): [30000, inf], abs(got): inf}
    version: "2.13"
    reason: "Defect: the sum of dy * y overflows float16 before it is divided by x."
  - op: hardsigmoid
    checks: [gradient]
    dtypes: [float64]
    where: {abs(x): [0, 3]}
    max_ulp: 2.7e8
    version: "2.13"
    reason: "Defect: the slope is the float32 value of 1/6."
  - &hardswish
    op: hardswish
    checks: [values]
    dtypes: [float32, bfloat16]
    where: {x: [5.6e37, inf], got: inf}
    version: "2.13"
    reason: "Defect: x * 6 overflows before it is divided by 6."
  - {<<: *hardswish, dtypes: [float64], where: {x: [2.99e307, inf], got: inf}}
  - &bessel
    op: [i0, i1]
    checks: [values, gradient]
    dtypes: [float32, bfloat16]
    where: {abs(x): [88.7, 92], abs(got): [[inf, inf], nan]}
    version: "2.13"
    reason: "Defect: i0 and i1 overflow when exp(x) does, though their result is over twenty times smaller."
  - {<<: *bessel, checks: [values], dtypes: [float64], where: {abs(x): [709.7, 714], abs(got): inf}}
  - op: lgamma
    checks: [values]
    dtypes: [float32, bfloat16]
    where: {x: [4.03e36, 4.09e36], got: inf}
    version: "2.13"
    reason: "Defect: the vector code overflows about 1% early."
  - op: logit
    checks: [values, shapes, memory]
    dtypes: [float16, bfloat16]
    where: {x: [0.1, 0.75]}
    max_ulp: 520
    version: "2.13"
    reason: "Defect: 1 - x and the quotient are rounded to 16 bits, so a result near 0 is off by up to half."
    ways:
      - {dtypes: [bfloat16], where: {x: [0.12, 1.5]}, max_ulp: 16}
      - {dtypes: [bfloat16], where: {abs(x): [0.12, 2], got/wanted: [0.495, 0.505], got: [-0.00397, -0.00385]}, max_error: 0.016}
      - {dtypes: [bfloat16], where: {abs(x): [0.12, 2], got/wanted: [0.733, 1.48]}}
      - {dtypes: [float16], max_ulp: 17}
      - {dtypes: [float16], where: {x: [0.431, 0.542], got/wanted: [0.845, 1.25]}, max_error: 0.0029}
      - {dtypes: [float16], where: {abs(x): [0.12, 2], got/wanted: [0.495, 0.505], got: [-0.000496, -0.000481]}, max_error: 0.002}
  - op: mse_loss
    checks: [values, shapes]
    dtypes: [float16]
    where: {got: inf}
    version: "2.13"
    reason: "Defect: each square is stored in float16, so one gap of 256 makes a modest mean overflow."
    ways:
      - {cases: [example, same-sign, negative, offset, broad, small, tiny, large, mixed, whole, ties, constant, sorted, spikes, nan, inf, minus-inf, masked]}
      - {cases: [edges], where: {x: [16, inf]}}
  - &ndtr
    op: ndtr
    checks: [values, shapes, memory]
    dtypes: [float32, float64]
    where: {x: [-38.5, -2], got: [0, 0.023]}
    version: "2.13"
    reason: "Defect: computed as (1 + erf) / 2, which cancels in the left tail."
    ways:
      - {dtypes: [float32], where: {x: [-14, -5.4], got: 0, wanted: [9.4e-39, 1.6e-08]}, max_budgets: 480000, max_error: 5.6e-08}
      - {dtypes: [float32], where: {x: [-6.2, -2]}, max_budgets: 8200}
      - {dtypes: [float32], where: {x: [-5.69, -4.58], got/wanted: [0.508, 2.63]}, max_budgets: 440000, max_error: 6.5e-08}
      - {dtypes: [float64], where: {x: [-41, -8.1], got: 0, wanted: [4.94066e-324, 3.3e-17]}, max_budgets: 1.3e14, max_error: 1.2e-16}
      - {dtypes: [float64], where: {x: [-8.8, -2.4]}, max_budgets: 4.4e12}
      - {dtypes: [float64], where: {x: [-8.64, -7.67], got/wanted: [0.506, 2.62]}, max_budgets: 1.2e14, max_error: 1.2e-16}
  - <<: *ndtr
    dtypes: [float16, bfloat16]
    where: {x: [-14, -0.5], got: [0, 0.31]}
    ways:
      - {dtypes: [bfloat16], where: {x: [-16, -2.5], got: 0, wanted: [2.3e-51, 0.0073]}, max_error: 0.0038}
      - {dtypes: [bfloat16], where: {x: [-6.3, -0.3]}, max_ulp: 16}
      - {dtypes: [bfloat16], where: {x: [-3.9, -0.91], got/wanted: [0.528, 2.58]}, max_error: 0.0044}
      - {dtypes: [float16], where: {x: [-6.2, -0.55]}, max_ulp: 17}
      - {dtypes: [float16], where: {x: [-3.8, -1.4], got/wanted: [0.506, 2.63]}, max_error: 0.00061}
      - {dtypes: [float16], where: {x: [-5.45, -3.57], got: 0, wanted: [2.7e-08, 0.00017]}, max_error: 0.00049}
  - <<: *ndtr
    checks: [gradient]
    dtypes: [bfloat16]
    where: {abs(x): [5, 14]}
    max_ulp: 400
    reason: "Defect: x / sqrt(2) and its square are rounded to bfloat16 before exp magnifies the error."
    ways:
      - {where: {x: [-78, -0.97]}, max_budgets: 3.9}
  - op: polygamma
    checks: [values, shapes, memory]
    dtypes: [float64]
    where: {n: 1, x: [0, 100]}
    max_ulp: 1e7
    version: "2.13"
    reason: "Defect: the trigamma series stops at about nine digits."
  - op: polygamma
    checks: [values]
    dtypes: floats
    where: {n: [2, 3], x: inf, got: nan}
    version: "2.13"
    reason: "Defect: NaN at inf from n = 2 on, where n = 1 gives the limit 0."
  - &zeta
    op: polygamma
    checks: [values]
    dtypes: [float64]
    where: {n: [2, 3], x: [1e76, 1e162], abs(got): [0, 1e-200]}
    version: "2.13"
    reason: "Defect: x ** -(n + 1) underflows before it is multiplied by x."
    ways:
      - {where: {x: [8.1e78, 1.5e155], got: 0, wanted: [[-1.2e-212, -4.6e-311], [1.4e-312, 3.8e-237]]}, max_budgets: 1.2e15, max_error: 7.3e-216}
      - {where: {x: [6.2e74, 4.5e109]}, max_ulp: 1.4e14}
      - {where: {got/wanted: [0.525, 2.5]}, max_budgets: 9.2e14, max_error: 6.5e-216}
  - <<: *zeta
    dtypes: [bfloat16]
    where: {n: [2, 3], x: [1e10, 1e21], abs(got): [0, 1e-27]}
    ways:
      - {where: {x: [1.6e11, 4.1e18], got: 0, wanted: [[-1.4e-30, -6e-38], [4.5e-38, 4.9e-34]]}, max_error: 3.2e-30}
      - {where: {x: [2.7e10, 1.9e15]}, max_ulp: 32}
      - {where: {x: [7.8e10, 1.4e15], got/wanted: [0.511, 2.63]}, max_error: 3.2e-30}
  - op: sign
    checks: [values]
    dtypes: floats
    where: {x: nan, got: 0}
    version: "2.13"
    reason: "Defect: the sign of NaN is 0, which hides the NaN."
  - &sinc
    op: sinc
    checks: [values]
    dtypes: [float32, bfloat16]
    where: {abs(x): [1.08e38, inf], got: nan}
    version: "2.13"
    reason: "Defect: NaN where pi * x overflows."
  - {<<: *sinc, dtypes: [float64], where: {abs(x): [5.72e307, inf], got: nan}}
  - <<: *sinc
    checks: [gradient]
    dtypes: [float16]
    where: {abs(x): [144, inf], got: 0}
    reason: "Defect: pi * x * x overflows float16, so the gradient is 0."
  - op: squeeze
    checks: [errors]
    kind: accepted
    cases: [invalid]
    version: "2.13"
    reason: "Convention: an axis that is longer than 1 is left alone, as documented."
  - &flat_row
    op: logsumexp
    checks: [values]
    dtypes: [float16]
    cases: [small]
    where: {got: inf}
    version: "2.13"
    reason: "Defect: the sum of exponentials is stored in float16, and overflows on a flat row past 65,504."
  - {<<: *flat_row, op: log_softmax, where: {got: -inf, wanted: [-12, -11]}}
