"""The rule for each of PyTorch's primitives. Any other operator is decomposed into these."""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch._decomp import core_aten_decompositions, get_decompositions

from ...formats.dtypes import Array, Format
from . import rules, sums
from .namespace import Namespace
from .rules import Rule

aten = torch.ops.aten
_EXPONENT_BITS = 0x7FF0_0000_0000_0000


class TorchNamespace(Namespace):
    def __init__(self, device: torch.device) -> None:
        self.device = device

    def as_float(self, x: Array) -> Array:
        return torch.as_tensor(x, dtype=torch.float64, device=self.device)

    def where(self, condition: Array, a: Array, b: Array) -> Array:
        return torch.where(torch.as_tensor(condition, device=self.device), self.as_float(a), self.as_float(b))

    def fmax(self, a: Array, b: Array) -> Array:
        return torch.fmax(self.as_float(a), self.as_float(b))

    def fmin(self, a: Array, b: Array) -> Array:
        return torch.fmin(self.as_float(a), self.as_float(b))

    sqrt = staticmethod(torch.sqrt)
    rint = staticmethod(torch.round)
    isfinite = staticmethod(torch.isfinite)
    broadcast_to = staticmethod(torch.broadcast_to)

    def is_float(self, x: Array) -> bool:
        return x.is_floating_point()

    def ulp(self, dtype: Format, x: Array) -> Array:
        binade = (self.as_float(x).view(torch.int64) & _EXPONENT_BITS).view(torch.float64)
        return binade.clamp(dtype.tiny, dtype.top_binade) * dtype.eps

    def round(self, dtype: Format, x: Array) -> Array:
        return x.to(getattr(torch, dtype.name)).double()

    def upload(self, host: Array) -> Array:
        return self.as_float(host)

    def download(self, x: Array) -> Array:
        return x.numpy(force=True)


@cache
def namespace_on(device: str) -> TorchNamespace:
    return TorchNamespace(torch.device(device))


# Pointwise operators that NumPy names otherwise.
_NUMPY_NAMES = {
    **{"sub": "subtract", "mul": "multiply", "div": "divide", "neg": "negative", "abs": "absolute", "pow": "power"},
    **{"sigmoid": "expit", "round": "rint", "sgn": "sign", "special_ndtr": "ndtr"},
    **{"lt": "less", "le": "less_equal", "gt": "greater", "ge": "greater_equal"},
    **dict.fromkeys(["relu", "clamp", "clamp_min", "clamp_max", "hardtanh"], "maximum"),
}
# A kernel's error does not make these come out otherwise, and the others depend on no value.
FROZEN = {"eq", "ne", "isnan", "isinf", "isfinite", "signbit", "_local_scalar_dense"}
FACTORIES = {"zeros_like", "ones_like", "full_like", "empty_like", "new_zeros", "new_ones", "new_full", "new_empty"}
FACTORIES |= {"new_empty_strided"}
_MOVES = """clone cat stack index gather index_select embedding repeat flip roll tril triu scatter index_put _to_copy
    reflection_pad1d reflection_pad2d reflection_pad3d replication_pad1d replication_pad2d replication_pad3d
    upsample_nearest1d upsample_nearest2d upsample_nearest3d constant_pad_nd select_backward slice_backward
    diagonal_backward slice_scatter select_scatter diagonal_scatter diag_embed copy _unsafe_view _unsafe_index"""
_SUMS = """cumsum index_add scatter_add embedding_dense_backward unfold_backward
    avg_pool2d avg_pool3d _adaptive_avg_pool2d _adaptive_avg_pool3d upsample_bilinear2d upsample_linear1d
    reflection_pad1d_backward reflection_pad2d_backward replication_pad1d_backward replication_pad2d_backward"""
# These take the forward's input for its shape alone, as their second argument.
_POOLING_BACKWARDS = """avg_pool2d_backward avg_pool3d_backward _adaptive_avg_pool2d_backward
    _adaptive_avg_pool3d_backward max_pool2d_with_indices_backward max_pool3d_with_indices_backward"""
SHAPED_BY_SECOND = {*_POOLING_BACKWARDS.split(), *(each for each in _SUMS.split() if "pad" in each)}
# These return values, and then the places that they came from.
WITH_PLACES = {"max", "min", "sort", "topk", "max_pool2d_with_indices", "max_pool3d_with_indices"}

