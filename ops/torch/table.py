"""The catalogue's ops in PyTorch's own words. Nothing is repaired."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import distributions

import optest

from ..library import Table, all_axes, lacks, register

_SAME_NAME = """abs acos acosh add asin asinh atan atan2 atanh bitwise_and bitwise_left_shift bitwise_or
    bitwise_right_shift bitwise_xor ceil clip copysign cos cosh digamma divide erf erfc erfinv exp exp2 expm1 floor
    floor_divide greater greater_equal hypot i0 isfinite isinf isnan less less_equal lgamma log log10 log1p log2
    logaddexp logical_and logical_not logical_or logical_xor logit matmul maximum minimum moveaxis multiply negative
    nextafter not_equal outer positive pow reciprocal relu remainder reshape round rsqrt searchsorted sigmoid sign
    signbit sin sinc sinh sqrt square subtract tan tanh trunc where xlogy"""
_FUNCTIONAL = """avg_pool2d binary_cross_entropy_with_logits conv1d conv2d cross_entropy elu gelu hardsigmoid hardswish
    hardtanh huber_loss kl_div l1_loss leaky_relu linear max_pool2d mish mse_loss nll_loss relu6 selu silu softplus
    softsign"""
_MISSING = (
    r"\S+ not implemented for \S+"
    r"|Promotion for uint16, uint32, uint64 types is not supported"
    r"|linalg.vecdot: Expected a floating point or complex tensor"
    r"|At least one of 'min' or 'max' must not be None"
)
_HALF = "half_accumulate"
_PRECISION = {
    # These keep 16-bit terms or partial results in the dtype.
    "cpu": dict.fromkeys(["cross_entropy", "nll_loss", "prod", "tensordot", "vecdot"], _HALF),
    "cuda": {
        # torch.backends.cudnn.allow_tf32 is on.
        **dict.fromkeys(["conv1d", "conv2d"], "tf32"),
        # torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction is on, and so is its bfloat16 twin.
        **dict.fromkeys(["linear", "matmul", "tensordot"], _HALF),
        **dict.fromkeys(["cumulative_prod", "cumulative_sum", "vecdot"], _HALF),
    },
}
# These do so in the backward alone.
_GRAD_PRECISION = {
    "cpu": dict.fromkeys(
        ["avg_pool2d", "conv1d", "conv2d", "embedding", "layer_norm", "max_pool2d", "take", "tile"], _HALF
    ),
    "cuda": {"batch_norm": _HALF},
}
_KNOWN_FAILURES = {"cpu": "torch.known.yaml", "cuda": "torch_cuda.known.yaml"}


def _reduction(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, axis=None, keepdims=False, **more: function(x, dim=axis, keepdim=keepdims, **more)


def _scan(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, axis=0, include_initial=False: lacks("include_initial") if include_initial else function(x, axis)


def _seeded(draw: Callable[..., Any]) -> Callable[..., Any]:
    def sample(*parameters: Any, seed: int, **attributes: Any) -> Any:
        torch.manual_seed(seed)
        return draw(*parameters, **attributes)

    return sample


def _distribution(kind: Any) -> Callable[..., Any]:
    return lambda *parameters: kind(*parameters, validate_args=False).sample()


def _over_axes(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, axis=None, keepdims=False: function(x, all_axes(x, axis), keepdims)


def _prod(x: Any, axis: Any = None, keepdims: bool = False) -> Any:
    if axis is None and not keepdims:
        return torch.prod(x)
    axes = all_axes(x, axis)
    return torch.prod(x, axes[0], keepdims) if len(axes) == 1 else lacks("prod over several axes")


def _attention(q: Any, k: Any, v: Any, mask: Any = None, causal: bool = False, **more: Any) -> Any:
    return F.scaled_dot_product_attention(q, k, v, mask, is_causal=causal, **more)


def _randint(low: Any, high: Any) -> Any:
    """torch.randint takes one range, so each range is drawn in turn."""
    low, high = torch.broadcast_tensors(low, high)
    draws = low.new_empty(low.shape)
    for start in low.unique().tolist():
        for stop in high[low == start].unique().tolist():
            here = (low == start) & (high == stop)
            draws[here] = torch.randint(start, stop, (int(here.sum()),), dtype=low.dtype, device=low.device)
    return draws


SAMPLERS: Table = {
    "bernoulli": torch.bernoulli,
    "beta": _distribution(distributions.Beta),
    "categorical": _distribution(distributions.Categorical),
    "dirichlet": _distribution(distributions.Dirichlet),
    "dropout": F.dropout,
    "exponential": _distribution(distributions.Exponential),
    "gamma": _distribution(lambda alpha, **more: distributions.Gamma(alpha, torch.ones_like(alpha), **more)),
    "normal": torch.normal,
    "poisson": torch.poisson,
    "randint": _randint,
    "uniform": _distribution(distributions.Uniform),
}

# PyTorch has no swiglu and no rotary embedding.
OPS: Table = {
    **{name: getattr(torch, name) for name in _SAME_NAME.split()},
    **{name: getattr(F, name) for name in _FUNCTIONAL.split()},
    **{name: getattr(torch.special, name) for name in ("i1", "ndtr", "xlog1py")},
    # Elementwise
    "astype": lambda x, dtype: x.to(getattr(torch, dtype)),
    "bitwise_invert": torch.bitwise_not,
    "equal": torch.eq,
    "gelu_tanh": lambda x: F.gelu(x, approximate="tanh"),
    "log_sigmoid": F.logsigmoid,
    "polygamma": lambda x, n: torch.polygamma(n, x),
    # Reductions and scans
    **{name: _reduction(getattr(torch, name)) for name in ("all", "any", "argmax", "argmin", "mean", "sum")},
    "count_nonzero": lambda x, axis=None, keepdims=False: (
        lacks("keepdims in count_nonzero") if keepdims else torch.count_nonzero(x, axis)
    ),
    "cumulative_prod": _scan(torch.cumprod),
    "cumulative_sum": _scan(torch.cumsum),
    "diff": lambda x, axis=-1, n=1: torch.diff(x, n, axis),
    "logsumexp": lambda x, axis=None, keepdims=False: torch.logsumexp(x, all_axes(x, axis) or 0, keepdims),
    "max": _over_axes(torch.amax),
    "min": _over_axes(torch.amin),
    "prod": _prod,
    "std": lambda x, correction=0, **reduced: _reduction(torch.std)(x, correction=correction, **reduced),
    "var": lambda x, correction=0, **reduced: _reduction(torch.var)(x, correction=correction, **reduced),
    # Ordering
    "argsort": lambda x, axis=-1, stable=True, **more: torch.argsort(x, dim=axis, stable=stable, **more),
    "nonzero": lambda x: torch.nonzero(x, as_tuple=True),
    "sort": lambda x, axis=-1, stable=True, **more: torch.sort(x, dim=axis, stable=stable, **more).values,
    "topk": lambda x, k, axis=-1, largest=True: tuple(torch.topk(x, k, axis, largest)),
    # Movement
    "broadcast_arrays": torch.broadcast_tensors,
    "broadcast_to": lambda x, shape: torch.broadcast_to(x, shape),
    "concat": lambda arrays, axis=0: lacks("concat of flattened arrays") if axis is None else torch.cat(arrays, axis),
    "diagonal": torch.linalg.diagonal,
    "embedding": lambda weight, indices: F.embedding(indices, weight),
    "expand_dims": lambda x, axis: torch.unsqueeze(x, axis),
    "flip": lambda x, axis=None: torch.flip(x, all_axes(x, axis)),
    "gather": lambda x, indices, axis=-1: torch.gather(x, axis, indices),
    "matrix_transpose": lambda x: x.mT,
    "permute_dims": lambda x, axes: torch.permute(x, axes),
    "repeat": lambda x, repeats, axis=None: torch.repeat_interleave(x, repeats, axis),
    "roll": lambda x, shift, axis=None: torch.roll(x, shift, () if axis is None else axis),
    "scatter_add": lambda x, indices, updates, axis=-1: torch.scatter_add(x, axis, indices, updates),
    "squeeze": lambda x, axis: torch.squeeze(x, axis),
    "stack": lambda arrays, axis=0: torch.stack(arrays, axis),
    # Indexing, since index_select has no negative indices.
    "take": lambda x, indices, axis=0: x[(*[slice(None)] * (axis % x.ndim), indices)],
    "take_along_axis": lambda x, indices, axis=-1: torch.take_along_dim(x, indices, axis),
    "tile": lambda x, repetitions: torch.tile(x, repetitions),
    "tril": lambda x, k=0: torch.tril(x, k),
    "triu": lambda x, k=0: torch.triu(x, k),
    "unstack": lambda x, axis=0: torch.unbind(x, axis),
    # Linear algebra
    "cross": torch.linalg.cross,
    "tensordot": lambda x1, x2, axes=2: torch.tensordot(x1, x2, axes),
    "trace": lambda x, offset=0: torch.trace(x) if x.ndim == 2 and not offset else lacks("batched or offset trace"),
    "vecdot": lambda x1, x2, axis=-1: torch.linalg.vecdot(x1, x2, dim=axis),
    "vector_norm": _reduction(torch.linalg.vector_norm),
    # Layers
    "attention": _attention,
    "batch_norm": lambda x, weight, bias, eps=1e-5: F.batch_norm(x, None, None, weight, bias, training=True, eps=eps),
    "group_norm": lambda x, weight, bias, groups, eps=1e-5: F.group_norm(x, groups, weight, bias, eps),
    "grouped_attention": lambda q, k, v, **more: _attention(q, k, v, enable_gqa=True, **more),
    "layer_norm": lambda x, weight, bias, eps=1e-5: F.layer_norm(x, x.shape[-1:], weight, bias, eps),
    "log_softmax": lambda x, axis=-1: torch.log_softmax(x, axis),
    "masked_attention": _attention,
    "rms_norm": lambda x, weight, eps=1e-6: F.rms_norm(x, x.shape[-1:], weight, eps),
    "softmax": lambda x, axis=-1: torch.softmax(x, axis),
}


def backend_of(name: str, device: str, transform: Callable[..., Any] = lambda function: function) -> optest.Backend:
    table = {op: transform(function) for op, function in OPS.items()}
    table |= {op: _seeded(transform(draw)) for op, draw in SAMPLERS.items()}
    library = f"torch {torch.__version__}"
    backend = optest.Backend(
        name, "torch", device, validates=True, promotes=True, library=library, known_failures=_KNOWN_FAILURES[device]
    )
    return register(backend, table, _MISSING, _PRECISION[device], _GRAD_PRECISION[device])
