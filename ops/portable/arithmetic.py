"""Arithmetic."""

from optest import Array

from .library import Library
from .table import FLOATS, NUMBERS, OPS, SIGNED, Op, native, op

OPS |= {
    "add": Op(native("add"), lambda xp, dy, a, b: (dy, dy), NUMBERS),
    "subtract": Op(native("subtract"), lambda xp, dy, a, b: (dy, -dy), NUMBERS),
    "divide": Op(native("divide"), lambda xp, dy, a, b: (dy / b, -dy * (a / b) / b)),
    "negative": Op(native("negative"), lambda xp, dy, x: -dy, FLOATS + SIGNED),
    "maximum": Op(native("maximum"), lambda xp, dy, a, b: (dy * (a >= b), dy * (b > a)), NUMBERS),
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


def _rounding(name: str) -> Op:
    return Op(lambda xp, x: getattr(xp, name)(x) if x.dtype.kind == "f" else x.copy(), None, NUMBERS)


OPS |= {
    "round": _rounding("rint"),
    **{name: _rounding(name) for name in ("ceil", "floor", "trunc")},
    "abs": Op(native("abs"), lambda xp, dy, x: dy * xp.sign(x), NUMBERS),
    "positive": Op(native("copy"), lambda xp, dy, x: dy, NUMBERS),
    "sign": Op(lambda xp, x: xp.where(x == x, xp.sign(x), x), None, NUMBERS),
    "multiply": Op(native("multiply"), lambda xp, dy, a, b: (dy * b, dy * a), NUMBERS),
    "square": Op(native("square"), lambda xp, dy, x: 2 * dy * x, NUMBERS),
    "reciprocal": Op(lambda xp, x: 1 / x, lambda xp, dy, x: -dy / x / x),
    "minimum": Op(native("minimum"), lambda xp, dy, a, b: (dy * (a <= b), dy * (b < a)), NUMBERS),
    "copysign": Op(
        native("copysign"), lambda xp, dy, a, b: (dy * xp.copysign(1, a * b), xp.zeros_like(dy)), signed_nan=True
    ),
}


# In float32, CuPy would flush a subnormal `rest`, though `rest + b` is normal.
@op("remainder", NUMBERS, wide=True)
def remainder(xp: Library, a: Array, b: Array) -> Array:
    if a.dtype.kind != "f":
        return xp.remainder(a, b)
    rest = xp.fmod(a, b)  # exact, which a - floor(a / b) * b is not
    return xp.where(rest == 0, xp.copysign(rest, b), xp.where((rest < 0) != (b < 0), rest + b, rest))


OPS["remainder"].backward = lambda xp, dy, a, b: (dy, -dy * xp.floor_divide(a, b))


@op("nextafter")
def nextafter(xp: Library, a: Array, b: Array) -> Array:
    if xp.dtype_name == "float64":
        return xp.nextafter(a, b)
    # The neighbour is one bit pattern away. The library's would step in float32, and CuPy's skips subnormals.
    stored = xp.store(a)
    unsigned, sign_bit = f"uint{8 * stored.itemsize}", 1 << 8 * stored.itemsize - 1
    bits = xp.where(a == 0, xp.signbit(b).astype(xp.int64) * sign_bit, stored.view(unsigned))
    is_outward = (a == 0) | ((b > a) == (a > 0))
    moved = (bits + xp.where(is_outward, 1, -1)).astype(unsigned)
    moved = xp.load(moved.view(stored.dtype), FLOATS, wide=False)
    return xp.where(a == b, b, xp.where(xp.isnan(a) | xp.isnan(b), xp.nan, moved))


@op("clip", NUMBERS)
def clip(xp: Library, x: Array, *, min: int | None = None, max: int | None = None) -> Array:
    x = x.copy() if min is None else xp.maximum(x, min)
    return x if max is None else xp.minimum(x, max)


OPS["clip"].backward = lambda xp, dy, x, **ends: dy * (clip(xp, x, **ends) == x)
