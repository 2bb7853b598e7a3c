"""The catalogue's ops in Paddle's own words. Nothing is repaired."""

import math
from collections.abc import Callable
from typing import Any

import paddle
import paddle.nn.functional as F
from paddle import distribution

import optest

from ..library import Table, all_axes, lacks, register

_SAME_NAME = """abs acos acosh add asin asinh atan atan2 atanh bitwise_and bitwise_invert bitwise_left_shift bitwise_or
    bitwise_right_shift bitwise_xor broadcast_to ceil copysign cos cosh diff digamma divide equal erf erfinv exp
    expm1 floor floor_divide greater_equal hypot i0 i1 isfinite isinf isnan less_equal lgamma log log10 log1p log2
    logaddexp logical_and logical_not logical_or logical_xor logit matmul matrix_transpose maximum minimum moveaxis
    multiply nextafter not_equal outer polygamma positive pow reciprocal remainder reshape round rsqrt searchsorted sign
    signbit sin sinc sinh sqrt square squeeze stack subtract tan tanh tensordot topk trunc unstack vecdot where"""
_FUNCTIONAL = """binary_cross_entropy_with_logits conv1d conv2d cross_entropy elu gelu hardsigmoid hardswish hardtanh
    kl_div l1_loss leaky_relu log_sigmoid max_pool2d mish mse_loss relu relu6 selu sigmoid silu
    softmax softplus softsign swiglu"""
_REDUCTIONS = "all any argmax argmin count_nonzero logsumexp mean prod sum"
_MISSING = "|".join(
    [
        r"kernel with key \(.*?\) of kernel `\w+` is not registered",
        r"The kernel `\w+` is not registered",
        r"The data type of .*? must be .*?but received \S+",
        r"Type promotion only support calculations between floating-point numbers",
        # Limits that Paddle states in so many words.
        r"'begin_norm_axis' in Op\(LayerNorm\) should be greater than zero",
        r"'epsilon' in Op\(\w+\) should be between ?0.0 and 0.001",
        r"dimensions of logsumexp should be less or equal than 4",
        r"dimensions of the input probability distribution should be <= 2",
        r"repeats should be larger than zero",
        r"k in the topk must >= 1",
    ]
)
_PRECISION = {
    # Eigen's vector code refines an approximate reciprocal root, and flushes subnormal inputs.
    **dict.fromkeys(("sqrt", "rsqrt"), "fast_math"),
    # trace sums in 16 bits, and so do the backward passes of the others.
    **dict.fromkeys(("trace", "avg_pool2d", "max_pool2d", "embedding", "repeat"), "half_accumulate"),
}


