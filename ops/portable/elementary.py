"""Elementary functions."""

from .table import NUMBERS, OPS, Op, native

OPS |= {
    "exp": Op(lambda xp, x: xp.exp(xp.floating(x)), lambda xp, dy, x: dy * xp.exp(x), NUMBERS),
    "expm1": Op(native("expm1"), lambda xp, dy, x: dy * xp.exp(x)),
    "log": Op(lambda xp, x: xp.log(xp.floating(x)), lambda xp, dy, x: dy / x, NUMBERS),
    "log1p": Op(native("log1p"), lambda xp, dy, x: dy / (1 + x)),
    "sin": Op(native("sin"), lambda xp, dy, x: dy * xp.cos(x)),
    "cosh": Op(native("cosh"), lambda xp, dy, x: dy * xp.sinh(x)),
    "tanh": Op(native("tanh"), lambda xp, dy, x: dy * (1 - xp.tanh(x) ** 2)),
    "sqrt": Op(native("sqrt"), lambda xp, dy, x: dy / (2 * xp.sqrt(x))),
    "hypot": Op(native("hypot"), lambda xp, dy, a, b: (dy * (a / xp.hypot(a, b)), dy * (b / xp.hypot(a, b)))),
    "logaddexp": Op(native("logaddexp"), lambda xp, dy, a, b: (dy / (1 + xp.exp(b - a)), dy / (1 + xp.exp(a - b)))),
}
