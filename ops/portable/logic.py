"""Comparisons, logic, bits, selection and casts."""

from .table import EVERYTHING, INTEGERS, NUMBERS, OPS, Op, native

_COMPARISONS = ("less", "less_equal", "greater", "greater_equal", "isfinite", "isinf", "isnan")
OPS |= {
    **{name: Op(native(name), None, NUMBERS) for name in _COMPARISONS},
    **{name: Op(native(name), None, EVERYTHING) for name in ("equal", "not_equal")},
    **{f"logical_{name}": Op(native(f"logical_{name}"), None, ("bool",)) for name in ("and", "or", "xor", "not")},
    **{f"bitwise_{name}": Op(native(f"bitwise_{name}"), None, (*INTEGERS, "bool")) for name in ("and", "or", "xor")},
    **{f"bitwise_{side}_shift": Op(native(f"{side}_shift"), None, INTEGERS) for side in ("left", "right")},
    "bitwise_invert": Op(native("invert"), None, (*INTEGERS, "bool")),
    "signbit": Op(native("signbit"), signed_nan=True),
    "where": Op(native("where"), lambda xp, dy, c, a, b: (None, dy * c, dy * ~c), EVERYTHING, indices=(0,)),
    # Storing does the conversion.
    "astype": Op(lambda xp, x, dtype: x.copy(), None, (*EVERYTHING, "float8_e4m3fn", "float8_e5m2")),
}
