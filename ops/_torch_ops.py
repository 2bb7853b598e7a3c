"""The catalogue's ops in PyTorch's own words. Nothing is repaired."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import distributions

import optest

from ._library import Table, all_axes, lacks, register

_SAME_NAME = """exp expm1 log log1p sin cosh tanh sqrt erf negative round relu sigmoid digamma add subtract divide pow
    maximum hypot logaddexp remainder floor_divide matmul"""
_FUNCTIONAL = "softplus gelu"
_MISSING = r"\S+ not implemented for \S+|Promotion for uint16, uint32, uint64 types is not supported"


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
    return _seeded(lambda *parameters: kind(*parameters, validate_args=False).sample())


OPS: Table = {
    **{name: getattr(torch, name) for name in _SAME_NAME.split()},
    **{name: getattr(F, name) for name in _FUNCTIONAL.split()},
    **{name: _reduction(getattr(torch, name)) for name in ("sum", "mean", "argmax")},
    "var": lambda x, correction=0, **reduced: _reduction(torch.var)(x, correction=correction, **reduced),
    "max": lambda x, axis=None, keepdims=False: torch.amax(x, all_axes(x, axis), keepdims),
    "logsumexp": lambda x, axis=None, keepdims=False: torch.logsumexp(x, all_axes(x, axis) or 0, keepdims),
    "cumulative_sum": _scan(torch.cumsum),
    "softmax": lambda x, axis=-1: torch.softmax(x, axis),
    "log_softmax": lambda x, axis=-1: torch.log_softmax(x, axis),
    "layer_norm": lambda x, weight, bias, eps=1e-5: F.layer_norm(x, x.shape[-1:], weight, bias, eps),
    "rms_norm": lambda x, weight, eps=1e-6: F.rms_norm(x, x.shape[-1:], weight, eps),
    "attention": lambda q, k, v, causal=False, scale=None: F.scaled_dot_product_attention(
        q, k, v, is_causal=causal, scale=scale
    ),
    "dirichlet": _distribution(distributions.Dirichlet),
    "gamma": _distribution(lambda alpha, **more: distributions.Gamma(alpha, torch.ones_like(alpha), **more)),
    "normal": _seeded(torch.normal),
    "uniform": _distribution(distributions.Uniform),
}


def backend_of(name: str, device: str, table: Table = OPS) -> optest.Backend:
    library = f"torch {torch.__version__}"
    backend = optest.Backend(
        name, "torch", device, validates=True, promotes=True, library=library, known_failures="torch.known.yaml"
    )
    # Its 16-bit layer_norm backward keeps the sums over rows in 16 bits.
    return register(backend, table, _MISSING, precision={"layer_norm": "half_accumulate"})
