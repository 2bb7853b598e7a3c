# Each reason starts with "Defect" or "Convention". docs/findings.md has minimal inputs for the defects.
format: 1
failures:
  - op: [argmax, argmin]
    checks: [values]
    where: {x: nan}
    dtypes: floats
    version: "3.3.1"
    reason: "Convention: NaN is passed over unless it comes first, where NumPy returns its index."
  - op: astype
    checks: [values]
    where: {abs(x): [1e-27, 7e-24], abs(got): [5e-8, 1.3e-4]}
    dtypes: [bfloat16, float32, float64]
    version: "3.3.1"
    reason: "Defect: the cast to float16 turns numbers near 1e-24 into numbers near 1e-4."
  - op: astype
    checks: [values]
    dtypes: [float8_e5m2, float16, bfloat16, float32, float64]
    where: {x: nan, abs(got): 448}
    version: "3.3.1"
    reason: "Defect: the cast to float8_e4m3fn turns NaN into 448."
  - op: [attention, grouped_attention, masked_attention]
    checks: [values, gradient]
    where: {abs(got): [0, 1e-8], abs(wanted): [0, 1e-8]}
    version: "3.3.1"
    reason: "Defect: softmax clamps at 64 below the maximum, so a masked key keeps a weight of 1.6e-28."
  - op: attention
    checks: [values]
    cases: [negative, offset]
    where: {causal: 1}
    version: "3.3.1"
    reason: "Defect: the causal mask adds -1e4 in place of -inf, so a large score sees later keys."
  - op: avg_pool2d
    checks: [gradient]
    dtypes: [float64]
    max_ulp: 1e13
    version: "3.3.1"
    reason: "Defect: the backward pass rounds 1 / window size to float32."
  - op: [batch_norm, layer_norm]
    checks: [values, shapes, memory, gradient]
    dtypes: [float64]
    max_ulp: 1e13
    version: "3.3.1"
    reason: "Convention: attributes and constants are rounded to float32, whatever the dtype."
  - op: [beta, dirichlet]
    checks: [shapes]
    kind: raised
    message: must be at least one dimensional
    version: "3.3.1"
    reason: "Defect: an empty batch is refused."
  - op: beta
    checks: [shapes, memory]
    kind: shape
    message: "1,)"
    dtypes: [float32, float64]
    version: "3.3.1"
    reason: "Defect: a last axis of length 1 is dropped from the sample."
  - op: beta
    checks: [distribution]
    kind: distribution
    where: {a: [0, 0.0021]}
    message: "P(draw <= "
    version: "3.3.1"
    reason: "Defect: for small parameters both gamma draws underflow, and the draw is 0.5."
  - op: beta
    checks: [memory]
    dtypes: [float32, float64]
    kind: shape
    message: ", 1)"
    version: "3.3.1"
    reason: "Defect: a last axis of length 1 is dropped from the sample."
  - op: binary_cross_entropy_with_logits
    checks: [gradient]
    cases: [ties]
    where: {x: 0}
    version: "3.3.1"
    reason: "Defect: the gradient at a logit of exactly 0 has the wrong sign."
  - op: [bitwise_and, bitwise_or, bitwise_xor]
    checks: [shapes]
    kind: raised
    cases: [promotion]
    message: The type of data we are trying to retrieve
    dtypes: [int16, int32, int64]
    version: "3.3.1"
    reason: "Convention: integer dtypes are not promoted to one another."
  - op: clip
    checks: [values]
    dtypes: floats
    where: {abs(x): inf}
    version: "3.3.1"
    reason: "Defect: a missing bound is the largest finite number, so infinities are clipped."
  - op: clip
    checks: [values]
    dtypes: [int32]
    where: {x: [2147483520, inf]}
    version: "3.3.1"
    reason: "Defect: a missing upper bound is 2**31 - 129."
  - op: clip
    checks: [values]
    dtypes: [int64]
    where: {x: [9.2233714e18, inf]}
    version: "3.3.1"
    reason: "Defect: a missing upper bound is 2**63 - 2**39 - 1."
  - op: cross_entropy
    checks: [values, shapes, memory, gradient]
    where: {target: -100}
    dtypes: [float32, float64]
    version: "3.3.1"
    reason: "Defect: with a negative ignore_index, as by default, the mean counts the ignored targets."
  - op: cross_entropy
    checks: [values, shapes, gradient]
    where: {ignore_index: 1, label_smoothing: [0.001, 1]}
    dtypes: [float32, float64]
    version: "3.3.1"
    reason: "Defect: label smoothing ignores the wrong rows when ignore_index is a class."
  - op: cross_entropy
    checks: [values, shapes, gradient]
    kind: raised
    message: Illegal index value
    where: {target: -100, label_smoothing: [0.001, 1]}
    version: "3.3.1"
    reason: "Defect: label smoothing raises on an ignored target."
  - op: cross_entropy
    checks: [shapes]
    kind: shape
    message: ", 1), wanted"
    where: {label_smoothing: [0.001, 1]}
    dtypes: [float32, float64]
    version: "3.3.1"
    reason: "Defect: with label smoothing, the unreduced loss keeps an axis of length 1."
  - op: cross_entropy
    checks: [values, gradient]
    where: {abs(x): [32, inf]}
    dtypes: [float32, float64]
    version: "3.3.1"
    reason: "Defect: softmax clamps at 64 below the maximum, so no loss exceeds about 64."
  - op: cross_entropy
    checks: [shapes, gradient]
    dtypes: [float64]
    where: {label_smoothing: [0.001, 1]}
    max_ulp: 1e12
    version: "3.3.1"
    reason: "Convention: attributes and constants are rounded to float32, whatever the dtype."
  - op: [cumulative_prod, prod, trace]
    checks: [values, shapes, memory]
    dtypes: [int32]
    kind: dtype
    message: has dtype int32
    version: "3.3.1"
    reason: "Convention: integers accumulate in their own dtype, where the array API standard has 64 bits."
  - op: [cumulative_prod, prod]
    checks: [values, shapes, memory]
    dtypes: [int32]
    where: {wanted: [[-inf, -2147483649], [2147483648, inf]]}
    version: "3.3.1"
    reason: "Convention: integers accumulate in their own dtype, where the array API standard has 64 bits."
  - op: cumulative_sum
    checks: [values, shapes, memory]
    dtypes: [uint8]
    kind: dtype
    message: has dtype int64
    version: "3.3.1"
    reason: "Convention: unsigned integers accumulate in int64, where the array API standard has uint64."
  - op: diff
    checks: [errors]
    kind: accepted
    cases: [bad-axis]
    dtypes: [bfloat16, float32, float64, int16, int32, int64]
    version: "3.3.1"
    reason: "Defect: an axis below -ndim wraps round twice."
  - op: digamma
    checks: [gradient]
    where: {x: [-inf, -7]}
    dtypes: [float32]
    version: "3.3.1"
    reason: "Defect: the Hurwitz zeta series stops early for a negative x."
  - op: dirichlet
    checks: [distribution]
    kind: distribution
    where: {alpha: [0, 0.002]}
    version: "3.3.1"
    reason: "Defect: for a small alpha every gamma draw underflows, and the components come out equal."
  - op: dropout
    checks: [shapes]
    dtypes: [float64]
    kind: distribution
    message: is 1.6666667108182565 for all
    version: "3.3.1"
    reason: "Convention: attributes and constants are rounded to float32, whatever the dtype."
  - op: dropout
    checks: [distribution]
    dtypes: [float64]
    kind: distribution
    where: {p: [[0.1, 0.1], [0.9, 0.9]]}
    version: "3.3.1"
    reason: "Convention: attributes and constants are rounded to float32, whatever the dtype."
  - op: [elu, selu]
    checks: [values, shapes, memory]
    where: {x: [-0.25, 0]}
    version: "3.3.1"
    reason: "Defect: exp(x) - 1 in place of expm1 loses the digits of a small result."
  - op: elu
    checks: [values, shapes, gradient]
    dtypes: [float64]
    where: {alpha: 0.3, x: [-inf, 0]}
    max_ulp: 5e8
    version: "3.3.1"
    reason: "Convention: attributes and constants are rounded to float32, whatever the dtype."
  - op: [equal, not_equal]
    checks: [values]
    dtypes: [bfloat16, float32]
    where: {abs(x1): [0, 1e-7], abs(x2): [0, 1e-7]}
    version: "3.3.1"
    reason: "Defect: floats closer than 1e-15 compare equal."
  - op: [equal, not_equal]
    checks: [values]
    dtypes: [float64]
    where: {abs(x1): [0, 8], abs(x2): [0, 8]}
    cases: [special, exponents, related, moderate, scalar]
    version: "3.3.1"
    reason: "Defect: floats closer than 1e-15 compare equal."
  - op: erfinv
    checks: [values]
    where: {wanted: nan, abs(got): inf}
    version: "3.3.1"
    reason: "Defect: outside [-1, 1] the result is infinite, not NaN."
  - op: erfinv
    checks: [values, shapes, memory]
    where: {x: [[-0.04, 0.04], [0.97, 1]]}
    dtypes: [float32]
    version: "3.3.1"
    reason: "Defect: ndtri((x + 1) / 2) rounds x + 1, which loses digits near 0 and near 1."
  - op: erfinv
    checks: [values]
    dtypes: [float64]
    where: {x: [[-0.04, 0.04], [0.97, 1]]}
    version: "3.3.1"
    reason: "Defect: ndtri((x + 1) / 2) rounds x + 1, which loses digits near 0 and near 1."
  - op: exp
    checks: [values]
    where: {x: [-inf, -88.7], got: [2.9e-39, 3e-39]}
    dtypes: [float32]
    version: "3.3.1"
    reason: "Defect: the vector code clamps its input, so no result is below 2.9e-39."
  - op: exp
    checks: [values]
    dtypes: [float64]
    where: {x: [-inf, -709], got: [5.5e-309, 5.6e-309]}
    version: "3.3.1"
    reason: "Defect: the vector code clamps its input, so no result is below 5.6e-309."
  - op: exp
    checks: [values, shapes, memory]
    dtypes: integers
    where: {x: [-inf, -88.7], got: [2.9e-39, 3e-39]}
    version: "3.3.1"
    reason: "Defect: the vector code clamps its input, so no result is below 2.9e-39."
  - op: exp
    checks: [values]
    dtypes: [float16]
    where: {x: [-62, -53]}
    version: "3.3.1"
    reason: "Defect: the cast to float16 turns numbers near 1e-24 into numbers near 1e-4."
  - op: [floor_divide, remainder]
    checks: [values]
    dtypes: [int32, int64]
    kind: crash
    message: SIGFPE
    where: {x1: [-inf, -2147483648], x2: -1}
    version: "3.3.1"
    reason: "Defect: the lowest integer over -1 kills the process with SIGFPE."
  - op: gelu
    checks: [values]
    dtypes: [float32]
    where: {x: [1.7e38, inf], got: inf}
    version: "3.3.1"
    reason: "Defect: overflows above half the largest float."
  - op: gelu
    checks: [values]
    dtypes: [float64]
    where: {x: [8.9e307, inf], got: inf}
    version: "3.3.1"
    reason: "Defect: overflows above half the largest float."
  - op: group_norm
    checks: [values, gradient]
    cases: [negative, offset]
    version: "3.3.1"
    reason: "Defect: the variance is E[x**2] - E[x]**2, which cancels when the mean is large beside the spread."
  - op: group_norm
    checks: [gradient]
    dtypes: [float32, float64]
    where: {abs(weight): [0, 0.05]}
    version: "3.3.1"
    reason: "Defect: the backward pass recovers x from (y - bias) / weight, which fails for a small weight."
  - op: grouped_attention
    checks: [values, gradient]
    cases: [negative, offset]
    where: {causal: 1}
    version: "3.3.1"
    reason: "Defect: the causal mask adds -1e4 in place of -inf, so a large score sees later keys."
  - op: hardsigmoid
    checks: [values, shapes, memory, gradient]
    dtypes: [float64]
    where: {abs(x): [0, 3]}
    max_ulp: 1e16
    version: "3.3.1"
    reason: "Convention: the documented slope is 0.1666667, not 1 / 6."
  - op: hardswish
    checks: [values]
    where: {x: [5.6e37, inf], got: inf}
    version: "3.3.1"
    reason: "Defect: x * 6 overflows before the division by 6."
  - op: hypot
    checks: [values]
    dtypes: [float32]
    where: {wanted: [[0, 1e-18], [1.8e19, inf]]}
    version: "3.3.1"
    reason: "Defect: sqrt(x1**2 + x2**2) overflows and underflows in the squares."
  - op: hypot
    checks: [values]
    dtypes: [float64]
    where: {wanted: [[0, 1e-153], [1.3e154, inf]]}
    version: "3.3.1"
    reason: "Defect: sqrt(x1**2 + x2**2) overflows and underflows in the squares."
  - op: hypot
    checks: [shapes]
    cases: [promotion]
    max_ulp: 1e9
    dtypes: [float64]
    version: "3.3.1"
    reason: "Defect: each operand is squared in its own dtype, before promotion."
  - op: [i0, i1]
    checks: [values, gradient]
    dtypes: [float32]
    where: {abs(x): [88.7, 92]}
    version: "3.3.1"
    reason: "Defect: overflows when exp(x) does, though the result is smaller."
  - op: [i0, i1]
    checks: [values]
    dtypes: [float64]
    where: {abs(x): [709.7, 714]}
    version: "3.3.1"
    reason: "Defect: overflows when exp(x) does, though the result is smaller."
  - op: log_sigmoid
    checks: [values, shapes, memory]
    where: {x: [1, inf]}
    version: "3.3.1"
    reason: "Defect: log(1 + exp(-x)) in place of log1p loses the digits of a small result."
  - op: log_sigmoid
    checks: [values]
    where: {x: -inf, got: nan}
    version: "3.3.1"
    reason: "Defect: NaN at -inf."
  - op: log_softmax
    checks: [values, shapes]
    where: {wanted: [-inf, -64], got: [-80, -64]}
    version: "3.3.1"
    reason: "Defect: inputs are clamped at 64 below the maximum."
  - op: logaddexp
    checks: [values]
    where: {abs(x1): inf, abs(x2): inf, got: nan}
    version: "3.3.1"
    reason: "Defect: two infinities of one sign give NaN."
  - op: logaddexp
    checks: [values]
    where: {abs(wanted): [0, 1e-31], abs(got): [0, 1e-31]}
    version: "3.3.1"
    reason: "Defect: the vector code of exp never goes below the subnormals, which shows in a result near 0."
  - op: logit
    checks: [values]
    dtypes: [float32]
    where: {x: [1e-45, 1.18e-38]}
    version: "3.3.1"
    reason: "Defect: the vector code takes a subnormal for the smallest normal number."
  - op: logit
    checks: [values]
    dtypes: [float64]
    where: {x: [5e-324, 2.23e-308]}
    version: "3.3.1"
    reason: "Defect: the vector code takes a subnormal for the smallest normal number."
  - op: logsumexp
    checks: [values]
    where: {abs(wanted): inf, got: nan}
    version: "3.3.1"
    reason: "Defect: a row whose maximum is infinite gives NaN."
  - op: matmul
    checks: [shapes]
    kind: shape
    cases: [broadcast]
    message: ", 0, "
    version: "3.3.1"
    reason: "Defect: a batch axis of 0 against one of 1 broadcasts to 1."
  - op: matmul
    checks: [gradient]
    kind: raised
    cases: [broadcast]
    message: Input dimension size should be equal to
    version: "3.3.1"
    reason: "Defect: the backward pass raises for some operands of different rank."
  - op: matmul
    checks: [shapes]
    dtypes: signed
    kind: crash
    cases: [broadcast]
    version: "3.3.1"
    reason: "Defect: integer operands with broadcast batch axes corrupt memory."
  - op: [matmul, tensordot]
    checks: [values]
    dtypes: [int32, int64]
    cases: [large, spikes, lowest, close]
    version: "3.3.1"
    reason: "Defect: integers go through float32."
  - op: max_pool2d
    checks: [values]
    where: {wanted: nan}
    version: "3.3.1"
    reason: "Defect: NaN is dropped unless it comes last in its window."
  - op: max_pool2d
    checks: [values]
    where: {wanted: [-inf, -3.4e38], got: [-3.41e38, -3.4e38]}
    dtypes: [float32, float64]
    version: "3.3.1"
    reason: "Defect: a window of -inf gives the lowest float32."
  - op: mish
    checks: [values, shapes, memory, gradient]
    where: {x: [-inf, -1.5]}
    version: "3.3.1"
    reason: "Defect: log(1 + exp(x)) in place of log1p loses the digits of a small result."
  - op: negative
    checks: [values]
    where: {x: 0, got: 0}
    dtypes: floats
    version: "3.3.1"
    reason: "Defect: computed as -1 * x + 0, so 0 keeps its sign."
  - op: negative
    checks: [errors]
    dtypes: [bool]
    kind: accepted
    cases: [dtype]
    version: "3.3.1"
    reason: "Convention: bool is accepted."
  - op: polygamma
    checks: [values]
    where: {x: inf, got: nan}
    version: "3.3.1"
    reason: "Defect: NaN at inf."
  - op: polygamma
    checks: [values]
    dtypes: [float32]
    where: {x: [16777216, 3.5e38]}
    version: "3.3.1"
    reason: "Defect: the series loses accuracy, or gives 0, once x + 1 rounds to x."
  - op: polygamma
    checks: [values]
    dtypes: [float64]
    where: {x: [9e15, 1.7976931348623157e308]}
    version: "3.3.1"
    reason: "Defect: the series loses accuracy, or gives 0, once x + 1 rounds to x."
  - op: pow
    checks: [values]
    dtypes: [float64]
    where: {abs(wanted): [1.79769e308, inf], abs(got): inf}
    version: "3.3.1"
    reason: "Defect: the vector code overflows a little early."
  - op: [pow, trunc]
    checks: [values]
    dtypes: [int64]
    where: {abs(wanted): [9007199254740992, inf]}
    version: "3.3.1"
    reason: "Defect: integers go through float64."
  - op: prod
    checks: [gradient]
    where: {x: 0, got: nan}
    version: "3.3.1"
    reason: "Defect: the gradient is prod / x, which is NaN at a zero."
  - op: relu
    checks: [values]
    where: {x: nan, got: 0}
    version: "3.3.1"
    reason: "Defect: NaN becomes 0."
  - op: remainder
    checks: [values]
    dtypes: floats
    where: {x1: 0, got: 0}
    version: "3.3.1"
    reason: "Convention: a zero keeps the sign of x1, where the array API standard gives it that of x2."
  - op: searchsorted
    checks: [values]
    where: {x2: -inf}
    dtypes: floats
    version: "3.3.1"
    reason: "Defect: -inf is placed at the end."
  - op: selu
    checks: [values, shapes, memory, gradient]
    dtypes: [float64]
    max_ulp: 5e8
    version: "3.3.1"
    reason: "Convention: attributes and constants are rounded to float32, whatever the dtype."
  - op: selu
    checks: [gradient]
    dtypes: [float64]
    where: {x: [-inf, -1]}
    version: "3.3.1"
    reason: "Defect: the gradient is y + alpha * scale, which cancels for a negative x."
  - op: silu
    checks: [gradient]
    dtypes: [float32]
    where: {x: [-inf, -84]}
    version: "3.3.1"
    reason: "Defect: exp(-x) overflows in the backward pass."
  - op: silu
    checks: [gradient]
    dtypes: [float64]
    where: {x: [-inf, -700]}
    version: "3.3.1"
    reason: "Defect: exp(-x) overflows in the backward pass."
  - op: sinc
    checks: [values]
    where: {abs(x): [[1e38, inf], nan], got: 1}
    version: "3.3.1"
    reason: "Defect: every NaN result is replaced by 1, also where pi * x overflows."
  - op: softmax
    checks: [values, shapes]
    where: {wanted: [0, 1.7e-28], got: [0, 1.7e-28]}
    version: "3.3.1"
    reason: "Defect: inputs are clamped at 64 below the maximum, so even -inf keeps a weight of 1.6e-28."
  - op: softmax
    checks: [gradient]
    where: {abs(wanted): [0, 1e-12], abs(got): [0, 1e-12], abs(x): [32, inf]}
    dtypes: [float32, float64]
    version: "3.3.1"
    reason: "Defect: inputs are clamped at 64 below the maximum, so even -inf keeps a weight of 1.6e-28."
  - op: softmax
    checks: [values]
    dtypes: [float32]
    where: {wanted: nan}
    version: "3.3.1"
    reason: "Defect: the clamp swallows NaN, so a row with NaN or inf gives numbers."
  - op: softplus
    checks: [values, shapes, memory]
    where: {x: [-inf, -1]}
    version: "3.3.1"
    reason: "Defect: log(1 + exp(x)) in place of log1p loses the digits of a small result."
  - op: softplus
    checks: [values, shapes, memory, gradient]
    dtypes: [float64]
    where: {x: [20, 37]}
    max_ulp: 2e7
    version: "3.3.1"
    reason: "Convention: linear above the documented threshold of 20."
  - op: sqrt
    checks: [values]
    dtypes: [float32]
    where: {x: inf, got: nan}
    version: "3.3.1"
    reason: "Defect: the vector code gives NaN at inf."
  - op: sqrt
    checks: [values]
    dtypes: [float32]
    where: {x: [-1.18e-38, 0]}
    version: "3.3.1"
    reason: "Defect: the vector code gives inf for a negative subnormal, and 0 for -0."
  - op: squeeze
    checks: [errors]
    kind: accepted
    cases: [invalid]
    version: "3.3.1"
    reason: "Convention: an axis whose length is not 1 is left as it is."
  - op: sum
    checks: [values, shapes, memory]
    dtypes: [int8, int16, uint8]
    kind: dtype
    message: "has dtype "
    version: "3.3.1"
    reason: "Convention: integers narrower than 32 bits are summed in their own dtype."
  - op: sum
    checks: [values, shapes, memory]
    dtypes: [int8]
    where: {abs(wanted): [128, inf]}
    version: "3.3.1"
    reason: "Convention: integers narrower than 32 bits are summed in their own dtype."
  - op: sum
    checks: [values, shapes, memory]
    dtypes: [uint8]
    where: {wanted: [256, inf]}
    version: "3.3.1"
    reason: "Convention: integers narrower than 32 bits are summed in their own dtype."
  - op: sum
    checks: [values, shapes]
    dtypes: [int16]
    where: {abs(wanted): [32768, inf]}
    version: "3.3.1"
    reason: "Convention: integers narrower than 32 bits are summed in their own dtype."
  - op: trace
    checks: [values]
    dtypes: [int32]
    where: {wanted: [[-inf, -2147483649], [2147483648, inf]]}
    version: "3.3.1"
    reason: "Convention: integers accumulate in their own dtype, where the array API standard has 64 bits."
  - op: uniform
    checks: [distribution]
    kind: checker
    message: equal 'high'
    dtypes: [float32]
    version: "3.3.1"
    reason: "Defect: low + u * (high - low) rounds up to `high`."
  - op: vecdot
    checks: [values, shapes, memory]
    dtypes: [int32]
    kind: dtype
    message: has dtype int64
    version: "3.3.1"
    reason: "Convention: the products are summed in int64."
  - op: vector_norm
    checks: [values]
    where: {ord: inf, wanted: nan}
    version: "3.3.1"
    reason: "Defect: the infinity norm drops NaN."
  - op: vector_norm
    checks: [gradient]
    dtypes: [float64]
    max_ulp: 1e9
    version: "3.3.1"
    reason: "Convention: the backward pass adds 1e-12 to the norm that it divides by."
