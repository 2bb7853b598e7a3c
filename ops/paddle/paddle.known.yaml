# Each reason starts with "Defect" or "Convention". docs/findings.md has minimal inputs for the defects.
format: 1
failures:
  - op: [argmax, argmin]
    checks: [values]
    where: {x: nan}
    dtypes: floats
    version: "3.3.1"
    reason: "Convention: NaN is passed over unless it comes first, where NumPy returns its index."
    ways:
      - {op: argmax, dtypes: [float32, float64], where: {got: [5.37e-09, 4100]}}
      - {op: argmax, dtypes: [float32, float64], where: {got/wanted: [0.353, 2.83]}}
      - {op: argmax, dtypes: [float32, float64], where: {got: 0}}
      - {op: argmax, dtypes: [float32, float64], where: {abs(got): [256, 170000]}}
      - {op: argmin, dtypes: [float32, float64], where: {got: [8.78e-10, 4100]}}
      - {op: argmin, dtypes: [float32, float64], where: {got/wanted: [0.353, 2.83]}}
      - {op: argmin, dtypes: [float32, float64], where: {got: 0}}
      - {op: argmin, dtypes: [float32, float64], where: {abs(got): [256, 220000]}}
  - op: astype
    checks: [values]
    where: {abs(x): [1e-27, 7e-24], abs(got): [5e-8, 1.3e-4]}
    dtypes: [bfloat16, float32, float64]
    version: "3.3.1"
    reason: "Defect: the cast to float16 turns numbers near 1e-24 into numbers near 1e-4."
    ways:
      - {dtypes: [bfloat16], where: {abs(x): [1.1e-26, 7.7e-24], got/wanted: [1.6e19, 2.14e19]}, max_error: 0.00049}
      - {dtypes: [bfloat16], where: {abs(x): [1.2e-27, 2e-26]}, max_ulp: 8}
      - {dtypes: [float32], where: {x: [[-1e-23, -7.7e-27], [7e-27, 1.3e-23]], got/wanted: [1.59e19, 2.16e19]}, max_error: 0.00049}
      - {dtypes: [float32], where: {x: [[-2.4e-26, -7.7e-28], [9.5e-28, 2.4e-26]]}, max_ulp: 8}
      - {dtypes: [float64], where: {got/wanted: [1.6e19, 2.13e19]}, max_error: 0.00049}
      - {dtypes: [float64], where: {x: [[-8.1e-25, -2e-29], [2e-29, 1.1e-24]]}, max_ulp: 8}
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
    ways:
      - {op: masked_attention, dtypes: [float32, float64], where: {got: [[-1.7e-24, -1.07e-38], [1.07e-38, 1.2e-25]]}}
      - {op: masked_attention, dtypes: [float32], max_budgets: 8200}
      - {op: masked_attention, dtypes: [float64], where: {abs(q): [16, inf]}, max_budgets: 4.4e12}
      - {op: attention, dtypes: [float32, float64], where: {abs(got): [3.02e-37, 7.2e-23]}}
      - {op: attention, dtypes: [float64], where: {q: [-inf, -16]}, max_budgets: 1100}
      - {op: grouped_attention, dtypes: [float32, float64], where: {abs(got): [2.73e-38, 4.4e-22]}}
      - {op: grouped_attention, dtypes: [float64], where: {abs(q): [16, inf]}, max_budgets: 3.6e12}
  - op: [attention, grouped_attention]
    checks: [values]
    also_in: [gradient]
    cases: [negative, offset, large]
    where: {causal: 1}
    version: "3.3.1"
    reason: "Defect: the causal mask adds -1e4 in place of -inf, so a large score sees later keys."
    ways:
      - {op: attention, dtypes: [float32], where: {abs(q): [16, inf], got: [[-96, -1.56e-10], [7.81e-10, 84]]}, max_budgets: 1.2e06}
      - {op: attention, dtypes: [float32], where: {q: [-inf, -16]}, max_budgets: 7600}
      - {op: attention, dtypes: [float32], where: {abs(q): [16, inf], got/wanted: [0.354, 2.81]}, max_budgets: 250000}
      - {op: attention, dtypes: [float32], where: {abs(q): [16, inf], got: [[-160, -2.83e-05], [5.46e-05, 80]]}}
      - {op: attention, dtypes: [float32], where: {abs(q): [16, inf], got/wanted: [-1.16, -0.858]}, max_budgets: 620000}
      - {op: attention, dtypes: [float64], where: {q: [-inf, -16]}, max_budgets: 8.9e11}
      - {op: grouped_attention, dtypes: [float32], where: {abs(q): [16, inf], got: [[-1600, -6.44e-10], [4.1e-13, 4100]]}, max_budgets: 3.4e06}
      - {op: grouped_attention, dtypes: [float32], where: {q: [-inf, -16]}, max_budgets: 7500}
      - {op: grouped_attention, dtypes: [float32], where: {abs(q): [16, inf], abs(got): [2.14e-06, 1500]}}
      - {op: grouped_attention, dtypes: [float32], where: {abs(q): [16, inf], got/wanted: [0.37, 2.67]}, max_budgets: 360000}
      - {op: grouped_attention, dtypes: [float32], where: {abs(q): [16, inf], got/wanted: [-1.35, -0.75]}, max_budgets: 740000}
      - {op: grouped_attention, dtypes: [float64], where: {abs(q): [16, inf]}, max_budgets: 4e12}
  - op: avg_pool2d
    checks: [gradient]
    dtypes: [float64]
    max_ulp: 1e13
    version: "3.3.1"
    reason: "Defect: the backward pass rounds 1 / window size to float32."
    ways:
      - {max_budgets: 2.8e07}
  - op: [batch_norm, layer_norm]
    checks: [values, shapes, memory, gradient]
    dtypes: [float64]
    max_ulp: 1e13
    version: "3.3.1"
    reason: "Convention: attributes and constants are rounded to float32, whatever the dtype."
    ways:
      - {op: batch_norm, max_budgets: 1.4e07}
      - {op: layer_norm, max_budgets: 1.7e07}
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
    ways:
      - {dtypes: [float32], cases: [parameters/200000x4/1], where: {gap: [0.578, 0.619], got: [-1, 2]}}
      - {dtypes: [float64], cases: [parameters/200000x4/1], where: {gap: [0.153, 0.193], got: [-1, 2]}}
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
    ways:
      - {dtypes: [float32, float64], where: {got: [[-140, -7.22e-17], [7.22e-16, 150]]}}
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
    ways:
      - {dtypes: [float32], where: {abs(got): [3.35e38, 3.46e38], abs(wanted): inf}}
      - {dtypes: [float64], where: {abs(got): [1.77e308, 1.7976931348623157e308], abs(wanted): inf}}
  - op: clip
    checks: [values]
    dtypes: [int32]
    where: {x: [2147483520, inf]}
    version: "3.3.1"
    reason: "Defect: a missing upper bound is 2**31 - 129."
    ways:
      - {where: {x: [2.11e09, 2.18e09], got/wanted: [0.99, 1.01]}}
  - op: clip
    checks: [values]
    dtypes: [int64]
    where: {x: [9.2233714e18, inf]}
    version: "3.3.1"
    reason: "Defect: a missing upper bound is 2**63 - 2**39 - 1."
    ways:
      - {where: {abs(x): [2.3e18, 3.7e19], got/wanted: [0.99, 1.01]}}
  - op: cross_entropy
    checks: [values, shapes, memory, gradient]
    where: {target: -100}
    dtypes: [float32, float64]
    version: "3.3.1"
    reason: "Defect: with a negative ignore_index, as by default, the mean counts the ignored targets."
    ways:
      - {dtypes: [float32], where: {got/wanted: [0.365, 2.41]}, max_budgets: 1.6e06}
      - {dtypes: [float32], max_budgets: 17000}
      - {where: {abs(x): [16, inf], abs(got): [[6.25e-39, 9.2e-26], [0.00488, 1200]]}}
      - {dtypes: [float32], where: {abs(x): [16, inf], abs(got): [0.00341, 1600]}, max_budgets: 2.6e06}
      - {dtypes: [float32], where: {abs(x): [16, inf], abs(got): [256, 32000]}, max_budgets: 2.1e06}
      - {dtypes: [float32], where: {abs(got): [3.32e-111, 4100]}}
      - {dtypes: [float32], where: {abs(got): [7.71e-05, 22]}, max_budgets: 2.8e06}
      - {dtypes: [float64], where: {got/wanted: [0.365, 2.41]}, max_budgets: 1.3e15}
      - {dtypes: [float64], max_budgets: 8.7e12}
      - {dtypes: [float64], where: {abs(x): [16, inf], abs(got): [0.00341, 1600]}, max_budgets: 1.4e15}
      - {dtypes: [float64], where: {abs(x): [16, inf], abs(got): [256, 32000]}, max_budgets: 1.2e15}
      - {dtypes: [float64], where: {got: [[-7.02e-32, -6.82e-32], [6.82e-32, 7.02e-32], [2.14e-05, 2.3]]}}
      - {dtypes: [float64], where: {abs(got): [2.83e-05, 22]}, max_budgets: 1.5e15}
  - op: cross_entropy
    checks: [values, shapes, gradient]
    where: {ignore_index: 1, label_smoothing: [0.001, 1]}
    dtypes: [float32, float64]
    version: "3.3.1"
    reason: "Defect: label smoothing ignores the wrong rows when ignore_index is a class."
    ways:
      - {dtypes: [float32], where: {abs(got): [6.93e-08, 4100]}, max_budgets: 2e06}
      - {where: {got: [[-220, -1.36e-17], [2.63e-18, 600]]}}
      - {dtypes: [float64], where: {abs(got): [6.93e-08, 4100]}, max_budgets: 1.1e15}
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
    ways:
      - {dtypes: [float32], where: {abs(got): [6.34e-08, 4100]}, max_budgets: 4.1e06}
      - {where: {got: [[-4100, -1.66e-100], [2.05e-99, 4100]]}}
      - {dtypes: [float32], where: {x: [-inf, -16], got/wanted: [0.53, 1.23]}, max_budgets: 1.6e06}
      - {dtypes: [float32], max_budgets: 17000}
      - {dtypes: [float32], where: {target: [-inf, -16], got/wanted: [0.487, 2.14]}, max_budgets: 1.6e06}
      - {dtypes: [float32], where: {abs(got): [256, 38000]}, max_budgets: 2.4e06}
      - {dtypes: [float64], where: {abs(got): [6.34e-08, 4100]}, max_budgets: 2.2e15}
      - {dtypes: [float64], where: {x: [-inf, -16], got/wanted: [0.53, 1.23]}, max_budgets: 8.3e14}
      - {dtypes: [float64], max_budgets: 8.7e12}
      - {dtypes: [float64], where: {target: [-inf, -16], got/wanted: [0.487, 2.14]}, max_budgets: 8.6e14}
      - {dtypes: [float64], where: {abs(got): [256, 38000]}, max_budgets: 1.3e15}
  - op: cross_entropy
    checks: [shapes, gradient]
    dtypes: [float64]
    where: {label_smoothing: [0.001, 1]}
    max_ulp: 1e12
    version: "3.3.1"
    reason: "Convention: attributes and constants are rounded to float32, whatever the dtype."
    ways:
      - {max_budgets: 3.4e07}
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
    ways:
      - {op: cumulative_prod, where: {abs(x): [16, inf], abs(got): [256, 9.2e09]}}
      - {op: cumulative_prod, where: {abs(got): [256, 9.2e09]}}
      - {op: cumulative_prod, where: {x: [16, inf], got: [[-4100, -4.29e-06], [5.17e-09, 4100]]}}
      - {op: cumulative_prod, where: {got: 0, wanted: [[-9.8e18, -5.3e-06], [2.8e-09, 9.8e18]]}}
      - {op: prod, where: {got: [[-8.8e10, -256], [256, 3.6e10]]}}
      - {op: prod, where: {abs(x): [16, inf], got: 0, wanted: [[-2.1e22, -8.9e08], [5.3e-13, 2.8e23]]}}
      - {op: prod, where: {x: [16, inf], abs(got): [3.51e-06, 4100]}}
      - {op: prod, where: {abs(x): [16, inf], got: 0}}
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
    ways:
      - {where: {x: [-360000, -7.3], got: [[-4100, -1.46e-14], [2.83e-14, 4100]]}}
      - {where: {x: [-56000, -6.9]}, max_budgets: 8200}
      - {where: {x: [-28, -6.7], got: [[-3.8e41, -256], [256, 4.4e40]]}}
      - {where: {x: [-9.64, -8.6], got: nan}}
      - {where: {x: [-24, -7.2], got/wanted: [0.354, 2.83]}, max_budgets: 410000}
      - {where: {x: [-10.5, -7.75], abs(got): inf, wanted: [[-1.2e23, -7.1e-23], [3.3e-24, 2.2e22]]}}
      - {where: {abs(x): [1.9, 31], got/wanted: [-1.15, -0.869]}, max_budgets: 550000}
  - op: dirichlet
    checks: [distribution]
    kind: distribution
    where: {alpha: [0, 0.002]}
    version: "3.3.1"
    reason: "Defect: for a small alpha every gamma draw underflows, and the components come out equal."
    ways:
      - {dtypes: [float32], cases: [parameters/200000x3/1], where: {gap: [[0.493, 0.537], [0.655, 0.695], [0.846, 0.886]], got: [-1, 2]}}
      - {dtypes: [float64], cases: [parameters/200000x3/1], where: {gap: [[0.182, 0.223], [0.475, 0.515], [0.745, 0.785]], got: [-1, 2]}}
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
    ways:
      - {cases: [parameters/200000x2/p=0.9/2], where: {gap: [[0, 0.022], [0.08, 0.12]], got: [-40, 50]}}
      - {cases: [main/parameters/1000000/p=0.1], where: {gap: [0, 0.021], got: [-1.7, 3.4]}}
  - op: [elu, selu]
    checks: [values, shapes, memory]
    where: {x: [-0.25, 0]}
    version: "3.3.1"
    reason: "Defect: exp(x) - 1 in place of expm1 loses the digits of a small result."
    ways:
      - {op: elu, dtypes: [float32], where: {x: [-3.4e-08, -1.1e-38], got: 0, wanted: [-3.4e-08, -7.4e-39]}, max_error: 1.2e-07}
      - {op: elu, dtypes: [float32], where: {x: [-0.29, -2.4e-10]}, max_ulp: 68000}
      - {op: elu, dtypes: [float32], where: {x: [-3.4e-05, -2.4e-08], got/wanted: [0.506, 2.64]}, max_error: 1.2e-07}
      - {op: elu, dtypes: [float64], where: {x: [-9.4e-17, -5.5e-310], got: 0, wanted: [-9.4e-17, -1.6e-309]}, max_error: 2.3e-16}
      - {op: elu, dtypes: [float64], where: {x: [-0.55, -1e-20]}, max_ulp: 3.2e13}
      - {op: elu, dtypes: [float64], where: {x: [-1.8e-13, -3.7e-17], got/wanted: [0.509, 2.62]}, max_error: 2.3e-16}
      - {op: selu, dtypes: [float32], where: {x: [-3.6e-08, -1.4e-38], got: 0, wanted: [-6.1e-08, -2.5e-38]}, max_error: 2.1e-07}
      - {op: selu, dtypes: [float32], where: {x: [-0.21, -9.7e-11]}, max_ulp: 110000}
      - {op: selu, dtypes: [float32], where: {x: [-9e-05, -2.8e-08], got/wanted: [0.633, 2.52]}, max_error: 4.6e-07}
      - {op: selu, dtypes: [float64], where: {x: [-8.6e-17, -8.2e-310], got: 0, wanted: [-1.5e-16, -1.4e-309]}, max_error: 4e-16}
      - {op: selu, dtypes: [float64], where: {x: [-1.3e-08, -1.4e-20]}, max_ulp: 5e13}
      - {op: selu, dtypes: [float64], where: {x: [-2.7e-13, -3.5e-17], got/wanted: [0.634, 2.52]}, max_error: 8.5e-16}
  - op: elu
    checks: [values, shapes, gradient]
    also_in: [memory]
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
    ways:
      - {op: equal, dtypes: [bfloat16], where: {x1: [[-2.4e-08, -1.8e-46], [0, 0], [3.1e-46, 5.2e-07]], x2: [[-2e-08, -5.3e-46], [0, 0], [1.8e-46, 7.7e-07]], got: [0.986, 1.02]}}
      - {op: equal, dtypes: [float32], where: {x1: [[-1.9e06, -2.5e-63], [0, 0], [3.6e-63, 180000]], x2: [[-1.9e06, -1.9e-62], [0, 0], [3e-62, 180000]], got: [0.986, 1.02]}}
      - {op: not_equal, dtypes: [bfloat16], where: {x1: [[-4.8e-09, -1.6e-46], [0, 0], [1.4e-46, 1.3e-07]], x2: [[-6.3e-09, -3.6e-46], [0, 0], [5.1e-46, 6e-08]], got: 0, abs(wanted): [0.25, 4]}}
      - {op: not_equal, dtypes: [float32], where: {x1: [[-2.6e09, -1.9e-63], [0, 0], [2.6e-63, 4e07]], x2: [[-4.7e09, -6.5e-63], [0, 0], [8.3e-62, 4e07]], got: 0, abs(wanted): [0.25, 4]}}
  - op: [equal, not_equal]
    checks: [values]
    dtypes: [float64]
    where: {abs(x1): [0, 8], abs(x2): [0, 8]}
    cases: [special, exponents, related, moderate, scalar]
    version: "3.3.1"
    reason: "Defect: floats closer than 1e-15 compare equal."
    ways:
      - {op: equal, where: {x1: [[-20, -5e-324], [0, 0], [5e-324, 15]], x2: [[-20, -5e-324], [0, 0], [5e-324, 15]], got: [0.986, 1.02]}}
      - {op: not_equal, where: {x1: [[-18, -5e-324], [0, 0], [5e-324, 21]], x2: [[-18, -5e-324], [0, 0], [5e-324, 21]], got: 0, abs(wanted): [0.25, 4]}}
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
    ways:
      - {where: {x: [[-3.6e-08, -4.7e-56], [8e-56, 7.2e-08]], got: 0, wanted: [[-3.2e-08, -4.1e-55], [7.1e-56, 6.3e-08]]}, max_budgets: 4.1e06, max_error: 2.2e-07}
      - {where: {x: [[-0.02, -1.8e-09], [3.6e-09, 4400]]}, max_ulp: 140000}
      - {where: {x: [[-6.8e-06, -2.3e-08], [4.4e-08, 1.5e-05]], got/wanted: [0.507, 2.64]}, max_budgets: 3.7e06, max_error: 2.2e-07}
      - {where: {x: [[-7.1e-06, -2.5e-08], [5.2e-08, 7.2e12]], got/wanted: [0.512, 2.63]}, max_budgets: 3.7e06}
      - {where: {abs(x): [0.24, 4], got: inf}}
  - op: erfinv
    checks: [values]
    also_in: [shapes, memory]
    dtypes: [float64]
    where: {x: [[-0.1, 0.1], [0.97, 1]]}
    version: "3.3.1"
    reason: "Defect: ndtri((x + 1) / 2) rounds x + 1, which loses digits near 0 and near 1."
    ways:
      - {where: {x: [[-9.1e-17, -5e-324], [5e-324, 2e-16]], got: 0, wanted: [[-8.1e-17, -5e-324], [5e-324, 1.7e-16]]}, max_budgets: 2.2e15, max_error: 4e-16}
      - {where: {x: [[-0.04, -4.9e-20], [3.5e-19, 0.04], [0.97, 1]]}, max_ulp: 7.3e13}
      - {where: {abs(x): [0.04, 0.1]}, max_ulp: 68}
      - {where: {x: [[-2.6e-14, -3.5e-17], [6.6e-17, 5.6e-14]], got/wanted: [0.508, 2.62]}, max_budgets: 2e15, max_error: 4e-16}
      - {where: {abs(x): [0.24, 4], got: inf, abs(wanted): [1.4, 24]}}
  - op: exp
    checks: [values]
    where: {x: [-inf, -88.7], got: [2.9e-39, 3e-39]}
    dtypes: [float32]
    version: "3.3.1"
    reason: "Defect: the vector code clamps its input, so no result is below 2.9e-39."
    ways:
      - {where: {x: [[-inf, -inf], [-4.8e38, -85]], got: [2.89e-39, 2.98e-39]}, max_budgets: 1.6e06, max_error: 1.2e-38}
  - op: exp
    checks: [values]
    dtypes: [float64]
    where: {x: [-inf, -709], got: [5.5e-309, 5.6e-309]}
    version: "3.3.1"
    reason: "Defect: the vector code clamps its input, so no result is below 5.6e-309."
    ways:
      - {where: {x: [[-inf, -inf], [-1.7976931348623157e308, -650]]}, max_budgets: 9e14, max_error: 2.3e-308}
  - op: exp
    checks: [values, shapes, memory]
    dtypes: integers
    where: {x: [-inf, -88.7], got: [2.9e-39, 3e-39]}
    version: "3.3.1"
    reason: "Defect: the vector code clamps its input, so no result is below 2.9e-39."
    ways:
      - {dtypes: [int32], where: {x: [-2.5e09, -61], got: [2.89e-39, 2.98e-39]}, max_budgets: 1.6e06, max_error: 1.2e-38}
      - {dtypes: [int64], where: {x: [-1.2e19, -59], got: [2.89e-39, 2.98e-39]}, max_budgets: 1.6e06, max_error: 1.2e-38}
  - op: exp
    checks: [values]
    dtypes: [float16]
    where: {x: [-62, -53]}
    version: "3.3.1"
    reason: "Defect: the cast to float16 turns numbers near 1e-24 into numbers near 1e-4."
    ways:
      - {where: {x: [-60.4, -52], got/wanted: [1.71e19, 1.98e19], got: [4.49e-11, 0.0016]}, max_error: 0.00049}
      - {where: {x: [-63.3, -57.3]}, max_ulp: 16}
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
    ways:
      - {dtypes: [float32], where: {abs(x): [16, inf]}, max_budgets: 8200}
      - {dtypes: [float32], where: {x: [-inf, -16], got: [[-4100, -4e-09], [2.63e-08, 4100]]}, max_budgets: 870000}
      - {dtypes: [float32], where: {abs(x): [16, inf], abs(got): [256, 22000]}, max_budgets: 240000}
      - {dtypes: [float32, float64], max_budgets: 32}
      - {dtypes: [float64], where: {abs(x): [16, inf]}, max_budgets: 1e10}
  - op: group_norm
    checks: [values]
    also_in: [shapes, memory, gradient]
    dtypes: [float32, float64]
    max_budgets: 16
    version: "3.3.1"
    reason: "Defect: the variance is E[x**2] - E[x]**2, which also cancels in a small group of close values."
  - op: group_norm
    checks: [gradient]
    dtypes: [float32, float64]
    where: {abs(weight): [0, 0.05]}
    version: "3.3.1"
    reason: "Defect: the backward pass recovers x from (y - bias) / weight, which fails for a small weight."
    ways:
      - {dtypes: [float32], max_budgets: 8200}
      - {dtypes: [float32], where: {got: [[-4100, -4.19e-13], [1.46e-12, 4100]]}, max_budgets: 390000}
      - {dtypes: [float32], where: {got: 0}, max_budgets: 500000}
      - {dtypes: [float64], max_budgets: 4.4e12}
      - {dtypes: [float64], where: {got: [[-4100, -4.19e-13], [1.46e-12, 4100]]}, max_budgets: 2.1e14}
      - {dtypes: [float64], where: {got: 0}, max_budgets: 2.7e14}
  - op: hardsigmoid
    checks: [values, shapes, memory, gradient]
    dtypes: [float64]
    where: {abs(x): [0, 3]}
    max_ulp: 1e16
    version: "3.3.1"
    reason: "Convention: the documented slope is 0.1666667, not 1 / 6."
    ways:
      - {where: {x: [[-3.1, -1.3e-09], [1.1e-09, 3.1]]}, max_budgets: 9.4e08}
      - {where: {x: [[-3.1, -5.5e-07], [0, 0], [5.7e-07, 3.1]]}, max_ulp: 3.8e09}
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
    ways:
      - {where: {x1: [[-5.7e38, -3.1e-65], [0, 0], [3.8e-65, 5.8e38]], x2: [[-6.7e38, -5.9e-65], [0, 0], [6.4e-65, 5.9e38]], got: nan}}
      - {where: {x1: [[-1e-18, -3.8e-63], [0, 0], [2.2e-63, 2e-18]], x2: [[-4.2e-18, -1.6e-62], [0, 0], [2.1e-62, 2.4e-18]], got: 0, wanted: [8e-45, 2.5e-19]}, max_error: 4.4e-19}
      - {where: {x1: [[-inf, -inf], [-5.4e132, -3.2e-159], [0, 0], [4.4e-159, 3.1e132], [inf, inf], nan], abs(x2): [[0, 0], [3.2e-159, 8.3e132], [inf, inf], nan], got: nan, wanted: inf}}
      - {where: {abs(x1): [[0.81, 39], [7.4e29, 1.2e31], [1e37, 1.8e38]], abs(x2): [[1.5, 25], [1e16, 1.7e17], [9.7e28, 1.6e30], [1.6e37, 2.8e38]], got: inf}}
  - op: hypot
    checks: [values]
    dtypes: [float64]
    where: {wanted: [[0, 1e-153], [1.3e154, inf]]}
    version: "3.3.1"
    reason: "Defect: sqrt(x1**2 + x2**2) overflows and underflows in the squares."
    ways:
      - {where: {abs(x1): [[0, 0], [5e-324, 1.7976931348623157e308]], abs(x2): [[0, 0], [5e-324, 1.7976931348623157e308]], got: inf, wanted: [3.1e153, 1.7976931348623157e308]}}
      - {where: {x1: [[-9.4e-152, -5e-324], [0, 0], [5e-324, 8e-152]], x2: [[-4.3e-151, -5e-324], [0, 0], [5e-324, 1.9e-152]], got: 0, wanted: [3.3e-316, 3.3e-158]}, max_error: 7.6e-162}
      - {where: {x1: [[-5.8e-146, -5e-324], [5e-324, 6.8e-147]], x2: [[-2.4e-145, -5e-324], [5e-324, 2.7e-144]]}, max_ulp: 2e13}
      - {where: {abs(x1): [[inf, inf], nan], abs(x2): [[inf, inf], nan], got: nan, wanted: inf}}
      - {where: {abs(x1): [5e-324, 1.7976931348623157e308], abs(x2): [5e-324, 1.8e107], got/wanted: [0.723, 1.47]}, max_budgets: 1.9e15, max_error: 2.1e-162}
  - op: hypot
    checks: [shapes]
    cases: [promotion]
    max_ulp: 1e9
    dtypes: [float64]
    version: "3.3.1"
    reason: "Defect: each operand is squared in its own dtype, before promotion."
    ways:
      - {where: {x1: [[-12, -1.6e-07], [5.7e-08, 12]], x2: [[-12, -1.4e-08], [8.8e-11, 12]]}, max_ulp: 4e08}
  - op: [i0, i1]
    checks: [values, gradient]
    dtypes: [float32]
    where: {abs(x): [88.7, 92]}
    version: "3.3.1"
    reason: "Defect: overflows when exp(x) does, though the result is smaller."
    ways:
      - {op: i0, where: {got: inf, wanted: [2.1e36, 2.6e39]}}
      - {op: i0, where: {abs(got): inf}}
      - {op: i1, where: {abs(got): inf, wanted: [[-3.4e40, -5.1e34], [9e34, 6.1e39]]}}
      - {op: i1, where: {got: nan}}
  - op: [i0, i1]
    checks: [values]
    dtypes: [float64]
    where: {abs(x): [709.7, 714]}
    version: "3.3.1"
    reason: "Defect: overflows when exp(x) does, though the result is smaller."
    ways:
      - {op: i0, where: {got: inf, wanted: [[-1.7976931348623157e308, -1.1e302], [7.8e301, 1.7976931348623157e308]]}}
      - {op: i1, where: {abs(got): inf, abs(wanted): [1.2e302, 1.7976931348623157e308]}}
  - op: log_sigmoid
    checks: [values, shapes, memory]
    where: {x: [1, inf]}
    version: "3.3.1"
    reason: "Defect: log(1 + exp(-x)) in place of log1p loses the digits of a small result."
    ways:
      - {dtypes: [float32], where: {x: [16, 110], got: 0, wanted: [-6.3e-08, -5.6e-47]}, max_error: 2.4e-07}
      - {dtypes: [float32], where: {x: [1.6, 25]}, max_ulp: 54000}
      - {dtypes: [float32], where: {x: [10, 17.1], got/wanted: [0.506, 2.64]}, max_error: 2.4e-07}
      - {dtypes: [float64], where: {x: [1.7, 45]}, max_ulp: 2.9e13}
      - {dtypes: [float64], where: {x: [34, 800], got: 0, wanted: [-8.8e-16, -5e-324]}, max_error: 4.4e-16}
      - {dtypes: [float64], where: {x: [27.5, 40.1], got/wanted: [0.522, 2.59]}, max_error: 4.5e-16}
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
    ways:
      - {dtypes: [float32, float64], where: {x: [-inf, -16]}}
      - {dtypes: [float32, float64], where: {abs(x): [[inf, inf], nan], got: [-78.4, -61], wanted: -inf}}
      - {dtypes: [float32, float64], where: {abs(x): [16, inf], got/wanted: [0.42, 1.19]}}
      - {dtypes: [float32], where: {x: [16, inf]}, max_budgets: 8200}
      - {dtypes: [float32], where: {x: [16, inf], got/wanted: [0.0874, 0.709]}, max_budgets: 2.9e06}
      - {dtypes: [float32], where: {x: [16, inf], got/wanted: [0.42, 1.19]}, max_budgets: 1.7e06}
      - {dtypes: [float64], where: {x: [16, inf]}, max_budgets: 4.4e12}
      - {dtypes: [float64], where: {x: [16, inf], got/wanted: [0.0874, 0.709]}, max_budgets: 1.6e15}
      - {dtypes: [float64], where: {x: [16, inf], got/wanted: [0.42, 1.19]}, max_budgets: 9e14}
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
    ways:
      - {dtypes: [float32], where: {x1: [[-inf, -inf], [-1.6e60, -9.8e-42], [1e-41, 2.4e-33]], x2: [[-inf, -inf], [-2e61, -1.1e-41], [1.7e-42, 9.7e-34]], got/wanted: [0.395, 2.55]}, max_budgets: 1.9e06, max_error: 1.2e-38}
      - {dtypes: [float32], where: {x1: [[-3.1e54, -7.7e-40], [4.5e-39, 7.4e-30]], x2: [[-9.6e55, -1.8e-39], [2.8e-39, 7.1e-31]]}, max_ulp: 33000}
      - {dtypes: [float32], where: {x1: [[-inf, -inf], [-3.1e234, -2.7e-253], [0, 0], [2.7e-253, 3.1e234]], x2: [[-inf, -inf], [-9e129, -2.5e-206], [0, 0], [2.5e-206, 9e129]], abs(got): [9.76e-46, 6.8e-36]}, max_budgets: 1.9e06, max_error: 1.2e-38}
      - {dtypes: [float64], where: {x1: [[-inf, -inf], [-1.7976931348623157e308, -5e-324], [0, 0], [5e-324, 1.7976931348623157e308]], x2: [[-inf, -inf], [-1.7976931348623157e308, -5e-324], [0, 0], [5e-324, 1.7976931348623157e308]], got: [[-4e-306, -6.93e-315], [1.46e-314, 4e-306]]}, max_budgets: 1.2e15, max_error: 2.3e-308}
      - {dtypes: [float64], where: {x1: [[-1.7976931348623157e308, -5e-324], [5e-324, 1.9e-274]], abs(x2): [5e-324, 1.7976931348623157e308]}, max_ulp: 1.8e13}
  - op: logit
    checks: [values]
    dtypes: [float32]
    where: {x: [1e-45, 1.18e-38]}
    version: "3.3.1"
    reason: "Defect: the vector code takes a subnormal for the smallest normal number."
    ways:
      - {where: {got/wanted: [0.811, 1.05]}, max_budgets: 1.9e06}
  - op: logit
    checks: [values]
    dtypes: [float64]
    where: {x: [5e-324, 2.23e-308]}
    version: "3.3.1"
    reason: "Defect: the vector code takes a subnormal for the smallest normal number."
    ways:
      - {where: {got/wanted: [0.94, 1.02]}, max_ulp: 1.3e15}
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
    ways:
      - {op: matmul, dtypes: [int32], where: {x1: [16, inf], x2: [16, inf], got: [-2.18e09, -2.11e09]}}
      - {op: matmul, dtypes: [int32], where: {x1: [16, inf], x2: [16, inf], got/wanted: [0.84, 2.38]}}
      - {op: matmul, where: {x1: [16, inf], x2: [16, inf], got/wanted: [-1.13, -0.976]}}
      - {op: matmul, where: {abs(x1): [16, inf], abs(x2): [16, inf], got: 0, abs(wanted): [45, 720]}}
      - {op: matmul, where: {abs(x1): [16, inf], abs(x2): [16, inf], got: 0}}
      - {op: matmul, where: {abs(x1): [16, inf], abs(x2): [16, inf], abs(got): [0.0041, 1800]}}
      - {op: matmul, dtypes: [int64], where: {x1: [16, inf], x2: [16, inf], got: [-9.36e18, -9.09e18]}}
      - {op: matmul, dtypes: [int64], where: {x1: [16, inf], x2: [16, inf], got/wanted: [0.837, 2.38]}}
      - {op: tensordot, dtypes: [int32], where: {abs(x1): [16, inf], abs(x2): [16, inf], got: [-2.18e09, -2.11e09]}}
      - {op: tensordot, dtypes: [int32], where: {x1: [16, inf], abs(x2): [16, inf], got/wanted: [0.84, 2.38]}}
      - {op: tensordot, where: {x1: [16, inf], abs(x2): [16, inf], got/wanted: [-1.13, -0.977]}}
      - {op: tensordot, where: {abs(x1): [16, inf], abs(x2): [16, inf], got: 0}}
      - {op: tensordot, dtypes: [int64], where: {abs(x1): [16, inf], abs(x2): [16, inf], got: [-9.36e18, -9.09e18]}}
      - {op: tensordot, dtypes: [int64], where: {abs(x1): [16, inf], abs(x2): [16, inf], got/wanted: [0.841, 2.38]}}
  - op: max_pool2d
    checks: [values]
    where: {wanted: nan}
    version: "3.3.1"
    reason: "Defect: NaN is dropped unless it comes last in its window."
    ways:
      - {dtypes: [float16, float32, float64], where: {abs(x): [[inf, inf], nan], got: [[-560, -1.36e-09], [4.58e-12, 88]]}}
  - op: max_pool2d
    checks: [values]
    where: {wanted: [-inf, -3.4e38], got: [-3.41e38, -3.4e38]}
    dtypes: [float32, float64]
    version: "3.3.1"
    reason: "Defect: a window of -inf gives the lowest float32."
    ways:
      - {where: {abs(x): [[inf, inf], nan], wanted: -inf}}
      - {dtypes: [float64], where: {x: [-inf, -16]}}
      - {dtypes: [float64], where: {abs(x): [16, inf], got/wanted: [0.404, 1.09]}}
      - {dtypes: [float64], where: {abs(x): [16, inf], got/wanted: [0.761, 1.2]}, max_budgets: 1.9e15}
  - op: mish
    checks: [values, shapes, memory, gradient]
    where: {x: [-inf, -1.5]}
    version: "3.3.1"
    reason: "Defect: log(1 + exp(x)) in place of log1p loses the digits of a small result."
    ways:
      - {dtypes: [float32], where: {x: [-23, -1.7]}, max_ulp: 230000}
      - {dtypes: [float32], where: {x: [-92, -16], got: 0, wanted: [-1.1e-06, -6.8e-38]}, max_budgets: 3.9e06, max_error: 4e-06}
      - {dtypes: [float32], where: {x: [-17.1, -10.6], got/wanted: [0.506, 2.64]}, max_budgets: 2.2e06, max_error: 4e-06}
      - {dtypes: [float32], where: {x: [-18, -3.2]}, max_budgets: 8200}
      - {dtypes: [float32], where: {x: [-92, -16], got: 0, wanted: [[-8.9e14, -1.1e-41], [7.2e-42, 6.1e14]]}, max_budgets: 300000}
      - {dtypes: [float32], where: {x: [-17.1, -12.7], got/wanted: [0.506, 2.64]}, max_budgets: 270000}
      - {dtypes: [float64], where: {x: [-49, -1.9]}, max_ulp: 7.8e13}
      - {dtypes: [float64], where: {x: [-800, -33], got: 0, wanted: [[-2.3e-12, -5e-324], [5e-324, 2.2e-12]]}, max_budgets: 2.1e15, max_error: 2.4e-14}
      - {dtypes: [float64], where: {x: [-39.5, -28.8], got/wanted: [0.517, 2.58]}, max_budgets: 1.2e15, max_error: 1.7e-14}
      - {dtypes: [float64], where: {x: [-42, -3.9]}, max_budgets: 4.4e12}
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
    ways:
      - {where: {x: [1.6e11, 1.7e37], got: 0, wanted: [[-1.1e-30, -6.7e-38], [7.2e-38, 5.3e-23]]}, max_budgets: 2.1e06, max_error: 1.1e-22}
      - {where: {x: [6.5e09, 8.5e23]}, max_ulp: 270000}
      - {where: {x: [4.7e10, 5.8e22], got/wanted: [0.506, 2.64]}, max_budgets: 1.5e06, max_error: 1.1e-22}
  - op: polygamma
    checks: [values]
    dtypes: [float64]
    where: {x: [9e15, 1.7976931348623157e308]}
    version: "3.3.1"
    reason: "Defect: the series loses accuracy, or gives 0, once x + 1 rounds to x."
    ways:
      - {where: {x: [8.1e78, 1.7976931348623157e308], got: 0, wanted: [[-3.7e-213, -8.4e-311], [9.9e-309, 1.4e-160]]}, max_budgets: 1.2e15, max_error: 6.3e-162}
      - {where: {x: [6.2e74, 2.3e164]}, max_ulp: 1.4e14}
      - {where: {x: [3.7e12, 8.3e296], got/wanted: [0.515, 2.5]}, max_budgets: 8.9e14, max_error: 5.9e-162}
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
    ways:
      - {op: pow, where: {x1: [[-5e20, -9.6e-10], [8.9e-10, 1.2e21]], x2: [0.00044, 370], got/wanted: [0.99, 1.02]}}
      - {op: trunc, where: {x: [[-1.1e19, -6.1e15], [6.3e15, 1.2e19]], got/wanted: [0.99, 1.01]}}
      - {op: trunc, where: {abs(x): [2.3e18, 3.7e19], got/wanted: [-1.01, -0.99]}}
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
    where: {abs(x2): inf}
    dtypes: floats
    version: "3.3.1"
    reason: "Defect: an infinity of either sign is placed at the end."
    ways:
      - {dtypes: [float32, float64], where: {got: [32.5, 33.5]}}
      - {dtypes: [float32, float64], where: {abs(x1): [[inf, inf], nan], got/wanted: [0.825, 1.59]}}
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
    ways:
      - {where: {x: [-30000, -1.1]}, max_budgets: 3.5e07}
  - op: silu
    checks: [gradient]
    dtypes: [float32]
    where: {x: [-inf, -84]}
    version: "3.3.1"
    reason: "Defect: exp(-x) overflows in the backward pass."
    ways:
      - {where: {x: [-26000, -81], got: nan}}
      - {where: {x: [-96.8, -77.8], abs(got): inf, abs(wanted): [1.1e-43, 2.8e-29]}}
  - op: silu
    checks: [gradient]
    dtypes: [float64]
    where: {x: [-inf, -700]}
    version: "3.3.1"
    reason: "Defect: exp(-x) overflows in the backward pass."
    ways:
      - {where: {x: [-26000, -610], got: nan}}
      - {where: {abs(x): [170, 2900], abs(got): inf}}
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
    ways:
      - {dtypes: [float32, float64], where: {abs(x): [16, inf], got: [4.78e-36, 8e-23]}}
      - {dtypes: [float32], where: {x: [16, inf]}, max_budgets: 8200}
      - {dtypes: [float32], where: {x: [16, inf], got/wanted: [0.934, 2.33]}, max_budgets: 410000}
      - {dtypes: [float64], where: {x: [16, inf]}, max_budgets: 4.4e12}
      - {dtypes: [float64], where: {x: [16, inf], got/wanted: [0.934, 2.33]}, max_budgets: 2.2e14}
  - op: softmax
    checks: [gradient]
    where: {abs(wanted): [0, 1e-12], abs(got): [0, 1e-12], abs(x): [32, inf]}
    dtypes: [float64]
    version: "3.3.1"
    reason: "Defect: inputs are clamped at 64 below the maximum, so even -inf keeps a weight of 1.6e-28."
    ways:
      - {dtypes: [float64], max_budgets: 2.6e12}
      - {dtypes: [float64], where: {abs(got): [3.51e-34, 3.8e-25]}}
  - op: softmax
    checks: [values]
    dtypes: [float32]
    where: {wanted: nan}
    version: "3.3.1"
    reason: "Defect: the clamp swallows NaN, so a row with NaN or inf gives numbers."
    ways:
      - {where: {abs(x): [[inf, inf], nan], got: [6.34e-97, 92]}}
  - op: softplus
    checks: [values, shapes, memory]
    where: {x: [-inf, -1]}
    version: "3.3.1"
    reason: "Defect: log(1 + exp(x)) in place of log1p loses the digits of a small result."
    ways:
      - {dtypes: [float32], where: {x: [-110, -16], got: 0, wanted: [1.7e-46, 6.3e-08]}, max_error: 2.4e-07}
      - {dtypes: [float32], where: {x: [-25, -1.7]}, max_ulp: 54000}
      - {dtypes: [float32], where: {x: [-17.1, -10], got/wanted: [0.506, 2.64]}, max_error: 2.4e-07}
      - {dtypes: [float64], where: {x: [-53, -1.6]}, max_ulp: 2.9e13}
      - {dtypes: [float64], where: {x: [-810, -33], got: 0, wanted: [5e-324, 3.8e-15]}, max_error: 4.5e-16}
      - {dtypes: [float64], where: {x: [-40, -27.8], got/wanted: [0.508, 2.62]}, max_error: 4.5e-16}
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
    ways:
      - {where: {x: [-2.9e-38, -1.3e-58], got: inf, wanted: nan}}
      - {where: {x: 0, got: 0}}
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
    ways:
      - {where: {got: [[-920, -2.53e-07], [3.41e-07, 800]]}}
      - {where: {abs(x): [16, inf], got: 0}}
  - op: sum
    checks: [values, shapes, memory]
    dtypes: [uint8]
    where: {wanted: [256, inf]}
    version: "3.3.1"
    reason: "Convention: integers narrower than 32 bits are summed in their own dtype."
    ways:
      - {where: {x: [16, inf], got: [3.41e-07, 1300]}}
      - {where: {got: [4.29e-07, 1300]}}
      - {where: {x: [16, inf], got: 0}}
  - op: sum
    checks: [values, shapes]
    dtypes: [int16]
    where: {abs(wanted): [32768, inf]}
    version: "3.3.1"
    reason: "Convention: integers narrower than 32 bits are summed in their own dtype."
    ways:
      - {where: {abs(x): [16, inf], got: [[-3.5e07, -256], [256, 200000]]}}
      - {where: {got: [[-1.4e07, -256], [256, 200000]]}}
      - {where: {abs(x): [16, inf], abs(got): [0.0234, 4100]}}
  - op: trace
    checks: [values]
    dtypes: [int32]
    where: {wanted: [[-inf, -2147483649], [2147483648, inf]]}
    version: "3.3.1"
    reason: "Convention: integers accumulate in their own dtype, where the array API standard has 64 bits."
    ways:
      - {where: {x: [16, inf], abs(got): [273000, 3.5e10]}}
      - {where: {abs(x): [16, inf], got/wanted: [-1.25, -0.799]}}
      - {where: {x: [16, inf], abs(got): [2.05e-05, 4100]}}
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
    ways:
      - {dtypes: [float32, float64], where: {abs(x): [[inf, inf], nan], abs(got): [9.76e-10, 4100]}}
  - op: vector_norm
    checks: [gradient]
    dtypes: [float64]
    max_ulp: 1e9
    version: "3.3.1"
    reason: "Convention: the backward pass adds 1e-12 to the norm that it divides by."
    ways:
      - {max_budgets: 1.1e06}
  - op: vector_norm
    checks: [gradient]
    dtypes: [float32, float64]
    cases: [ties, constant, whole]
    where: {ord: inf}
    version: "3.3.1"
    reason: "Defect: in the infinity norm, each of several equal maxima gets the whole gradient."
    ways:
      - {where: {got: [[-520, -5.76e-06], [4.68e-06, 560]]}}
