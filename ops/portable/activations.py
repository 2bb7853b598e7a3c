"""Activations."""

import math

from optest import Array

from .library import Library
from .table import FLOATS, OPS, SIGNED, Op


def sigmoid(xp: Library, x: Array) -> Array:
    return 1 / (1 + xp.exp(-x))


def softplus(xp: Library, x: Array) -> Array:
    return xp.maximum(x, 0) + xp.log1p(xp.exp(-xp.abs(x)))


def _normal_cdf(xp: Library, x: Array) -> Array:
    return 0.5 * xp.special.erfc(-x / math.sqrt(2))


OPS |= {
    "relu": Op(lambda xp, x: xp.maximum(x, 0), lambda xp, dy, x: dy * (x > 0), FLOATS + SIGNED),
    "sigmoid": Op(sigmoid, lambda xp, dy, x: dy * sigmoid(xp, x) * sigmoid(xp, -x)),
    "softplus": Op(softplus, lambda xp, dy, x: dy * sigmoid(xp, x)),
    "gelu": Op(
        lambda xp, x: x * _normal_cdf(xp, x),
        lambda xp, dy, x: dy * (_normal_cdf(xp, x) + x * xp.exp(-x * x / 2) / math.sqrt(2 * math.pi)),
    ),
}


_SELU_SCALE, _SELU_ALPHA = 1.0507009873554805, 1.6732632423543772


def _silu_grad(xp: Library, dy: Array, x: Array) -> Array:
    # dy comes last: its product with the sigmoid alone may be flushed, where the gradient is normal.
    return dy * (sigmoid(xp, x) * (1 + x * sigmoid(xp, -x)))


def _gelu_logit(x: Array) -> Array:
    return math.sqrt(8 / math.pi) * x * (1 + 0.044715 * x * x)


def _gelu_tanh_grad(xp: Library, dy: Array, x: Array) -> Array:
    z, slope = _gelu_logit(x), math.sqrt(8 / math.pi) * (1 + 3 * 0.044715 * x * x)
    return dy * sigmoid(xp, z) * (1 + x * sigmoid(xp, -z) * slope)


def _mish_grad(xp: Library, dy: Array, x: Array) -> Array:
    t = xp.tanh(softplus(xp, x))
    return dy * (t + x * (1 - t * t) * sigmoid(xp, x))


def _elu(xp: Library, x: Array, *, alpha: float = 1.0) -> Array:
    return xp.where(x > 0, x, alpha * xp.expm1(x))


def _elu_grad(xp: Library, dy: Array, x: Array, *, alpha: float = 1.0) -> Array:
    return xp.where(x > 0, dy, dy * alpha * xp.exp(x))


def _leaky(xp: Library, y: Array, x: Array, *, negative_slope: float = 0.01) -> Array:
    return xp.where(x > 0, y, y * negative_slope)


def _clamp(xp: Library, x: Array, low: float, high: float) -> Array:
    return xp.minimum(xp.maximum(x, low), high)


def _hardsigmoid(xp: Library, x: Array) -> Array:
    return _clamp(xp, x + 3, 0, 6) / 6


OPS |= {
    "silu": Op(lambda xp, x: x * sigmoid(xp, x), _silu_grad),
    "gelu_tanh": Op(lambda xp, x: x * sigmoid(xp, _gelu_logit(x)), _gelu_tanh_grad),
    "mish": Op(lambda xp, x: x * xp.tanh(softplus(xp, x)), _mish_grad),
    "log_sigmoid": Op(lambda xp, x: -softplus(xp, -x), lambda xp, dy, x: dy * sigmoid(xp, -x)),
    "leaky_relu": Op(lambda xp, x, **slope: _leaky(xp, x, x, **slope), _leaky),
    "elu": Op(_elu, _elu_grad),
    "selu": Op(
        lambda xp, x: _SELU_SCALE * _elu(xp, x, alpha=_SELU_ALPHA),
        lambda xp, dy, x: _SELU_SCALE * _elu_grad(xp, dy, x, alpha=_SELU_ALPHA),
    ),
    "hardsigmoid": Op(_hardsigmoid, lambda xp, dy, x: dy * (xp.abs(x) < 3) / 6),
    "hardswish": Op(
        lambda xp, x: x * _hardsigmoid(xp, x), lambda xp, dy, x: dy * (_hardsigmoid(xp, x) + x * (xp.abs(x) < 3) / 6)
    ),
    "hardtanh": Op(lambda xp, x: _clamp(xp, x, -1, 1), lambda xp, dy, x: dy * (xp.abs(x) < 1)),
    "relu6": Op(lambda xp, x: _clamp(xp, x, 0, 6), lambda xp, dy, x: dy * ((x > 0) & (x < 6))),
    "softsign": Op(lambda xp, x: x / (1 + xp.abs(x)), lambda xp, dy, x: dy / (1 + xp.abs(x)) ** 2),
    "swiglu": Op(
        lambda xp, gate, up: gate * sigmoid(xp, gate) * up,
        lambda xp, dy, gate, up: (_silu_grad(xp, dy * up, gate), dy * gate * sigmoid(xp, gate)),
    ),
}
