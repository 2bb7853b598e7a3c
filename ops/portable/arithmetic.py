"""Arithmetic."""

from .table import FLOATS, NUMBERS, OPS, SIGNED, Op, native

OPS |= {
    "add": Op(native("add"), lambda xp, dy, a, b: (dy, dy), NUMBERS),
    "subtract": Op(native("subtract"), lambda xp, dy, a, b: (dy, -dy), NUMBERS),
    "divide": Op(native("divide"), lambda xp, dy, a, b: (dy / b, -dy * (a / b) / b)),
    "negative": Op(native("negative"), lambda xp, dy, x: -dy, FLOATS + SIGNED),
    "round": Op(lambda xp, x: xp.rint(x) if x.dtype.kind == "f" else x.copy(), None, NUMBERS),
    "maximum": Op(native("maximum"), lambda xp, dy, a, b: (dy * (a >= b), dy * (b > a)), NUMBERS),
    "remainder": Op(native("remainder"), lambda xp, dy, a, b: (dy, -dy * xp.floor_divide(a, b)), NUMBERS),
    "floor_divide": Op(native("floor_divide"), None, NUMBERS),
    "pow": Op(
        # NumPy takes a square root for an exponent that is one 0.5, which is wrong at -0 and -inf.
        lambda xp, a, b: xp.power(*(xp.array(x, ndmin=1) for x in xp.broadcast_arrays(a, b))).reshape(
            xp.broadcast(a, b).shape
        ),
        lambda xp, dy, a, b: (dy * (b * xp.power(a, b - 1)), dy * (xp.power(a, b) * xp.log(a))),
        NUMBERS,
    ),
}