def _reduction(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, axis=None, keepdims=False, **more: function(x, axis=axis, keepdim=keepdims, **more)


def _scan(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, axis=0, include_initial=False: lacks("include_initial") if include_initial else function(x, axis)


def _ordering(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, axis=-1, descending=False, stable=True: function(x, axis, descending, stable)


def _refuse_long_rows(x: Any, axis: Any, power: int, most_steps: float) -> None:
    """Some kernels take length ** power steps for each element, so a long row would run for minutes or hours."""
    length = math.prod(x.shape[each] for each in all_axes(x, axis)) if x.ndim else 1
    if math.prod(x.shape) * length**power > most_steps:
        lacks("kernel that ends in reasonable time on rows this long")


def _extreme(function: Callable[..., Any]) -> Callable[..., Any]:
    def reduce(x: Any, axis: Any = None, keepdims: bool = False) -> Any:
        if not x.stop_gradient:
            _refuse_long_rows(x, axis, power=1, most_steps=1e8)
        return function(x, axis, keepdims)

    return reduce


def _cumulative_prod(x: Any, axis: int) -> Any:
    if not x.stop_gradient:
        _refuse_long_rows(x, axis, power=2, most_steps=1e9)
    return paddle.cumprod(x, axis)


def _log_softmax(x: Any, axis: int = -1) -> Any:
    _refuse_long_rows(x, axis, power=1, most_steps=3e8)
    return F.log_softmax(x, axis)


def _std(x: Any, correction: float = 0, **reduced: Any) -> Any:
    if correction not in (0, 1):
        lacks("correction but 0 and 1")
    return _reduction(paddle.std)(x, unbiased=bool(correction), **reduced)


def _astype(x: Any, dtype: str) -> Any:
    # The name "uint16" means bfloat16 to Paddle.
    return lacks(dtype) if dtype in ("uint16", "uint32", "uint64") else paddle.cast(x, dtype)


def _attention(
    q: Any, k: Any, v: Any, mask: Any = None, *, causal: bool = False, scale: float | None = None, grouped: bool = False
) -> Any:
    """Paddle takes [batch, length, heads, D], so the leading axes become a batch and heads."""

    def batch_and_heads(x: Any) -> Any:
        return x.reshape([math.prod(x.shape[:-3]), math.prod(x.shape[-3:-2]), *x.shape[-2:]])

    operands = [batch_and_heads(each).transpose([0, 2, 1, 3]) for each in (q, k, v)]
    mask = None if mask is None else batch_and_heads(mask)
    result = F.scaled_dot_product_attention(*operands, mask, is_causal=causal, scale=scale, enable_gqa=grouped)
    return result.transpose([0, 2, 1, 3]).reshape(q.shape)


def _refuse_overrun(is_unsafe: Any, what: str) -> None:
    """No known failure can cover a kernel that corrupts the heap quietly, since some later check dies of it."""
    if not paddle.in_dynamic_mode() or is_unsafe.any():
        lacks(f"memory-safe {what}")


def _nll_loss(x: Any, target: Any, reduction: str = "mean", ignore_index: int = -100) -> Any:
    if reduction != "none":
        _refuse_overrun(target == ignore_index, "sum or mean over ignored targets")
    return F.nll_loss(x, target, ignore_index=ignore_index, reduction=reduction)


def _take(x: Any, indices: Any, axis: int = 0) -> Any:
    if not x.stop_gradient:
        _refuse_overrun(indices < 0, "gradient for negative indices")
    return paddle.index_select(x, indices, axis)


def _batch_norm(x: Any, weight: Any, bias: Any, eps: float = 1e-5) -> Any:
    running = paddle.zeros_like(weight), paddle.ones_like(weight)
    return F.batch_norm(x, *running, weight, bias, training=True, epsilon=eps)


def _seeded(draw: Callable[..., Any]) -> Callable[..., Any]:
    def sample(*parameters: Any, seed: int, **attributes: Any) -> Any:
        paddle.seed(seed)
        return draw(*parameters, **attributes)

    return sample


def _distribution(kind: Any) -> Callable[..., Any]:
    return _seeded(lambda *parameters: kind(*parameters).sample([]))


OPS: Table = {
    **{name: getattr(paddle, name) for name in _SAME_NAME.split()},
    **{name: getattr(F, name) for name in _FUNCTIONAL.split()},
    **{name: _reduction(getattr(paddle, name)) for name in _REDUCTIONS.split()},
    "negative": paddle.neg,
    "greater": paddle.greater_than,
    "less": paddle.less_than,
    "clip": paddle.clip,
    "astype": _astype,
    "gelu_tanh": lambda x: F.gelu(x, approximate=True),
    "var": lambda x, correction=0, **reduced: _reduction(paddle.var)(x, correction=correction, **reduced),
    "std": _std,
    "max": _extreme(paddle.max),
    "min": _extreme(paddle.min),
    "concat": lambda arrays, axis=0: lacks("concat over all axes") if axis is None else paddle.concat(arrays, axis),
    "vector_norm": lambda x, ord=2, **reduced: _reduction(paddle.linalg.vector_norm)(x, p=ord, **reduced),
    "cumulative_sum": _scan(paddle.cumsum),
    "cumulative_prod": _scan(_cumulative_prod),
    "sort": _ordering(paddle.sort),
    "argsort": _ordering(paddle.argsort),
    "nonzero": lambda x: paddle.nonzero(x, as_tuple=True),
    "broadcast_arrays": lambda x1, x2: paddle.broadcast_tensors([x1, x2]),
    "expand_dims": paddle.unsqueeze,
    "flip": lambda x, axis=None: paddle.flip(x, list(all_axes(x, axis))),
    "permute_dims": lambda x, axes: paddle.transpose(x, axes),
    "repeat": paddle.repeat_interleave,
    "roll": lambda x, shift, axis=None: paddle.roll(x, shift, axis),
    "tile": lambda x, repetitions: paddle.tile(x, repetitions),
    "tril": lambda x, k=0: paddle.tril(x, k),
    "triu": lambda x, k=0: paddle.triu(x, k),
    "diagonal": lambda x, offset=0: paddle.diagonal(x, offset, -2, -1),
    "trace": lambda x, offset=0: paddle.trace(x, offset, -2, -1),
    "cross": lambda x1, x2: paddle.cross(x1, x2, axis=-1) if x1.shape == x2.shape else lacks("broadcasting in cross"),
    "take": _take,
    **dict.fromkeys(
        ("gather", "take_along_axis"),
        lambda x, indices, axis=-1: paddle.take_along_axis(x, indices, axis, broadcast=False),
    ),
    "scatter_add": lambda x, indices, updates, axis=-1: paddle.put_along_axis(
        x, indices, updates, axis, "add", broadcast=False
    ),
    "embedding": lambda weight, indices: F.embedding(indices, weight),
    "linear": lambda x, weight, bias: F.linear(x, weight.T, bias),
    "avg_pool2d": lambda x, **window: F.avg_pool2d(x, exclusive=False, **window),
    "nll_loss": _nll_loss,
    "log_softmax": _log_softmax,
    "huber_loss": F.smooth_l1_loss,
    "layer_norm": lambda x, weight, bias, eps=1e-5: F.layer_norm(x, x.shape[-1:], weight, bias, eps),
    "rms_norm": lambda x, weight, eps=1e-6: F.rms_norm(x, x.shape[-1:], weight, eps)[0],
    "group_norm": lambda x, weight, bias, groups, eps=1e-5: F.group_norm(x, groups, eps, weight, bias),
    "batch_norm": _batch_norm,
    "attention": _attention,
    "masked_attention": _attention,
    "grouped_attention": lambda q, k, v, **attributes: _attention(q, k, v, grouped=True, **attributes),
}

# paddle.randint takes its bounds as numbers only, and the spec gives one pair per element.
SAMPLERS: Table = {
    "bernoulli": _seeded(paddle.bernoulli),
    "beta": _distribution(distribution.Beta),
    "categorical": _seeded(lambda probabilities: paddle.multinomial(probabilities).squeeze(-1)),
    "dirichlet": _distribution(distribution.Dirichlet),
    "dropout": _seeded(F.dropout),
    "exponential": _distribution(distribution.Exponential),
    "gamma": _seeded(paddle.standard_gamma),
    "normal": _distribution(distribution.Normal),  # paddle.normal raises on tensors under recent NumPy
    "poisson": _seeded(paddle.poisson),
    "uniform": _distribution(distribution.Uniform),
}


def backend_of(name: str, table: Table) -> optest.Backend:
    paddle.disable_signal_handler()  # it deadlocks on a corrupt heap, which turns a crash into a timeout
    library = f"paddle {paddle.__version__}"
    backend = optest.Backend(
        name, "paddle", "cpu", validates=True, promotes=True, library=library, known_failures="paddle.known.yaml"
    )
    return register(backend, table, _MISSING, _PRECISION)
