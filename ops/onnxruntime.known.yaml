# Each reason starts with "Defect" or "Convention". docs/findings.md has minimal inputs for the defects.
format: 1
failures:
  - op: [argmax, argmin]
    checks: [values]
    where: {x: nan}
    dtypes: [float16, float32, float64]
    version: "1.32"
    reason: "Convention: NaN is passed over unless it comes first, where NumPy returns its index."
  - op: astype
    checks: [values]
    dtypes: [float8_e4m3fn, float8_e5m2]
    where: {x: 0, got: 1}
    version: "1.32"
    reason: "Defect: a float8 -0 is cast to true."
  - op: [attention, grouped_attention, masked_attention]
    checks: [values, shapes, memory]
    dtypes: [float64]
    max_ulp: 1e15
    version: "1.32"
    reason: "Convention: the scale is a float32, whatever the dtype."
  - op: attention
    checks: [errors]
    kind: accepted
    cases: ["incompatible/4x5x3,2x7x3,2x7x3/*"]
    dtypes: [float16, float32, float64]
    version: "1.32"
    reason: "Convention: the operator takes grouped heads too."
  - op: [attention, masked_attention]
    checks: [shapes]
    dtypes: [float64]
    kind: raised
    cases: [zero-size]
    message: Integer modulo by zero
    version: "1.32"
    reason: "Defect: with no heads, the check of their number divides by zero."
  - op: [batch_norm, group_norm, layer_norm]
    checks: [values, shapes, memory]
    dtypes: [float64]
    max_ulp: 1e12
    version: "1.32"
    reason: "Convention: epsilon is a float32 attribute, whatever the dtype."
  - op: bernoulli
    checks: [distribution]
    kind: distribution
    message: "P(draw <= 0"
    version: "1.32"
    reason: "Defect: it draws 1 with probability 1 - p."
  - op: bernoulli
    checks: [distribution]
    kind: support
    message: which has probability 0
    version: "1.32"
    reason: "Defect: it draws 1 with probability 1 - p."
  - op: [bernoulli, categorical, dropout]
    checks: [distribution]
    kind: seed
    message: seeds 0 and 1
    version: "1.32"
    reason: "Defect: seeds 0 and 1 give the same sample."
  - op: clip
    checks: [values]
    dtypes: [float16, float32, float64]
    where: {abs(x): inf}
    version: "1.32"
    reason: "Convention: a missing bound is the largest finite number, as ONNX specifies."
  - op: [cos, sin]
    checks: [values, shapes, memory]
    dtypes: [float64]
    where: {abs(x): [1, 15], abs(wanted): [0, 0.5]}
    version: "1.32"
    reason: "Defect: the argument is reduced with too few digits of pi, so results near a root lose theirs."
  - op: [cos, sin]
    checks: [values, shapes]
    dtypes: [float64]
    where: {abs(x): [6, 15]}
    max_ulp: 7
    version: "1.32"
    reason: "Defect: the argument is reduced with too few digits of pi, so results near a root lose theirs."
  - op: [cross_entropy, nll_loss]
    checks: [errors]
    kind: accepted
    cases: [incompatible]
    dtypes: [float16, float32, float64]
    version: "1.32"
    reason: "Defect: with symbolic shapes, fewer targets than rows are accepted."
  - op: [cumulative_prod, cumulative_sum, prod, sum]
    checks: [values, shapes, memory]
    dtypes: [int32]
    kind: dtype
    message: has dtype int32
    version: "1.32"
    reason: "Convention: integers accumulate in their own dtype, where the array API standard has 64 bits."
  - op: [cumulative_prod, prod]
    checks: [values, shapes, memory]
    dtypes: [int32]
    where: {wanted: [[-inf, -2147483649], [2147483648, inf]]}
    version: "1.32"
    reason: "Convention: integers accumulate in their own dtype, where the array API standard has 64 bits."
  - op: cumulative_prod
    checks: [values, shapes, memory]
    dtypes: [uint32]
    kind: dtype
    message: has dtype uint32
    version: "1.32"
    reason: "Convention: integers accumulate in their own dtype, where the array API standard has 64 bits."
  - op: cumulative_prod
    checks: [values, shapes, memory]
    dtypes: [uint32]
    where: {wanted: [4294967296, inf]}
    version: "1.32"
    reason: "Convention: integers accumulate in their own dtype, where the array API standard has 64 bits."
  - op: [cumulative_sum, sum]
    checks: [values]
    dtypes: [int32]
    where: {wanted: [[-inf, -2147483649], [2147483648, inf]]}
    version: "1.32"
    reason: "Convention: integers accumulate in their own dtype, where the array API standard has 64 bits."
  - op: dropout
    checks: [shapes]
    dtypes: [float64]
    kind: distribution
    message: is 1.6666667108182565 for all
    version: "1.32"
    reason: "Convention: the ratio is rounded to float32, whatever the dtype."
  - op: dropout
    checks: [distribution]
    dtypes: [float64]
    kind: distribution
    where: {p: [[0.1, 0.1], [0.9, 0.9]]}
    version: "1.32"
    reason: "Convention: the ratio is rounded to float32, whatever the dtype."
  - op: dropout
    checks: [distribution]
    kind: raised
    where: {p: 1}
    version: "1.32"
    reason: "Convention: ONNX defines the ratio on [0, 1)."
  - op: [elu, selu]
    checks: [values, shapes, memory]
    where: {x: [-0.25, 0]}
    dtypes: [float32]
    version: "1.32"
    reason: "Defect: exp(x) - 1 in place of expm1 loses the digits of a small result."
  - op: gelu_tanh
    checks: [values, shapes, memory]
    dtypes: [float64]
    where: {abs(x): [0, 6]}
    max_ulp: 2e10
    version: "1.32"
    reason: "Defect: the formula's constants are rounded to float32."
  - op: group_norm
    checks: [values]
    cases: [negative, offset]
    dtypes: [float16, float32, float64]
    version: "1.32"
    reason: "Defect: the variance is E[x**2] - E[x]**2, which cancels when the mean is large beside the spread."
  - op: group_norm
    checks: [shapes]
    kind: raised
    message: running Reshape node
    cases: ["calls/0x*"]
    version: "1.32"
    reason: "Defect: an empty batch raises."
  - op: log_softmax
    checks: [values]
    dtypes: [float64]
    where: {x: nan, wanted: nan}
    version: "1.32"
    reason: "Defect: a NaN does not reach the rest of its row."
  - op: masked_attention
    checks: [errors]
    dtypes: [float64]
    kind: accepted
    cases: [incompatible]
    version: "1.32"
    reason: "Defect: a mask that is longer than the keys is accepted."
  - op: [max, min, max_pool2d]
    checks: [values]
    where: {x: nan, wanted: nan}
    dtypes: [float16, float32, float64]
    version: "1.32"
    reason: "Defect: whether a NaN is kept depends on its position."
  - op: max_pool2d
    checks: [values]
    dtypes: [float32]
    where: {wanted: -inf, got: [-inf, -3.4e38]}
    version: "1.32"
    reason: "Defect: a window of -inf gives the lowest float32."
  - op: mean
    checks: [shapes]
    cases: [zero-size]
    where: {wanted: nan, got: 0}
    version: "1.32"
    reason: "Convention: ONNX leaves the mean of nothing undefined, and it comes out as 0."
  - op: pow
    checks: [values]
    dtypes: [int64]
    where: {abs(wanted): [9007199254740992, inf]}
    version: "1.32"
    reason: "Defect: integers go through float64."
  - op: prod
    checks: [values, shapes, memory]
    dtypes: [int64]
    where: {got: [[-inf, -9007199254740992], [9007199254740992, inf]]}
    version: "1.32"
    reason: "Defect: integers go through float64."
  - op: prod
    checks: [values, shapes, memory]
    dtypes: [int32]
    where: {abs(got): [2147483647, inf]}
    version: "1.32"
    reason: "Convention: a product that overflows saturates, where NumPy wraps."
  - op: rms_norm
    checks: [values, shapes, memory]
    dtypes: [float64]
    max_ulp: 2e8
    version: "1.32"
    reason: "Convention: epsilon is a float32 attribute, whatever the dtype."
  - op: [sigmoid, silu]
    checks: [values, shapes, memory]
    dtypes: [float16, float32, float64]
    where: {x: [-inf, -1]}
    version: "1.32"
    reason: "Defect: the error of the sigmoid is absolute, so small results have few right digits or none."
  - op: sign
    checks: [values]
    dtypes: [float16, bfloat16]
    where: {x: nan, got: 0}
    version: "1.32"
    reason: "Defect: NaN becomes 0 in 16 bits."
  - op: sum
    checks: [values]
    dtypes: [int64]
    where: {abs(x): [1e12, inf]}
    version: "1.32"
    reason: "Defect: integers go through float64."
  - op: where
    checks: [values]
    where: {x1: 0, got: 0}
    dtypes: [float16, float32, float64]
    version: "1.32"
    reason: "Defect: -0 from the first operand becomes 0."
