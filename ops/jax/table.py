"""The catalogue's ops in JAX's own words. Nothing is repaired. Norms and losses are Flax's and Optax's, not JAX's."""

import math
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax, nn, random
from jax.scipy import special

import optest

from ..library import Table, lacks, register

_NUMPY = """abs acos acosh add all any argmax argmin argsort asin asinh atan atan2 atanh bitwise_and
    bitwise_invert bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor broadcast_arrays broadcast_to ceil
    clip concat copysign cos cosh count_nonzero cumulative_prod cumulative_sum diff divide equal exp exp2 expand_dims
    expm1 flip floor floor_divide greater greater_equal hypot isfinite isinf isnan less less_equal log log10 log1p log2
    logaddexp logical_and logical_not logical_or logical_xor matmul matrix_transpose max maximum mean min minimum
    moveaxis multiply negative nextafter nonzero not_equal permute_dims positive pow prod reciprocal remainder repeat
    reshape roll round searchsorted sign signbit sin sinc sinh sort sqrt square squeeze stack std subtract sum take
    take_along_axis tan tanh tensordot tril triu trunc unstack var vecdot where"""
_LINALG = "cross diagonal outer trace vector_norm"
_NN = "elu leaky_relu log_sigmoid log_softmax logsumexp mish relu relu6 selu sigmoid silu softmax softplus"
_SPECIAL = "digamma erf erfc erfinv i0 i1 logit ndtr xlog1py xlogy"
_MISSING = r"x\.dtype=\S+ is not supported"
_PRECISION = {
    "divide": "fast_math",  # multiplies by the reciprocal of a broadcast divisor
    **dict.fromkeys(("cosh", "sinh", "exp2"), "fast_math"),  # exp of a rounded argument
    **dict.fromkeys(("cumulative_sum", "cumulative_prod"), "half_accumulate"),
}


def _per_axis(value: Any, count: int) -> tuple[int, ...]:
    return (value,) * count if isinstance(value, int) else tuple(value)


def _convolve(x: Any, weight: Any, stride: Any = 1, padding: Any = 0, dilation: Any = 1, groups: int = 1) -> Any:
    stride, padding, dilation = (_per_axis(each, x.ndim - 2) for each in (stride, padding, dilation))
    both_sides = [(each, each) for each in padding]
    return lax.conv_general_dilated(x, weight, stride, both_sides, rhs_dilation=dilation, feature_group_count=groups)


def _max_pool2d(x: Any, kernel_size: Any, stride: Any, padding: Any = 0) -> Any:
    window, strides = ((1, 1, *_per_axis(each, 2)) for each in (kernel_size, stride))
    both_sides = [(each, each) for each in (0, 0, *_per_axis(padding, 2))]
    return lax.reduce_window(x, -math.inf, lax.max, window, strides, both_sides)


def _attention(q: Any, k: Any, v: Any, mask: Any = None, causal: bool = False, scale: float | None = None) -> Any:
    """The catalogue has [..., heads, length, depth], and JAX [batch, length, heads, depth]."""

    def batched(x: Any) -> Any:
        return x.reshape(math.prod(x.shape[:-3]), math.prod(x.shape[-3:-2]), *x.shape[-2:])

    inputs = (batched(each).swapaxes(1, 2) for each in (q, k, v))
    y = nn.dot_product_attention(*inputs, mask=None if mask is None else batched(mask), is_causal=causal, scale=scale)
    return y.swapaxes(1, 2).reshape(q.shape)


def _scatter_add(x: Any, indices: Any, updates: Any, axis: int = -1) -> Any:
    places = list(jnp.indices(indices.shape, sparse=True))
    places[axis] = indices
    return x.at[tuple(places)].add(updates)


_KERNELS: Table = {
    **{name: getattr(jnp, name) for name in _NUMPY.split()},
    **{name: getattr(jnp.linalg, name) for name in _LINALG.split()},
    **{name: getattr(nn, name) for name in _NN.split()},
    **{name: getattr(special, name) for name in _SPECIAL.split()},
    **dict.fromkeys(("attention", "grouped_attention", "masked_attention"), _attention),
    **dict.fromkeys(("conv1d", "conv2d"), _convolve),
    "astype": lambda x, dtype: jnp.astype(x, dtype),
    "embedding": lambda weight, indices: jnp.take(weight, indices, axis=0),
    "gather": lambda x, indices, axis=-1: jnp.take_along_axis(x, indices, axis),
    "gelu": lambda x: nn.gelu(x, approximate=False),
    "gelu_tanh": nn.gelu,
    "hardsigmoid": nn.hard_sigmoid,
    "hardswish": nn.hard_swish,
    "hardtanh": nn.hard_tanh,
    "lgamma": special.gammaln,
    "max_pool2d": _max_pool2d,
    "polygamma": lambda x, n: special.polygamma(n, x),
    "rsqrt": lax.rsqrt,
    "scatter_add": _scatter_add,
    "softsign": nn.soft_sign,
    "tile": lambda x, repetitions: jnp.tile(x, repetitions),
    "topk": lambda x, k, axis=-1, largest=True: lax.top_k(x, k, axis=axis) if largest else lacks("smallest k"),
}

_SAMPLERS: Table = {
    "bernoulli": lambda key, p: random.bernoulli(key, p).astype(p.dtype),
    "beta": lambda key, a, b: random.beta(key, a, b, dtype=a.dtype),
    "categorical": lambda key, probabilities: random.categorical(key, jnp.log(probabilities)),
    "dirichlet": lambda key, alpha: random.dirichlet(key, alpha, dtype=alpha.dtype),
    "exponential": lambda key, rate: random.exponential(key, rate.shape, rate.dtype) / rate,
    "gamma": lambda key, alpha: random.gamma(key, alpha, dtype=alpha.dtype),
    "normal": lambda key, mean, std: mean + std * random.normal(key, mean.shape, mean.dtype),
    "poisson": lambda key, rate: random.poisson(key, rate).astype(rate.dtype),
    "randint": lambda key, low, high: random.randint(key, low.shape, low, high, low.dtype),
    "uniform": lambda key, low, high: random.uniform(key, low.shape, low.dtype, low, high),
}

Mode = Callable[[str, Callable[..., Any]], Callable[..., Any]]


def _seeded(draw: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *parameters, seed: draw(random.key(seed), *parameters)


def backend_of(name: str, mode: Mode = lambda op, function: function) -> optest.Backend:
    """`mode(op, function)` gives the form in which each function is called."""
    backend = optest.Backend(
        name,
        "jax",
        "cpu",
        flush_subnormals=True,  # documented among JAX's "sharp bits"
        x64=True,
        validates=True,
        library=f"jax {jax.__version__}",
        known_failures="jax.known.yaml",
    )
    kernels = {op: mode(op, function) for op, function in _KERNELS.items()}
    samplers = {op: _seeded(mode(op, draw)) for op, draw in _SAMPLERS.items()}
    return register(backend, kernels | samplers, _MISSING, _PRECISION)
