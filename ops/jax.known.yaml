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
  - {<<: *libm, dtypes: [float64], where: {abs(x1): &subnormal64 [5e-324, 2.225073858507201e-308]}}
  - {<<: *libm, op: log, dtypes: [float32], where: {x: *subnormal32}}
  - {<<: *libm, op: xlogy, backend: jax, dtypes: [float32], where: {x2: *subnormal32}}
  - &nextafter
    op: nextafter
    checks: [values]
    dtypes: [float32, bfloat16]
    where: {abs(x1): [0, 1.1754943e-38], abs(x2): *subnormal32}
    version: *version
    reason: "Convention: subnormals compare as equal to zero, so x2 is returned."
  - {<<: *nextafter, dtypes: [float64], where: {abs(x1): [0, 2.225073858507201e-308], abs(x2): *subnormal64}}
  - &remainder
    op: remainder
    checks: [values]
    dtypes: [float32, bfloat16]
    where: {abs(got): *subnormal32}
    version: *version
    reason: "Convention: a subnormal remainder compares as zero, so its sign is not corrected."
  - {<<: *remainder, dtypes: [float64], where: {abs(got): *subnormal64}}
  - &floor_divide
    op: floor_divide
    checks: [values]
    dtypes: [float32, bfloat16]
    where: {abs(x1): [0, 2e-31], abs(x2): [0, 2e-31]}
    version: *version
    reason: "Convention: a subnormal remainder is flushed, which moves the quotient by one."
  - {<<: *floor_divide, dtypes: [float64], where: {abs(x1): [0, 2e-292], abs(x2): [0, 2e-292]}}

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
  - {<<: *near_zero, op: logit, where: {abs(wanted): [0, 0.125], abs(got): [0, 0.13]}}
  - {<<: *near_zero, op: gelu_tanh, where: {x: [-4.7, -1], got: [-0.17, 0]}}
  - &exp2
    op: exp2
    checks: *forward
    dtypes: [float16]
    max_ulp: 14
    version: *version
    reason: "Defect: x * log(2) is rounded to 16 bits, so even whole powers of two are wrong."
  - {<<: *exp2, dtypes: [bfloat16], max_ulp: 128}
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
  - op: sinc
    checks: *forward
    dtypes: *halves
    where: {abs(x): [0.03, inf], got: [-0.22, 1]}
    version: *version
    reason: "Defect: pi * x is rounded to 16 bits, which moves the zeros and leaves no right digit for a large x."

  # Values.
  - &digamma
    op: digamma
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
  - {<<: *log1p, op: erfinv, where: {abs(x): [0.6, 0.6437]}}
  - {<<: *log1p, op: xlog1py, where: {x2: [-0.4143, -0.34]}, max_ulp: 270}
  - &zero_quotient
    op: floor_divide
    checks: *forward
    dtypes: floats
    where: {x1: [-inf, 0], got: 0, wanted: 0}
    version: *version
    reason: "Convention: a zero quotient takes the sign of x2, where the array API standard has that of x1 / x2."
  - {<<: *zero_quotient, dtypes: [float32, bfloat16], where: {x1: [-1.1754943e-38, 0], got: 0}}
  - {<<: *zero_quotient, dtypes: [float64], where: {x1: [-2.225073858507201e-308, 0], got: 0}}
  - <<: *zero_quotient
    dtypes: [bfloat16]
    where: {abs(x2): [8.5e37, 3.41e38], got: [-1, 0]}
    reason: "Defect: multiplies by the reciprocal of a broadcast divisor, which is flushed if the divisor is huge."
  - <<: *remainder
    checks: *forward
    dtypes: floats
    where: {got: 0, wanted: 0}
    reason: "Convention: a zero keeps the sign of x1, where the array API standard gives it that of x2."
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
  - {<<: *lgamma, where: {x: [-5, 3], abs(wanted): [0, 0.125], abs(got): [0, 0.126]}, max_ulp: null}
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
  - {<<: *skips_nan, op: max, dtypes: [float32, float64]}
  - op: [searchsorted, topk]
    checks: *forward
    kind: dtype
    message: has dtype int32
    version: *version
    reason: "Convention: these indices are int32, even with 64-bit types enabled."
  - &sort
    op: sort
    checks: [values]
    dtypes: [float32, bfloat16]
    where: {abs(got): [0, 1.1754943e-38], abs(wanted): [0, 1.1754943e-38]}
    version: *version
    reason: "Convention: subnormals compare as equal to zero."
  - <<: *sort
    dtypes: [float64]
    where: {abs(got): [0, 2.225073858507201e-308], abs(wanted): [0, 2.225073858507201e-308]}
  - &argsort {<<: *sort, op: argsort, kind: checker, where: {abs(x): *subnormal32}}
  - {<<: *argsort, dtypes: [float64], where: {abs(x): *subnormal64}}
  - {<<: *argsort, op: nonzero, kind: shape}
  - {<<: *argsort, op: nonzero, kind: shape, dtypes: [float64], where: {abs(x): *subnormal64}}
  - op: [attention, grouped_attention, masked_attention]
    checks: [values, shapes, memory, gradient]
    dtypes: [float64]
    where: {abs(got): [0, 1.7976931348623157e308]}
    version: *version
    reason: "Defect: the softmax is computed in float32, whatever the dtype."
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
  - &wraps {<<: *cumulative_prod, kind: value, message: "", dtypes: [int8, uint8], where: {abs(wanted): [128, inf]}}
  - {<<: *wraps, dtypes: [int16, uint16], where: {abs(wanted): [32768, inf]}}
  - {<<: *wraps, dtypes: [int32, uint32], where: {abs(wanted): [2147483648, inf]}}

  # Gradients.
  - &i0
    op: i0
    checks: [gradient]
    dtypes: floats
    where: {abs(x): [0, 1.1754943e-38]}
    version: *version
    reason: "Defect: the gradient at 0 is that of exp(abs(x)) from the right, 1, where it should be 0."
  - &i0_overflow
    <<: *i0
    dtypes: [float64]
    where: {abs(x): [707, 714], got: &nonfinite [[-inf, -inf], [inf, inf], nan]}
    reason: "Defect: dy * exp(abs(x)) overflows, though the gradient is far smaller."
  - {<<: *i0_overflow, op: [i0, i1], dtypes: [float32], where: {abs(x): [86, 92], got: *nonfinite}}
  - op: digamma
    checks: [gradient]
    dtypes: floats
    where: {x: [-inf, -4]}
    version: *version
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
  - {<<: *grid, dtypes: [bfloat16], message: P(draw}
  - {<<: *grid, op: categorical, dtypes: [bfloat16]}
  - <<: *grid
    op: uniform
    kind: checker
    message: equal 'high'
    reason: "Defect: low + u * (high - low) rounds up to `high`."
  - &normal
    <<: *grid
    op: [normal, gamma]
    reason: "Defect: normal draws come from a 16-bit uniform, and end at 2.9 sigma in bfloat16 and 3.5 in float16."
  - {<<: *normal, op: [beta, dirichlet], dtypes: [bfloat16]}
  - {<<: *normal, op: [normal, gamma, beta, dirichlet], dtypes: [bfloat16], message: P(draw}
  - &large_alpha
    <<: *grid
    op: [dirichlet, gamma]
    dtypes: [float16]
    where: {alpha: [100, inf]}
    message: ""
    reason: "Defect: for a large alpha, steps rounded to float16 are coarser than the spread of the draws."
  - op: randint
    checks: [distribution]
    dtypes: [int32]
    kind: distribution
    where: {high: [1e8, inf]}
    version: *version
    reason: "Defect: a wide range has the bias of a 32-bit modulo, up to half as many draws again."
  - op: attention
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