_RULES: dict[str, Rule] = {
    **dict.fromkeys(_MOVES.split(), rules.Move(fills=True)),
    **dict.fromkeys([*_SUMS.split(), *_POOLING_BACKWARDS.split()], sums.Sum()),
    **dict.fromkeys(["amax", "amin", *WITH_PLACES], rules.SELECT),
    **dict.fromkeys(["prod", "cumprod"], sums.PRODUCT),
    **dict.fromkeys(["any", "all"], rules.UNKNOWN),
    "convolution": sums.Contraction(),
    "where": rules.WHERE,
}


def rule_of(func: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Rule | None:
    """None for an operator that is no primitive."""
    name = func.overloadpacket.__name__
    if name in ("sum", "mean"):
        dims = args[1] if len(args) > 1 and args[1] else None
        count = sums.reduced_count(args[0].shape, dims)
        return sums.Sum(count) if name == "sum" else sums.Mean(count)
    if name in ("mm", "bmm", "mv", "dot"):
        return sums.Contraction(args[0].shape[-1])
    if name in ("argmax", "argmin"):
        return rules.Order()
    if name == "index_put" and len(args) > 3 and args[3]:
        return sums.Sum()
    if name in _RULES:
        return _RULES[name]
    if name == "div" and kwargs.get("rounding_mode"):
        return rules.JUMP
    if name.startswith(("logical_", "bitwise_", "__")) or name in FROZEN:
        return rules.BITS
    if rule := rules.POINTWISE.get(_NUMPY_NAMES.get(name, name)):
        return rule
    return rules.Smooth() if torch.Tag.pointwise in func.tags and func not in DECOMPOSITIONS else None


def _convolution(x: Any, weight: Any, bias: Any, *geometry: Any) -> Any:
    if bias is None:
        return NotImplemented
    return aten.convolution(x, weight, None, *geometry) + bias.reshape(-1, *[1] * (x.ndim - 2))


def _scaled(operator: Callable[..., Any]) -> Callable[..., Any]:
    def without_alpha(a: Any, b: Any, alpha: float = 1) -> Any:
        return NotImplemented if alpha == 1 else operator(a, b * alpha)

    return without_alpha


def _var_mean(x: Any, dim: Any = None, *, correction: Any = None, keepdim: bool = False) -> Any:
    return torch.var(x, dim, correction=correction, keepdim=keepdim), x.mean(dim, keepdim=keepdim)


def _norm(x: Any, ord: float = 2, dim: Any = None, keepdim: bool = False, *, dtype: Any = None) -> Any:
    if ord == float("inf"):
        return x.abs().amax(dim or (), keepdim)
    return (x.abs() ** ord).sum(dim, keepdim) ** (1 / ord)


# These come first, and may return NotImplemented to leave a call to its rule.
REWRITES: dict[Any, Callable[..., Any]] = {
    aten.convolution.default: _convolution,
    **dict.fromkeys([aten.add.Tensor, aten.add.Scalar], _scaled(torch.add)),
    **dict.fromkeys([aten.sub.Tensor, aten.sub.Scalar], _scaled(torch.sub)),
    **dict.fromkeys([aten.rsub.Tensor, aten.rsub.Scalar], lambda a, b, alpha=1: torch.sub(-a * alpha, -b)),
    aten.var_mean.correction: _var_mean,
    aten.std.correction: lambda *args, **named: aten.var.correction(*args, **named).sqrt(),
    aten.linalg_vector_norm.default: _norm,
    aten.masked_fill.Scalar: lambda x, mask, value: torch.where(mask, value, x),
    aten.fill.Scalar: lambda x, value: torch.full_like(x, value),
    aten.zero.default: torch.zeros_like,
}
_ALSO_DECOMPOSED = """_softmax _log_softmax native_layer_norm native_layer_norm_backward native_group_norm
    native_batch_norm native_batch_norm_backward _native_batch_norm_legit_no_training
    _native_batch_norm_legit_functional gelu elu leaky_relu addmm addmv logsumexp"""
DECOMPOSITIONS: dict[Any, Callable[..., Any]] = {
    **core_aten_decompositions(),
    **get_decompositions([getattr(aten, name) for name in _ALSO_DECOMPOSED.split()]),
}
