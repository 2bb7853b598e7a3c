# Each reason starts with "Defect" or "Convention". docs/findings.md has minimal inputs for the defects.
format: 1
failures:
  - op: [argmax, argmin]
    checks: [values]
    where: {x: nan}
    dtypes: [float16, float32, float64]
    version: "1.32"
    reason: "Convention: NaN is passed over unless it comes first, where NumPy returns its index."
    ways:
      - {op: argmax, where: {abs(got): [5.27e-11, 4100]}}
      - {op: argmax, where: {got/wanted: [0.353, 2.83]}}
      - {op: argmax, where: {got: 0}}
      - {op: argmax, where: {abs(got): [256, 24000]}}
      - {op: argmin, where: {got/wanted: [0.353, 2.83]}}
      - {op: argmin, where: {got: [[-4100, -1.46e-10], [2.92e-11, 4100]]}}
      - {op: argmin, where: {got: 0}}
      - {op: argmin, where: {abs(got): [256, 220000]}}
  - op: astype
    checks: [values]
    dtypes: [float8_e4m3fn, float8_e5m2]
    where: {x: 0, got: 1}
    version: "1.32"
    reason: "Defect: a float8 -0 is cast to true."
  - op: [attention, grouped_attention, masked_attention]
    checks: [values, shapes, memory]
    dtypes: [float64]
    version: "1.32"
    reason: "Convention: the scale is a float32, whatever the dtype."
    ways:
      - {op: attention, max_budgets: 4.4e07}
      - {op: grouped_attention, max_budgets: 1.1e08}
      - {op: masked_attention, max_budgets: 6.3e07}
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
    version: "1.32"
    reason: "Convention: epsilon is a float32 attribute, whatever the dtype."
    ways:
      - {op: batch_norm, max_budgets: 1.4e07}
      - {op: group_norm, max_budgets: 1.2e07}
      - {op: layer_norm, max_budgets: 2.6e07}
  - op: bernoulli
    checks: [distribution]
    kind: distribution
    message: "P(draw <= 0"
    version: "1.32"
    reason: "Defect: it draws 1 with probability 1 - p."
    ways:
      - {dtypes: [float16], cases: [parameters/200000x6/1], where: {gap: [0.96, 1.02], got: [-1, 2]}}
      - {dtypes: [float16, float32, float64], cases: [main/parameters/1000000], where: {gap: [0.38, 0.421], got: [-1, 2]}}
      - {dtypes: [float32, float64], cases: [parameters/200000x6/1], where: {gap: [0.959, 1.02], got: [-1, 2]}}
  - op: bernoulli
    checks: [distribution]
    kind: support
    message: which has probability 0
    version: "1.32"
    reason: "Defect: it draws 1 with probability 1 - p."
    ways:
      - {dtypes: [float16, float32, float64], cases: [parameters/200000x6/1], where: {gap: [0.98, 1.02], got: [-1, 2]}}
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
    ways:
      - {dtypes: [float16], where: {abs(got): [64600, 66500], abs(wanted): inf}}
      - {dtypes: [float32], where: {abs(got): [3.35e38, 3.46e38], abs(wanted): inf}}
      - {dtypes: [float64], where: {abs(got): [1.77e308, 1.7976931348623157e308], abs(wanted): inf}}
  - op: [cos, sin]
    checks: [values, shapes, memory]
    dtypes: [float64]
    where: {abs(x): [1, 15], abs(wanted): [0, 0.5]}
    version: "1.32"
    reason: "Defect: the argument is reduced with too few digits of pi, so results near a root lose theirs."
    ways:
      - {op: cos, where: {x: [[-16, -1], [1.3, 16]]}, max_ulp: 1.3e13}
      - {op: cos, where: {got/wanted: [0.621, 1.83]}, max_error: 1.8e-15}
      - {op: cos, where: {got: 0, abs(wanted): [1e-18, 1.8e-14]}, max_error: 1.8e-15}
      - {op: sin, where: {abs(x): [2.8, 15]}, max_ulp: 9.8e12}
      - {op: sin, where: {got/wanted: [0.68, 1.6]}, max_error: 2e-15}
      - {op: sin, where: {got: 0, abs(wanted): [3.8e-18, 1.6e-14]}, max_error: 2e-15}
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
    ways:
      - {op: cumulative_prod, where: {abs(x): [16, inf], abs(got): [256, 9.2e09]}}
      - {op: cumulative_prod, where: {abs(got): [256, 9.2e09]}}
      - {op: cumulative_prod, where: {x: [16, inf], got: [[-4100, -4.29e-06], [5.17e-09, 4100]]}}
      - {op: cumulative_prod, where: {got: 0, wanted: [[-9.8e18, -5.3e-06], [2.8e-09, 9.8e18]]}}
      - {op: prod, where: {abs(x): [16, inf], abs(got): [2.11e09, 2.18e09]}}
      - {op: prod, where: {abs(got): [2.11e09, 2.18e09]}}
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
    ways:
      - {where: {x: [16, inf], got: [256, 1.8e10]}}
      - {where: {got: [256, 1.8e10]}}
      - {where: {x: [16, inf], got: [1.66e-07, 4100]}}
      - {where: {x: [16, inf], got: 0, wanted: [1e-08, 2e19]}}
      - {where: {got: 0, wanted: [1.1e-06, 1.9e19]}}
  - op: [cumulative_sum, sum]
    checks: [values]
    dtypes: [int32]
    where: {wanted: [[-inf, -2147483649], [2147483648, inf]]}
    version: "1.32"
    reason: "Convention: integers accumulate in their own dtype, where the array API standard has 64 bits."
    ways:
      - {op: cumulative_sum, where: {abs(x): [16, inf], got: [[-9.6e09, -256], [256, 9.2e09]]}}
      - {op: cumulative_sum, where: {abs(x): [16, inf], got/wanted: [-1.03, -0.876]}}
      - {op: cumulative_sum, where: {x: [-inf, -16], got: 0, wanted: [-9.1e12, -4.1e06]}}
      - {op: cumulative_sum, where: {x: [16, inf], got: [-4100, -8e-06]}}
      - {op: sum, where: {abs(x): [16, inf], abs(got): [2.11e09, 2.18e09]}}
      - {op: sum, where: {abs(x): [16, inf], got/wanted: [0.423, 1.19]}}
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
    ways:
      - {cases: [parameters/200000x2/p=0.9/2], where: {gap: [[0, 0.022], [0.08, 0.12]], got: [-40, 50]}}
      - {cases: [main/parameters/1000000/p=0.1], where: {gap: [0, 0.02], got: [-1.7, 3.4]}}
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
    ways:
      - {op: elu, where: {x: [-3.5e-08, -1.1e-38], got: 0, wanted: [-3.5e-08, -7.4e-39]}, max_error: 1.2e-07}
      - {op: elu, where: {x: [-0.29, -2.4e-10]}, max_ulp: 68000}
      - {op: elu, where: {x: [-3.4e-05, -2.4e-08], got/wanted: [0.506, 2.64]}, max_error: 1.2e-07}
      - {op: selu, where: {x: [-3.7e-08, -1.3e-38], got: 0, wanted: [-6.4e-08, -2.3e-38]}, max_error: 2.1e-07}
      - {op: selu, where: {x: [-0.18, -3.2e-10]}, max_ulp: 110000}
      - {op: selu, where: {x: [-1.9e-05, -2.2e-08], got/wanted: [0.506, 2.64]}, max_error: 2.1e-07}
  - op: gelu_tanh
    checks: [values, shapes, memory]
    dtypes: [float64]
    where: {abs(x): [0, 6]}
    max_ulp: 2e10
    version: "1.32"
    reason: "Defect: the formula's constants are rounded to float32."
    ways:
      - {where: {x: [[-5.7, -1.2e-07], [1.2e-07, 5.6]]}, max_budgets: 9e06}
  - &one_pass
    op: group_norm
    checks: [values]
    cases: [negative, offset]
    dtypes: [float16, float32, float64]
    version: "1.32"
    reason: "Defect: the variance is E[x**2] - E[x]**2, which cancels when the mean is large beside the spread."
    ways:
      - {dtypes: [float16], where: {x: [-inf, -16], got: nan}}
      - {dtypes: [float32], where: {x: [-inf, -16]}, max_budgets: 7600}
      - {dtypes: [float32], where: {abs(x): [16, inf], got: nan}}
      - {dtypes: [float32], where: {abs(x): [16, inf], abs(got): [7.71e-08, 4100]}, max_budgets: 870000}
      - {dtypes: [float32], where: {abs(x): [16, inf], abs(got): [256, 20000]}, max_budgets: 190000}
      - {dtypes: [float64], where: {abs(x): [16, inf]}, max_budgets: 7.5e09}
  # On some seeds, a group of two elements lies close together.
  - {<<: *one_pass, checks: [], also_in: [shapes], cases: [calls], dtypes: [float32], ways: [], max_budgets: 15}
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
    ways:
      - {where: {got: [34.3, 57.8]}}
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
    ways:
      - {op: max, dtypes: [float16], where: {abs(got): [1.95e-09, 56]}}
      - {op: max, dtypes: [float32], where: {abs(got): [1.75e-09, 56]}}
      - {op: max, dtypes: [float64], where: {got: [[-120, -2.14e-09], [2.14e-09, 56]]}}
      - {op: max_pool2d, dtypes: [float16], where: {got: [[-4100, -3.71e-14], [2.44e-12, 72]]}}
      - {op: max_pool2d, dtypes: [float16], where: {abs(got): inf}}
      - {op: max_pool2d, dtypes: [float32], where: {got: [[-4100, -3.71e-14], [2.44e-12, 76]]}}
      - {op: max_pool2d, dtypes: [float32], where: {got: [-3.46e38, -3.35e38]}}
      - {op: max_pool2d, dtypes: [float64], where: {got: [[-4100, -4.49e-13], [1.66e-11, 60]]}}
      - {op: min, dtypes: [float16, float32], where: {got: [[-56, -8.2e-10], [7.51e-08, 350]]}}
      - {op: min, dtypes: [float64], where: {got: [[-56, -1.07e-09], [9.17e-08, 350]]}}
  - op: max_pool2d
    checks: [values]
    dtypes: [float32]
    where: {wanted: -inf, got: [-inf, -3.4e38]}
    version: "1.32"
    reason: "Defect: a window of -inf gives the lowest float32."
    ways:
      - {where: {abs(x): [[inf, inf], nan], got: [-3.46e38, -3.35e38]}}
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
    ways:
      - {where: {x1: [[-5e20, -9.6e-10], [8.9e-10, 1.2e21]], x2: [0.00044, 370], got/wanted: [0.99, 1.02]}}
  - op: prod
    checks: [values, shapes, memory]
    dtypes: [int64]
    where: {got: [[-inf, -9007199254740992], [9007199254740992, inf]]}
    version: "1.32"
    reason: "Defect: integers go through float64."
    ways:
      - {where: {abs(x): [16, inf], abs(got): [9.09e18, 9.36e18]}}
      - {cases: [dense, negative, large, constant, lowest, close], where: {abs(got): [9.09e18, 9.36e18]}}
      - {cases: [edges, ranks, large, axes, long], where: {abs(x): [16, inf], abs(got): [9.09e18, 9.36e18]}}
      - {where: {abs(x): [16, inf], abs(got): [2.24e15, 1.5e20]}}
      - {cases: [edges, axes], where: {abs(x): [16, inf], got/wanted: [0.84, 2.38]}}
      - {where: {abs(x): [16, inf], got/wanted: [0.84, 2.38]}}
      - {where: {abs(x): [16, inf], got/wanted: [0.8, 2.5]}}
      - {cases: [axes, edges, ranks], where: {abs(x): [16, inf], got/wanted: [-1.38, -0.8]}}
      - {cases: [misaligned, repeat, reuse], where: {abs(x): [16, inf], got/wanted: [-1.37, -0.803]}}
  - op: prod
    checks: [values, shapes, memory]
    dtypes: [int32]
    where: {abs(got): [2147483647, inf]}
    version: "1.32"
    reason: "Convention: a product that overflows saturates, where NumPy wraps."
    ways:
      - {where: {abs(x): [16, inf], abs(got): [2.11e09, 2.18e09]}}
      - {cases: [dense, negative, large, constant, lowest, close], where: {abs(got): [2.11e09, 2.18e09]}}
      - {where: {abs(x): [16, inf], got/wanted: [0.428, 1.24]}}
      - {cases: [edges, ranks, large, axes, long], where: {abs(x): [16, inf], abs(got): [2.11e09, 2.18e09]}}
      - {cases: [axes], where: {abs(x): [16, inf], got/wanted: [0.403, 1.23]}}
      - {where: {x: [16, inf], got/wanted: [0.435, 1.14]}}
  - op: rms_norm
    checks: [values, shapes, memory]
    dtypes: [float64]
    max_ulp: 2e8
    version: "1.32"
    reason: "Convention: epsilon is a float32 attribute, whatever the dtype."
    ways:
      - {max_budgets: 2.4e07}
  - op: [sigmoid, silu]
    checks: [values, shapes, memory]
    dtypes: [float16, float32, float64]
    where: {x: [-inf, -1]}
    version: "1.32"
    reason: "Defect: the error of the sigmoid is absolute, so small results have few right digits or none."
    ways:
      - {op: sigmoid, dtypes: [float16], where: {x: [-19, -6.7]}, max_ulp: 3.8}
      - {op: sigmoid, dtypes: [float32], where: {x: [-28, -1.6]}, max_ulp: 54000}
      - {op: sigmoid, dtypes: [float32], where: {x: [-19, -8.3], got/wanted: [0.353, 2.83]}, max_error: 5.1e-07}
      - {op: sigmoid, dtypes: [float32], where: {x: [-93, -14], got: 0, wanted: [5.6e-40, 4.4e-07]}, max_error: 5.2e-07}
      - {op: sigmoid, dtypes: [float32], where: {x: [-18.6, -13.9], got: [1.75e-12, 3.1e-05]}, max_error: 5.5e-07}
      - {op: sigmoid, dtypes: [float64], where: {x: [-52, -1.7]}, max_ulp: 2.9e13}
      - {op: sigmoid, dtypes: [float64], where: {x: [-760, -33], got: 0, wanted: [5e-324, 1.3e-15]}, max_error: 4.5e-16}
      - {op: sigmoid, dtypes: [float64], where: {x: [-39.5, -27.8], got/wanted: [0.511, 2.59]}, max_error: 4.5e-16}
      - {op: silu, dtypes: [float16], where: {x: [-20, -5.8]}, max_ulp: 16}
      - {op: silu, dtypes: [float16], where: {x: [-19, -9.83], got/wanted: [0.374, 2.75]}, max_ulp: 83, max_error: 4.9e-06}
      - {op: silu, dtypes: [float16], where: {x: [-20.3, -14.2], got: 0, wanted: [-1.3e-05, -3.4e-08]}, max_ulp: 75, max_error: 4.5e-06}
      - {op: silu, dtypes: [float16], where: {x: [-20.1, -12.6], abs(got): [8.78e-11, 0.00011]}, max_ulp: 97, max_error: 5.8e-06}
      - {op: silu, dtypes: [float32], where: {x: [-28, -1]}, max_ulp: 70000}
      - {op: silu, dtypes: [float32], where: {x: [-19, -8], got/wanted: [0.353, 2.83]}, max_error: 7.7e-06}
      - {op: silu, dtypes: [float32], where: {x: [-94, -14], got: 0, wanted: [-8.3e-06, -7.3e-39]}, max_error: 8.6e-06}
      - {op: silu, dtypes: [float32], where: {x: [-18.5, -13.3], got: [-4.8e-05, -7.12e-10]}, max_error: 9.4e-06}
      - {op: silu, dtypes: [float64], where: {x: [-50, -1.3]}, max_ulp: 3.8e13}
      - {op: silu, dtypes: [float64], where: {x: [-760, -34], got: 0, wanted: [-4.2e-14, -4e-323]}, max_error: 1.7e-14}
      - {op: silu, dtypes: [float64], where: {x: [-39.7, -29.3], got/wanted: [0.508, 2.59]}, max_error: 1.7e-14}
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
    ways:
      - {where: {x: [16, inf], got/wanted: [0.851, 2.24]}}
      - {where: {got/wanted: [-1.13, -0.977]}}
      - {where: {abs(got): [2.24e15, 1.5e20]}}
  - op: where
    checks: [values]
    where: {x1: 0, got: 0}
    dtypes: [float16, float32, float64]
    version: "1.32"
    reason: "Defect: -0 from the first operand becomes 0."
