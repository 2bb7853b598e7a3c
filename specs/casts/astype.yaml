op: astype
description: Rounds to nearest even, and truncates to an integer. The dtype arrives as its name.
kind: elementwise
reference: reference.py:astype
alternatives: reference.py:other_casts
inputs:
  x: {range: [-300, 300], special: [448, 464, 57344, 61440, 65504, 65520]}  # where narrow floats end
attributes:
  dtype:
    values: [float32, float64, float16, bfloat16, float8_e4m3fn, float8_e5m2,
             int64, int32, int16, int8, uint64, uint32, uint16, uint8, bool]
dtypes: [all]
tolerance: exact
signed_zero: true
gradient: false
examples:
  - {x: [1.9, -1.9], dtype: int32, gives: [1, -1]}
  - {x: [0, 0.5, nan], dtype: bool, gives: [false, true, true]}
