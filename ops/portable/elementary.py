"""Elementary functions."""

import math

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


OPS |= {
    "cos": Op(native("cos"), lambda xp, dy, x: -dy * xp.sin(x)),
    "tan": Op(native("tan"), lambda xp, dy, x: dy / xp.cos(x) ** 2),
    "sinh": Op(native("sinh"), lambda xp, dy, x: dy * xp.cosh(x)),
    "acos": Op(native("arccos"), lambda xp, dy, x: -dy / xp.sqrt((1 - x) * (1 + x))),
    "asin": Op(native("arcsin"), lambda xp, dy, x: dy / xp.sqrt((1 - x) * (1 + x))),
    "atan": Op(native("arctan"), lambda xp, dy, x: dy / (1 + x * x)),
    "acosh": Op(native("arccosh"), lambda xp, dy, x: dy / xp.sqrt((x - 1) * (x + 1))),
    "asinh": Op(native("arcsinh"), lambda xp, dy, x: dy / xp.hypot(x, 1)),
    "atanh": Op(native("arctanh"), lambda xp, dy, x: dy / ((1 - x) * (1 + x))),
    "log2": Op(native("log2"), lambda xp, dy, x: dy / (x * math.log(2))),
    "log10": Op(native("log10"), lambda xp, dy, x: dy / (x * math.log(10))),
    "exp2": Op(native("exp2"), lambda xp, dy, x: dy * xp.exp2(x) * math.log(2)),
    "atan2": Op(native("arctan2"), lambda xp, dy, a, b: (dy * b / (a * a + b * b), -dy * a / (a * a + b * b))),
    "rsqrt": Op(lambda xp, x: 1 / xp.sqrt(x), lambda xp, dy, x: -0.5 * dy / (x * xp.sqrt(x))),
}
