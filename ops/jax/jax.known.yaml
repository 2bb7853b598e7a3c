# Each reason starts with "Defect" or "Convention". docs/findings.md has minimal inputs for the defects.
format: 1
failures:
  # Subnormals, beyond the plain flush that the backend declares.
  - &asin
    op: asin
    checks: &forward [values, shapes, memory]
    dtypes: [float32, bfloat16]
    where: {abs(x): [0, 2.36e-38], got: 0}
    version: &version "0.10.2"
    reason: "Convention: the intermediate x / 2 is flushed, though x and the result are normal."
  - {<<: *asin, dtypes: [float64], where: {abs(x): [0, 4.46e-308], got: 0}}
  - &libm
    op: [atan2, pow]
    checks: [values]
    dtypes: [float32, bfloat16]
    where: {abs(x1): &subnormal32 [1e-45, 1.1754943e-38]}
    version: *version
    reason: "Defect: a subnormal is read neither as itself nor as zero, but gives a wrong number or NaN."
    ways:
      - {op: atan2, dtypes: [bfloat16], where: {abs(x2): [5e-46, 2.2e-33], got: nan}}
      - {op: atan2, dtypes: [float32], where: {abs(x2): [6.8e-63, 2.4e-21], got: nan}}
      - {op: pow, dtypes: [bfloat16], where: {abs(x2): [0.00025, 280], abs(got): [256, 1.4e125]}}
      - {op: pow, dtypes: [bfloat16], where: {abs(x2): [4.3e-05, 850], abs(got): [3.02e-121, 4100]}, max_error: 0.035}
      - {op: pow, dtypes: [bfloat16], where: {abs(x2): [0.0051, 29], abs(got): [5.95e-136, 4100]}}
      - {op: pow, dtypes: [float32], where: {abs(x2): [1.4e-05, 2000], got/wanted: [0.368, 2.52]}, max_budgets: 2.6e06}
      - {op: pow, dtypes: [float32], where: {abs(x2): [0.0057, 28], abs(got): [6.93e-109, 4100]}, max_budgets: 4.1e06, max_error: 1.4e-07}
      - {op: pow, dtypes: [float32], where: {abs(x2): [0.00076, 130], abs(got): [256, 2.1e120]}}
      - {op: pow, dtypes: [float32], where: {abs(x1): [9e-41, 3.8e-37], abs(x2): [4.4e-13, 4.7]}, max_ulp: 19000}
  - <<: *libm
    dtypes: [float64]
    where: {abs(x1): &subnormal64 [4e-324, 2.225073858507196e-308]}
    ways:
      - {op: atan2, where: {x1: [4e-324, 2.3e-286], x2: [-1.7976931348623157e308, -4e-324], got/wanted: [-1.01, -0.99]}}
      - {op: pow, where: {x1: [4e-324, 7.2e-285], abs(x2): [0.0064, 24], abs(got): [0, 4100]}, max_budgets: 2.2e15, max_error: 1.4e-60}
      - {op: pow, where: {x1: [[-2.1e-298, -2.5e-322], [4e-324, 7.2e-285]], abs(x2): [0.00056, 200], abs(got): [256, 1e308]}}
      - {op: pow, where: {abs(x2): [7.2e-09, 200000], got/wanted: [0.382, 2.53]}, max_budgets: 1.5e15}
      - {op: pow, where: {abs(x1): [5.5e-309, 9e-308], abs(x2): [5.5e-17, 8.9e-16]}, max_ulp: 300}
  - <<: *libm
    op: log
    dtypes: [float32]
    where: {x: *subnormal32}
    ways:
      - {where: {got/wanted: [0.805, 1.49]}, max_budgets: 2e06}
  - <<: *libm
    op: xlogy
    backend: jax
    dtypes: [float32]
    where: {x2: *subnormal32}
    ways:
      - {where: {abs(x1): [0.088, 5.7], abs(x2): [3.5e-46, 5.7e-45], got/wanted: [0.805, 1.26]}, max_ulp: 370000}
  - &remainder
    op: remainder
    checks: [values]
    dtypes: [float32, bfloat16]
    where: {abs(got): *subnormal32}
    version: *version
    reason: "Convention: a subnormal remainder compares as zero, so its sign is not corrected."
    ways:
      - {dtypes: [bfloat16], cases: [special, exponents, related, landmarks, thresholds, scalar], where: {x1: [[-3e130, -2.4e-45], [1.7e-45, 1.4e132]], x2: [[-2.3e132, -1.8e-39], [1.6e-39, 7.2e129]]}}
      - {dtypes: [bfloat16], where: {abs(x1): [5e-46, 2.2e-33], abs(x2): inf, abs(wanted): inf}}
      - {dtypes: [float32], cases: [special, exponents, related, landmarks, thresholds, scalar], where: {x1: [[-7.6e132, -1e-59], [7.9e-59, 1.2e116]], x2: [[-4.1e131, -2.5e-39], [2.7e-39, 2.3e127]]}}
      - {dtypes: [float32], where: {abs(x1): [6.8e-63, 2.4e-21], abs(x2): inf, abs(wanted): inf}}
  - <<: *remainder
    dtypes: [float64]
    where: {abs(got): *subnormal64}
    ways:
      - {cases: [special, exponents, related, landmarks, thresholds, scalar], where: {abs(x1): [4e-324, 1.7976931348623157e308], abs(x2): [4e-324, 1.7976931348623157e308]}}
      - {where: {abs(x1): [4e-324, 3.1e-269], abs(x2): inf, abs(wanted): inf}}
  - &floor_divide
    op: floor_divide
    checks: [values]
    dtypes: [float32, bfloat16]
    where: {abs(x1): [0, 2e-31], abs(x2): [0, 2e-31]}
    version: *version
    reason: "Convention: a subnormal remainder is flushed, which moves the quotient by one."
    ways:
      - {dtypes: [bfloat16], where: {abs(x1): [2.7e-43, 2.9e-31], abs(x2): [1.1e-42, 1.9e-32], got/wanted: [0.353, 2.83]}}
      - {dtypes: [float32], where: {x1: [[-9.1e-22, -1.2e-47], [5.4e-53, 5e-18]], x2: [[-9.5e-18, -2.3e-49], [2.3e-47, 1e-17]], got/wanted: [0.418, 1.22]}}
  - <<: *floor_divide
    dtypes: [float64]
    where: {abs(x1): [0, 2e-292], abs(x2): [0, 2e-292]}
    ways:
      - {where: {abs(x1): [4e-324, 5.4e-261], abs(x2): [4e-324, 4.2e-262], got/wanted: [0.4, 1.25]}}
  # 16-bit floats.
  - &steps
    op: [acos, acosh, asin, asinh, atanh, hypot, i0, i1, log10, log2, log_sigmoid, sigmoid, silu, softplus]
    checks: *forward
    dtypes: &halves [float16, bfloat16]
    max_ulp: 3
    version: *version
    reason: "Convention: built from several steps, each rounded to 16 bits."
  - {<<: *steps, op: [elu, expm1, hardsigmoid, hardswish, selu], dtypes: [float16]}
  - {<<: *steps, op: divide, dtypes: [float16], max_ulp: 1.5}
  - {<<: *steps, op: gelu, where: {x: [-4.3, 1.2]}, max_ulp: 13}
  - {<<: *steps, op: gelu_tanh, where: {x: [-1, 3]}, max_ulp: 4}
  - {<<: *steps, op: logaddexp, where: {abs(wanted): [0.125, 1]}, max_ulp: 8}
  - {<<: *steps, op: logit, where: {x: [0.1, 0.75]}, max_ulp: 8}
  - &near_zero
    op: logaddexp
    checks: *forward
    dtypes: *halves
    where: {abs(wanted): [0, 0.125], abs(got): [0, 0.13]}
    version: *version
    reason: "Defect: terms are rounded to 16 bits before they cancel, so small results have no right digit."
    ways:
      - {dtypes: [bfloat16], where: {x1: [[-51, -2.9e-16], [3.4e-13, 230]], x2: [[-290, -2.9e-10], [1.4e-11, 18]]}, max_ulp: 16}
      - {dtypes: [bfloat16], where: {x1: [-3600, -1.7e-14], x2: [-4000, -2.3e-19], got/wanted: [0.372, 2.77]}, max_error: 0.012}
      - {dtypes: [bfloat16], where: {abs(x1): [5e-09, 5.6e06], abs(x2): [1.1e-09, 1.6e07], abs(got): [3.22e-13, 1100]}}
      - {dtypes: [bfloat16], where: {abs(x1): [6.8e-18, 8.6e13], abs(x2): [1.5e-17, 5.1e13], got: 0}}
      - {dtypes: [float16], where: {x1: [[-14, -8.6e-12], [6.9e-17, 5.4]], x2: [[-13, -5e-13], [5e-15, 68]]}, max_ulp: 18}
      - {dtypes: [float16], where: {x1: [-17, -3.6e-06], x2: [-20, -4e-06], got/wanted: [0.402, 2.67]}, max_error: 0.0014}
      - {dtypes: [float16], where: {abs(x1): [1e-09, 3e06], abs(x2): [1.4e-07, 500000], abs(got): [1.26e-12, 6]}}
      - {dtypes: [float16], where: {abs(x1): [0.00025, 200], abs(x2): [0.025, 75], got: 0}}
  - <<: *near_zero
    op: logit
    where: {abs(wanted): [0, 0.125], abs(got): [0, 0.13]}
    ways:
      - {dtypes: [bfloat16], where: {abs(x): [0.12, 2], got/wanted: [0.495, 0.505], got: [-0.00397, -0.00385]}, max_error: 0.016}
      - {dtypes: [bfloat16], where: {abs(x): [0.11, 2.2]}, max_ulp: 32}
      - {dtypes: [bfloat16], where: {abs(x): [0.12, 2], got/wanted: [0.733, 1.48]}}
      - {dtypes: [float16], where: {x: [0.454, 0.555]}, max_ulp: 17}
      - {dtypes: [float16], where: {x: [0.431, 0.542], got/wanted: [0.845, 1.25]}, max_error: 0.0029}
      - {dtypes: [float16], where: {abs(x): [0.12, 2], got/wanted: [0.495, 0.505], got: [-0.000496, -0.000481]}, max_error: 0.002}
  - <<: *near_zero
    op: gelu_tanh
    where: {x: [-4.7, -1], got: [-0.17, 0]}
    ways:
      - {dtypes: [bfloat16], max_ulp: 16}
      - {dtypes: [bfloat16], where: {x: [-6.1, -2.5], got: 0, wanted: [-0.023, -3.9e-09]}, max_error: 0.012}
      - {dtypes: [bfloat16], where: {x: [-3.8, -0.92], got/wanted: [0.54, 2.45]}, max_error: 0.012}
      - {dtypes: [float16], max_ulp: 63}
      - {dtypes: [float16], where: {x: [-3.7, -1.1], got/wanted: [0.511, 2.61]}, max_error: 0.0018}
      - {dtypes: [float16], where: {x: [-4.14, -3.49], got: 0, wanted: [-0.00059, -4e-05]}, max_error: 0.0018}
  - &exp2
    op: exp2
    checks: *forward
    dtypes: [float16]
    max_ulp: 14
    version: *version
    reason: "Defect: x * log(2) is rounded to 16 bits, so even whole powers of two are wrong."
  - <<: *exp2
    dtypes: [bfloat16]
    max_ulp: 128
    ways:
      - {where: {x: [[-440, -0.22], [0.14, 310]]}, max_ulp: 17}
      - {where: {x: [[-160, -4.2], [4.1, 160]], got/wanted: [0.508, 1.97]}}
  - op: floor_divide
    checks: *forward
    dtypes: *halves
    where: {abs(wanted): [32, inf]}
    max_ulp: 3
    version: *version
    reason: "Defect: intermediates are rounded to 16 bits, so a quotient that the dtype holds is off by one."
  - op: silu
    checks: *forward
    dtypes: [float16]
    where: {x: [-21, -9.7], got: [-0.001, 0]}
    version: *version
    reason: "Defect: sigmoid(x) underflows float16 before x scales it."
    ways:
      - {where: {x: [-12.6, -10.7], got: 0, wanted: [-0.00023, -4.6e-05]}, max_error: 0.00068}
      - {where: {x: [-11.5, -8.81]}, max_ulp: 6.3}
  - op: sinc
    checks: *forward
    dtypes: *halves
    where: {abs(x): [0.03, inf], got: [-0.22, 1]}
    version: *version
    ways:
      - {dtypes: [bfloat16], where: {abs(x): [0.0011, 320000], got: [[-0.064, -9.17e-10], [9.66e-10, 0.072]]}, max_error: 0.015}
      - {dtypes: [bfloat16], where: {abs(x): [0.0098, 2.6e06]}, max_budgets: 16}
      - {dtypes: [float16], where: {abs(x): [0.0013, 22000], got: [[-0.036, -2.14e-15], [2.05e-15, 0.056]]}, max_error: 0.0031}
      - {dtypes: [float16], where: {abs(x): [0.82, 1200], got/wanted: [0.355, 2.83]}, max_error: 0.003}
      - {dtypes: [float16], where: {abs(x): [0.0039, 29000]}, max_ulp: 80}
    reason: "Defect: pi * x is rounded to 16 bits, which moves the zeros and leaves no right digit for a large x."

  # Values.
  - op: digamma
    checks: [values]
    dtypes: floats
    where: {abs(x): [0, 1.1754943e-38], got: nan}
    version: *version
    reason: "Convention: NaN at zero as at the other poles, where SciPy gives an infinity."
  - &erfinv
    op: erfinv
    checks: *forward
    dtypes: [float32]
    where: {abs(x): [0.999, 1]}
    max_ulp: 100
    version: *version
    reason: "Defect: 1 - x * x is rounded before its logarithm, which loses digits in the tails."
  - {<<: *erfinv, dtypes: [float64], where: {abs(x): [0.99, 1]}, max_ulp: 1e6}
  - &log1p
    op: log1p
    checks: *forward
    dtypes: [float64]
    where: {x: [-0.4143, -0.34]}
    max_ulp: 135
    version: *version
    reason: "Defect: log1p's rational approximation is used down to 1 - sqrt(2), where it has lost seven bits."
  - {<<: *log1p, op: atanh, where: {abs(x): [0.34, 0.4143]}}
  - <<: *log1p
    op: erfinv
    where: {abs(x): [0.6, 0.6437]}
    ways:
      - {where: {abs(x): [0.631, 0.653]}, max_ulp: 44}
  - {<<: *log1p, op: xlog1py, where: {x2: [-0.4143, -0.34]}, max_ulp: 270}
  - &zero_quotient
    op: floor_divide
    checks: *forward
    dtypes: floats
    where: {x1: [-inf, 0], got: 0, wanted: 0}
    version: *version
    reason: "Convention: a zero quotient takes the sign of x2, where the array API standard has that of x1 / x2."
  - {<<: *zero_quotient, dtypes: [float32, bfloat16], where: {x1: [-1.1754943e-38, 0], got: 0}}
  - {<<: *zero_quotient, dtypes: [float64], where: {x1: [-2.225073858507196e-308, 0], got: 0}}
  - <<: *zero_quotient
    dtypes: [bfloat16]
    where: {abs(x2): [8.5e37, 3.41e38], got: [-1, 0]}
    reason: "Defect: multiplies by the reciprocal of a broadcast divisor, which is flushed if the divisor is huge."
    ways:
      - {where: {abs(x1): [[0, 0], [1.3e-135, 3.4e111]], got: 0, abs(wanted): [[0, 0], [0.25, 4]]}}
  - <<: *remainder
    checks: *forward
    dtypes: floats
    where: {got: 0, wanted: 0}
    reason: "Convention: a zero keeps the sign of x1, where the array API standard gives it that of x2."
    ways: []
  - &bessel
    op: [i0, i1]
    checks: [values]
    dtypes: [float32, bfloat16]
    where: {abs(x): [88.7, 92], abs(got): inf}
    version: *version
    reason: "Defect: overflows when exp(abs(x)) does, though the result is far smaller."
  - {<<: *bessel, dtypes: [float64], where: {abs(x): [709.7, 714], abs(got): inf}}
  - {<<: *bessel, checks: *forward, dtypes: [float16], where: {abs(x): [11.08, 13.4], abs(got): inf}}
  - &lgamma
    op: lgamma
    checks: *forward
    dtypes: [float32, float64]
    where: {x: [-5, 7]}
    max_ulp: 512
    version: *version
    reason: "Defect: the Lanczos sum has an absolute error near 15 epsilons, so lgamma(1) is not 0 in float32."
    ways:
      - {dtypes: [float32], where: {x: [[-6, -0.41], [0.16, 13]]}, max_budgets: 3.9}
      - {dtypes: [float64], where: {x: [[-14, -0.33], [0.55, 14]]}, max_budgets: 3.6}
  - <<: *lgamma
    where: {x: [-5, 3], abs(wanted): [0, 0.125], abs(got): [0, 0.126]}
    max_ulp: null
    ways:
      - {dtypes: [float32], where: {x: [[-5, -2.1], [0.19, 2.5]]}, max_budgets: 4.1}
      - {dtypes: [float64], where: {x: [[-11, -0.17], [0.17, 2.7]]}, max_budgets: 3.4}
  - &polygamma
    op: polygamma
    checks: [values]
    dtypes: floats
    where: {x: inf, got: nan}
    version: *version
    reason: "Defect: NaN at inf, where the limit is 0."
  - &polygamma_flush
    <<: *polygamma
    dtypes: [float32, bfloat16]
    where: {x: [1e9, inf], got: 0}
    reason: "Defect: x ** -(n + 1) underflows before x scales it, so a normal result becomes 0."
  - {<<: *polygamma_flush, dtypes: [float64], where: {x: [1e76, inf], got: 0}}
  - &sinc
    op: sinc
    checks: [values]
    dtypes: [float32, bfloat16]
    where: {abs(x): [1.07e38, 3.41e38], got: nan}
    version: *version
    reason: "Defect: NaN where pi * x overflows."
  - {<<: *sinc, dtypes: [float64], where: {abs(x): [5.7e307, 1.7976931348623157e308], got: nan}}
  - {<<: *sinc, dtypes: [float16], where: {abs(x): [20800, 65504], got: nan}}
  - &skips_nan
    op: min
    checks: [values]
    dtypes: floats
    cases: ["*[0-9][0-9][0-9]*"]  # a dimension of three digits or more
    where: {wanted: nan}
    version: *version
    reason: "Defect: a reduction of an array with 4096 elements or more skips NaN."
    ways:
      - {dtypes: [bfloat16, float16], where: {abs(x): [[inf, inf], nan], abs(got): [0.000693, 68]}}
      - {dtypes: [float32, float64], where: {abs(x): [[inf, inf], nan], abs(got): [0.000595, 68]}}
  - <<: *skips_nan
    op: max
    dtypes: [float32, float64]
    ways:
      - {where: {abs(x): [[inf, inf], nan], abs(got): [0.000634, 72]}}
  - op: [searchsorted, topk]
    checks: *forward
    kind: dtype
    message: has dtype int32
    version: *version
    reason: "Convention: these indices are int32, even with 64-bit types enabled."
  - op: [attention, grouped_attention, masked_attention]
    checks: [values, shapes, memory, gradient]
    dtypes: [float64]
    where: {abs(got): [0, 1.7976931348623157e308]}
    version: *version
    reason: "Defect: the softmax is computed in float32, whatever the dtype."
    ways:
      - {op: attention, max_budgets: 6.2e07}
      - {op: grouped_attention, max_budgets: 7.6e07}
      - {op: grouped_attention, where: {abs(q): [16, inf], got: 0, wanted: [[-1.7976931348623157e308, -2.4e-289], [3.3e-288, 1.7976931348623157e308]]}, max_budgets: 3.1e12}
      - {op: grouped_attention, where: {q: [16, inf], got: 0}, max_budgets: 3.4e12}
      - {op: masked_attention, max_budgets: 6.1e07}
      - {op: masked_attention, where: {abs(q): [16, inf], got: 0, abs(wanted): [7.2e-122, 5.7e23]}, max_budgets: 8.1e12}
  - &squares
    op: [std, vector_norm]
    checks: *forward
    dtypes: [float16]
    where: {wanted: [255.8, 65504], got: inf}
    version: *version
    reason: "Defect: the square of the result is held in float16, and overflows before its root is taken."
  - <<: *squares
    op: cross
    where: {abs(x1): [255, inf], got: [[-inf, -inf], [inf, inf], nan]}
    reason: "Convention: each product is held in float16, and may overflow though their difference does not."
  - &cumulative_prod
    op: cumulative_prod
    checks: *forward
    dtypes: [int8, int16, int32, uint8, uint16, uint32]
    kind: dtype
    message: int64
    version: *version
    reason: "Defect: narrow integers are not widened, as they are in cumulative_sum and the array API standard."
  - &wraps
    <<: *cumulative_prod
    kind: value
    message: ""
    dtypes: [int8, uint8]
    where: {abs(wanted): [128, inf]}
    ways:
      - {dtypes: [int8], where: {got: [[-720, -8e-06], [9.47e-07, 720]]}}
      - {dtypes: [int8], where: {abs(x): [16, inf], got: 0, wanted: [[-9.5e18, -2.3e-05], [2.3e-07, 9.6e18]]}}
      - {dtypes: [int8], where: {got: 0, wanted: [[-9.5e18, -8.1e-05], [7.4e-07, 9.6e18]]}}
      - {dtypes: [uint8], where: {x: [16, inf], got: [9.47e-07, 1200]}}
      - {dtypes: [uint8], where: {got: [9.47e-07, 1200]}}
      - {dtypes: [uint8], where: {x: [16, inf], got: 0, wanted: [0.00069, 1.9e19]}}
      - {dtypes: [uint8], where: {got: 0, wanted: [8.4e-06, 1.9e19]}}
  - <<: *wraps
    dtypes: [int16, uint16]
    where: {abs(wanted): [32768, inf]}
    ways:
      - {dtypes: [int16], where: {abs(x): [16, inf], abs(got): [256, 140000]}}
      - {dtypes: [int16], where: {abs(got): [256, 140000]}}
      - {dtypes: [int16], where: {abs(x): [16, inf], got: 0, wanted: [[-9.6e18, -1.2e-13], [1.8e-12, 9.6e18]]}}
      - {dtypes: [int16], where: {abs(x): [16, inf], got: [[-4100, -3.8e-06], [1.66e-07, 4100]]}}
      - {dtypes: [int16], where: {got: [[-4100, -8.69e-05], [8.98e-08, 4100]]}}
      - {dtypes: [uint16], where: {got: [256, 280000]}}
      - {dtypes: [uint16], where: {x: [16, inf], got: [3.41e-07, 4100]}}
      - {dtypes: [uint16], where: {got: 0, wanted: [1.2e-09, 1.9e19]}}
  - <<: *wraps
    dtypes: [int32, uint32]
    where: {abs(wanted): [2147483648, inf]}
    ways:
      - {dtypes: [int32], where: {abs(got): [256, 9.2e09]}}
      - {dtypes: [int32], where: {x: [16, inf], got: [[-4100, -2.73e-06], [3.02e-08, 4100]]}}
      - {dtypes: [int32], where: {got: 0, wanted: [[-9.7e18, -5.5e-06], [2.8e-09, 9.7e18]]}}
      - {dtypes: [uint32], where: {x: [16, inf], got: [256, 1.8e10]}}
      - {dtypes: [uint32], where: {x: [16, inf], got: [3.41e-07, 4100]}}
      - {dtypes: [uint32], where: {x: [16, inf], got: 0, wanted: [1.4e-07, 1.9e19]}}
  # Gradients.
  - &i0
    op: i0
    checks: [gradient]
    dtypes: floats
    where: {abs(x): [0, 1.1754943e-38]}
    version: *version
    reason: "Defect: the gradient at 0 is that of exp(abs(x)) from the right, 1, where it should be 0."
    ways:
      - {dtypes: [bfloat16], where: {x: 0, got: [[-160, -2.24e-06], [5.07e-06, 52]]}}
      - {dtypes: [float16], where: {x: 0, got: [[-150, -5.56e-06], [3.51e-06, 230]]}}
      - {dtypes: [float32], where: {x: 0, got: [[-80, -6.73e-06], [4.68e-06, 88]]}, max_budgets: 2.1e06}
      - {dtypes: [float64], where: {x: 0, got: [[-80, -6.73e-06], [4.68e-06, 88]]}, max_budgets: 1.2e15}
  - &i0_overflow
    <<: *i0
    dtypes: [float64]
    where: {abs(x): [707, 714], got: &nonfinite [[-inf, -inf], [inf, inf], nan]}
    reason: "Defect: dy * exp(abs(x)) overflows, though the gradient is far smaller."
    ways: []
  - <<: *i0_overflow
    op: [i0, i1]
    dtypes: [float32]
    where: {abs(x): [86, 92], got: *nonfinite}
    ways: []
  - {<<: *i0_overflow, dtypes: [bfloat16], where: {abs(x): [86, 92], got: *nonfinite}}
  - {<<: *i0_overflow, dtypes: [float16], where: {abs(x): [10, 13], got: *nonfinite}}
  - op: digamma
    checks: [gradient]
    dtypes: floats
    where: {x: [-inf, -4]}
    version: *version
    ways:
      - {dtypes: [bfloat16], where: {x: [-44, -2.9]}, max_budgets: 14}
      - {dtypes: [bfloat16], where: {x: [-39, -6.1], abs(got): [256, 1.2e36]}}
      - {dtypes: [bfloat16], where: {x: [-58, -3.2], got: [[-4100, -1.66e-29], [2.05e-29, 4100]]}}
      - {dtypes: [bfloat16], where: {abs(x): [2.4, 41], abs(got): inf}}
      - {dtypes: [float16], where: {x: [-150, -8.2], got: [[-4100, -1.56e-08], [3.32e-08, 4100]]}}
      - {dtypes: [float16], where: {x: [-270, -3.4]}, max_budgets: 16}
      - {dtypes: [float16], where: {x: [-11.5, -8.59], abs(got): inf, wanted: [[-4700, -1.7], [1.5, 5600]]}}
      - {dtypes: [float16], where: {x: [-11.6, -8.49], got: [[-440000, -256], [256, 480000]]}}
      - {dtypes: [float32], where: {x: [-360000, -8.3], got: [[-4100, -8.2e-16], [4.49e-16, 4100]]}}
      - {dtypes: [float32], where: {x: [-26, -7.8], got: [[-2e41, -256], [256, 8.4e41]]}}
      - {dtypes: [float32], where: {x: [-52000, -7.9]}, max_budgets: 8200}
      - {dtypes: [float32], where: {x: [-25, -8.1], got/wanted: [0.354, 2.83]}, max_budgets: 410000}
      - {dtypes: [float32], where: {x: [-10.4, -9.62], abs(got): inf, wanted: [[-3.6e19, -6.5e-16], [2.7e-20, 1.8e18]]}}
      - {dtypes: [float32], where: {abs(x): [2.5, 41], got: nan}}
      - {dtypes: [float64], where: {x: [-4.2e06, -8.3], got: [[-4100, -8.2e-16], [4.49e-16, 4100]]}}
      - {dtypes: [float64], where: {x: [-52000, -5.1]}, max_budgets: 4.4e12}
      - {dtypes: [float64], where: {x: [-26, -7.8], got: [[-4.8e160, -256], [256, 6e154]]}}
      - {dtypes: [float64], where: {x: [-25, -8.1], got/wanted: [0.354, 2.83]}, max_budgets: 2.3e14}
    reason: "Defect: trigamma has no reflection formula, so it is wrong far below zero."

  # Samplers.
  - &grid
    op: [bernoulli, exponential, uniform]
    checks: [distribution]
    dtypes: *halves
    kind: distribution
    message: wanted about  # a count in a tail, and not the CDF as a whole
    version: *version
    reason: "Convention: uniform draws lie on an even grid of 7 or 10 bits, which is too coarse in the tails."
    ways:
      - {op: bernoulli, dtypes: [bfloat16], cases: [parameters/200000x6/1], where: {gap: [0, 0.028], got: [-1, 2]}}
      - {op: bernoulli, dtypes: [float16], cases: [parameters/200000x6/1], where: {gap: [0, 0.021], got: [-1, 2]}}
      - {op: exponential, dtypes: [bfloat16], cases: [parameters/200000x3/1], where: {gap: [0, 0.031], got: [-490, 970]}}
      - {op: exponential, dtypes: [float16], cases: [parameters/200000x3/1], where: {gap: [0, 0.025], got: [-700, 1400]}}
      - {op: exponential, dtypes: [float16], cases: [main/parameters/1000000], where: {gap: [0, 0.022], got: [-3.5, 7]}}
      - {op: uniform, dtypes: [bfloat16], cases: [parameters/200000x4/1], where: {gap: [0, 0.03], got: [-1100, 2000]}}
      - {op: uniform, dtypes: [float16], cases: [parameters/200000x4/1], where: {gap: [0, 0.026], got: [-1100, 2100]}}
      - {op: uniform, dtypes: [float16], cases: [main/parameters/1000000], where: {gap: [0, 0.022], got: [-1, 2]}}
  - <<: *grid
    dtypes: [bfloat16]
    message: P(draw
    ways:
      - {op: bernoulli, cases: [main/parameters/1000000], where: {gap: [0, 0.024], got: [-1, 2]}}
      - {op: exponential, cases: [main/parameters/1000000], where: {gap: [0, 0.028], got: [-2.5, 4.9]}}
      - {op: uniform, cases: [main/parameters/1000000], where: {gap: [0, 0.028], got: [-1, 2]}}
  - <<: *grid
    op: categorical
    dtypes: [bfloat16]
    ways:
      - {cases: [parameters/200000x6/1], where: {gap: [0, 0.022], got: [-3, 9]}}
  - <<: *grid
    op: categorical
    dtypes: [bfloat16]
    message: ""
    cases: [parameters/55555x36/2]
    where: {gap: [0, 0.074], got: [0, 35]}
    ways: []
  - <<: *grid
    op: uniform
    kind: checker
    message: equal 'high'
    reason: "Defect: low + u * (high - low) rounds up to `high`."
    ways: []
  - &normal
    <<: *grid
    op: [normal, gamma]
    reason: "Defect: normal draws come from a 16-bit uniform, and end at 2.9 sigma in bfloat16 and 3.5 in float16."
    ways:
      - {op: gamma, dtypes: [bfloat16], cases: [parameters/200000x4/1], where: {gap: [0, 0.031], got: [-7.4, 15]}}
      - {op: gamma, dtypes: [bfloat16], cases: [parameters/200000x4/2], where: {gap: [0, 0.026], got: [-5.7, 12]}}
      - {op: gamma, dtypes: [float16], cases: [parameters/200000x4/2], where: {gap: [0, 0.027], got: [-22, 87]}}
      - {op: gamma, dtypes: [float16], cases: [main/parameters/1000000], where: {gap: [0, 0.022], got: [-11, 23]}}
      - {op: normal, dtypes: [bfloat16], cases: [parameters/200000x4/1], where: {gap: [0, 0.029], got: [-8400, 8000]}}
      - {op: normal, dtypes: [float16], cases: [parameters/200000x4/1], where: {gap: [0, 0.026], got: [-11000, 9900]}}
      - {op: normal, dtypes: [float16], cases: [main/parameters/1000000], where: {gap: [0, 0.022], got: [-11, 9.9]}}
  - <<: *normal
    op: [beta, dirichlet]
    dtypes: [bfloat16]
    ways:
      - {op: beta, cases: [parameters/200000x4/1], where: {gap: [0, 0.027], got: [-1, 2]}}
      - {op: beta, cases: [main/parameters/1000000], where: {gap: [0, 0.024], got: [-0.91, 1.9]}}
      - {op: dirichlet, cases: [parameters/200000x5/3], where: {gap: [0, 0.03], got: [-7e-05, 0.00014]}}
      - {op: dirichlet, cases: [parameters/200000x2/2], where: {gap: [0, 0.026], got: [-1, 2]}}
      - {op: dirichlet, cases: [main/parameters/1000000x3], where: {gap: [0, 0.021], got: [-0.91, 1.9]}}
  - <<: *normal
    op: [normal, gamma, beta, dirichlet]
    dtypes: [bfloat16]
    message: P(draw
    ways:
      - {op: beta, cases: [parameters/200000x4/1], where: {gap: [0.069, 0.112], got: [0.51, 0.98]}}
      - {op: beta, cases: [main/parameters/1000000], where: {gap: [0, 0.024], got: [-0.91, 1.9]}}
      - {op: dirichlet, cases: [parameters/200000x5/3], where: {gap: [[0, 0.044], [0.057, 0.101], [0.152, 0.192], [0.592, 0.632]], got: [-0.63, 1.3]}}
      - {op: dirichlet, cases: [main/parameters/1000000x3], where: {gap: [0, 0.025], got: [-0.84, 1.7]}}
      - {op: gamma, cases: [parameters/200000x4/2], where: {gap: [[0, 0.047], [0.138, 0.181]], got: [-11000, 21000]}}
      - {op: gamma, cases: [main/parameters/1000000], where: {gap: [0, 0.03], got: [-8.3, 17]}}
      - {op: gamma, cases: [parameters/200000x4/1], where: {gap: [0, 0.032], got: [-5.6, 12]}}
      - {op: normal, cases: [main/parameters/1000000], where: {gap: [0, 0.026], got: [-8.3, 8]}}
  - <<: *grid
    op: [dirichlet, gamma]
    dtypes: [float16]
    where: {alpha: [100, inf]}
    message: ""
    reason: "Defect: for a large alpha, steps rounded to float16 are coarser than the spread of the draws."
    ways:
      - {op: dirichlet, cases: [parameters/200000x5/3], where: {gap: [[0, 0.038], [0.166, 0.208], [0.263, 0.305]], got: [-0.63, 1.3]}}
      - {op: gamma, cases: [parameters/200000x4/2], where: {gap: [0, 0.054], got: [-11000, 21000]}}
  - op: randint
    checks: [distribution]
    dtypes: [int32]
    kind: distribution
    where: {high: [1e8, inf]}
    version: *version
    reason: "Defect: a wide range has the bias of a 32-bit modulo, up to half as many draws again."
    ways:
      - {cases: [parameters/200000x4/1], where: {gap: [0.062, 0.105], got: [-1.7e09, 3.3e09]}}
  - op: [attention, masked_attention]
    checks: [shapes, gradient]
    kind: raised
    cases: [zero-size]
    message: ZeroDivisionError
    version: *version
    reason: "Defect: zero heads raise ZeroDivisionError."
  - op: attention
    checks: [errors]
    kind: accepted
    cases: [incompatible]
    version: *version
    reason: "Convention: query heads may be a multiple of key heads, as in grouped attention."
  - &flat_row
    op: logsumexp
    checks: [values]
    dtypes: [float16]
    cases: [small]
    where: {got: inf, wanted: [11, 12]}
    version: *version
    reason: "Defect: the sum of exponentials is stored in float16, and overflows on a flat row past 65,504."
  - {<<: *flat_row, op: log_softmax, where: {got: -inf, wanted: [-12, -11]}}
