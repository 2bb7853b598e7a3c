"""The `onnxruntime` backend: each op as one ONNX operator on the CPU provider. Nothing is repaired."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import onnxruntime

import optest
from optest import Array

from ..library import Table, lacks, register
from .node import element_type, run

_CAPITALISED = """abs acos acosh add asin asinh atan atanh ceil cos cosh elu equal erf exp floor gelu greater less log
    mish pow reciprocal relu round selu sigmoid sign sin sinh softmax softplus softsign sqrt tan tanh where"""
_RENAMED = {
    "bitwise_and": "BitwiseAnd",
    "bitwise_invert": "BitwiseNot",
    "bitwise_or": "BitwiseOr",
    "bitwise_xor": "BitwiseXor",
    "divide": "Div",
    "embedding": "Gather",
    "greater_equal": "GreaterOrEqual",
    "hardswish": "HardSwish",
    "isinf": "IsInf",
    "isnan": "IsNaN",
    "less_equal": "LessOrEqual",
    "log_softmax": "LogSoftmax",
    "logical_and": "And",
    "logical_not": "Not",
    "logical_or": "Or",
    "logical_xor": "Xor",
    "matmul": "MatMul",
    "maximum": "Max",
    "minimum": "Min",
    "multiply": "Mul",
    "negative": "Neg",
    "positive": "Identity",
    "remainder": "Mod",
    "silu": "Swish",
    "subtract": "Sub",
    "swiglu": "SwiGLU",
}
_REDUCTIONS = {
    "logsumexp": "ReduceLogSumExp",
    "max": "ReduceMax",
    "mean": "ReduceMean",
    "min": "ReduceMin",
    "prod": "ReduceProd",
    "sum": "ReduceSum",
}
_MISSING = "|".join(
    [
        r"Could not find an implementation for \w+",
        r"Failed to find kernel for \w+",
        r"Type 'tensor\(\w+\)' of input parameter",
        r"\w+ data type is not supported",
        # Limits that the runtime states in so many words.
        r"(KV number of heads|Batch size|Q number of heads|\w+ sequence length) must be greater than 0",
        r"batch_size is < 1",
        r"fmod attribute must be true for floating point types",  # in older opsets
    ]
)
_ATTENTION = ("attention", "grouped_attention", "masked_attention")
# Its float16 attention holds the scores in float16.
_PRECISION = dict.fromkeys(_ATTENTION, "half_accumulate")


def _integers(values: Any) -> Array:
    return None if values is None else np.array(values, np.int64, ndmin=1)


def _per_axis(value: Any, x: Array) -> tuple[int, ...]:
    return tuple(np.broadcast_to(value, x.ndim - 2).tolist())


def _reduce(operator: str, x: Array, axis: Any = None, keepdims: bool = False) -> Array:
    return run(operator, x, _integers(axis), keepdims=keepdims, noop_with_empty_axes=axis == ())


def _vector_norm(x: Array, ord: float = 2, **reduced: Any) -> Array:
    return _reduce(f"ReduceL{ord:.0f}", x, **reduced) if ord in (1, 2) else lacks("norms but L1 and L2")


def _position(operator: str, x: Array, axis: int | None = None, keepdims: bool = False) -> Array:
    if axis is None and x.ndim != 1:
        lacks("search over all axes")
    return run(operator, x, axis=axis, keepdims=keepdims)


def _scan(operator: str, x: Array, axis: int = 0, include_initial: bool = False) -> Array:
    return lacks("include_initial") if include_initial else run(operator, x, np.array(axis))


def _clip(x: Array, min: float | None = None, max: float | None = None) -> Array:
    return run("Clip", x, *(None if bound is None else np.array(bound, x.dtype) for bound in (min, max)))


def _tile(x: Array, repetitions: tuple[int, ...]) -> Array:
    if len(repetitions) > x.ndim:
        lacks("tiling into new axes")
    return run("Tile", x, _integers((1,) * (x.ndim - len(repetitions)) + repetitions))


def _moveaxis(x: Array, source: Any, destination: Any) -> Array:
    order = np.moveaxis(np.empty(range(x.ndim)), source, destination).shape
    return run("Transpose", x, perm=order or None)


def _convolve(x: Array, weight: Array, stride: Any = 1, padding: Any = 0, dilation: Any = 1, groups: int = 1) -> Array:
    strides, pads, dilations = (_per_axis(each, x) for each in (stride, padding, dilation))
    return run("Conv", x, weight, strides=strides, pads=pads * 2, dilations=dilations, group=groups)


def _pool(operator: str, x: Array, kernel_size: Any, stride: Any, padding: Any = 0, **more: Any) -> Array:
    size, strides, pads = (_per_axis(each, x) for each in (kernel_size, stride, padding))
    return run(operator, x, kernel_shape=size, strides=strides, pads=pads * 2, **more)


def _linear(x: Array, weight: Array, bias: Array) -> Array:
    rows = x.reshape(math.prod(x.shape[:-1]), x.shape[-1])
    return run("Gemm", rows, weight, bias, transB=1).reshape(*x.shape[:-1], len(weight))


def _batch_norm(x: Array, weight: Array, bias: Array, eps: float = 1e-5) -> Array:
    running = np.zeros_like(weight), np.ones_like(weight)
    return run("BatchNormalization", x, weight, bias, *running, outputs=3, epsilon=eps, training_mode=1)[0]


def _group_norm(x: Array, weight: Array, bias: Array, groups: int, eps: float = 1e-5) -> Array:
    # Left alone, the statistics are float32 even for float64.
    statistics = element_type(x.dtype) if x.dtype == np.float64 else None
    return run("GroupNormalization", x, weight, bias, num_groups=groups, epsilon=eps, stash_type=statistics)


def _dropout(x: Array, p: float, seed: int) -> Array:
    ratio = np.array(p, np.promote_types(x.dtype, np.float32))
    return run("Dropout", x, ratio, np.array(True), seed=seed)


def _batch_and_heads(x: Array) -> Array:
    return x.reshape(math.prod(x.shape[:-3]), math.prod(x.shape[-3:-2]), *x.shape[-2:])


def _attention(q: Array, *others: Array, causal: bool = False, scale: float | None = None) -> Array:
    return run("Attention", *map(_batch_and_heads, (q, *others)), is_causal=causal, scale=scale).reshape(q.shape)


def _rotary_embedding(x: Array, cos: Array, sin: Array, interleaved: bool = False) -> Array:
    heads = _batch_and_heads(x)
    tables = (np.broadcast_to(each, (len(heads), *each.shape)) for each in (cos, sin))
    return run("RotaryEmbedding", heads, *tables, interleaved=interleaved).reshape(x.shape)


def _class_loss(operator: str) -> Callable[..., Array]:
    def loss(x: Array, target: Array, label_smoothing: float = 0, ignore_index: int = -100, **reduced: Any) -> Array:
        if label_smoothing:
            lacks("label smoothing")
        return run(operator, x, target, ignore_index=ignore_index, **reduced)

    return loss


def _categorical(probabilities: Array, seed: int) -> Array:
    with np.errstate(divide="ignore"):
        logits = np.log(probabilities).reshape(-1, probabilities.shape[-1])
    indices = run("Multinomial", logits, seed=_as_float(seed), dtype=element_type(np.int64))
    return indices.reshape(probabilities.shape[:-1])


def _as_float(seed: int) -> float:
    """These operators take the seed as a float32, which holds 24 bits. A prime modulus lets the high bits count."""
    return float(seed % 16777213)


# RandomNormal and RandomUniform take their parameters as attributes, and the specs give them per element.
OPS: Table = {
    **{name: partial(run, name.capitalize()) for name in _CAPITALISED.split()},
    **{name: partial(run, operator) for name, operator in _RENAMED.items()},
    **{name: partial(_reduce, operator) for name, operator in _REDUCTIONS.items()},
    "astype": lambda x, dtype: run("Cast", x, to=element_type(dtype)),
    "bitwise_left_shift": partial(run, "BitShift", direction="LEFT"),
    "bitwise_right_shift": partial(run, "BitShift", direction="RIGHT"),
    "clip": _clip,
    "hardtanh": partial(_clip, min=-1, max=1),
    "relu6": partial(_clip, min=0, max=6),
    "gelu_tanh": partial(run, "Gelu", approximate="tanh"),
    "hardsigmoid": partial(run, "HardSigmoid", alpha=1 / 6),
    "leaky_relu": lambda x, negative_slope=0.01: run("LeakyRelu", x, alpha=negative_slope),
    "vector_norm": _vector_norm,
    "argmax": partial(_position, "ArgMax"),
    "argmin": partial(_position, "ArgMin"),
    "cumulative_sum": partial(_scan, "CumSum"),
    "cumulative_prod": partial(_scan, "CumProd"),
    "topk": lambda x, k, **order: run("TopK", x, _integers(k), outputs=2, **order),
    "nonzero": lambda x: tuple(run("NonZero", x)),
    "concat": lambda arrays, axis=0: (
        lacks("concat over all axes") if axis is None else run("Concat", *arrays, axis=axis)
    ),
    "reshape": lambda x, shape: run("Reshape", x, _integers(shape), allowzero=1),
    "broadcast_to": lambda x, shape: run("Expand", x, _integers(shape)),
    "expand_dims": lambda x, axis: run("Unsqueeze", x, _integers(axis)),
    "squeeze": lambda x, axis: run("Squeeze", x, _integers(axis)),
    "permute_dims": lambda x, axes: run("Transpose", x, perm=axes or None),
    "matrix_transpose": partial(_moveaxis, source=-1, destination=-2),
    "moveaxis": _moveaxis,
    "tile": _tile,
    "tril": lambda x, k=0: run("Trilu", x, np.array(k), upper=0),
    "triu": lambda x, k=0: run("Trilu", x, np.array(k), upper=1),
    "take": partial(run, "Gather"),
    "gather": partial(run, "GatherElements", axis=-1),
    "take_along_axis": partial(run, "GatherElements", axis=-1),
    "scatter_add": partial(run, "ScatterElements", axis=-1, reduction="add"),
    "outer": partial(run, "Einsum", equation="i,j->ij"),
    "linear": _linear,
    "conv1d": _convolve,
    "conv2d": _convolve,
    "avg_pool2d": partial(_pool, "AveragePool", count_include_pad=1),
    "max_pool2d": partial(_pool, "MaxPool"),
    "layer_norm": lambda x, weight, bias, eps=1e-5: run("LayerNormalization", x, weight, bias, epsilon=eps),
    "rms_norm": lambda x, weight, eps=1e-6: run("RMSNormalization", x, weight, epsilon=eps),
    "group_norm": _group_norm,
    "batch_norm": _batch_norm,
    **dict.fromkeys(_ATTENTION, _attention),
    "rotary_embedding": _rotary_embedding,
    "cross_entropy": _class_loss("SoftmaxCrossEntropyLoss"),
    "nll_loss": _class_loss("NegativeLogLikelihoodLoss"),
    "bernoulli": lambda p, seed: run("Bernoulli", p, seed=_as_float(seed)),
    "categorical": _categorical,
    "dropout": _dropout,
}

backend = register(
    optest.Backend(
        "onnxruntime",
        contiguous=True,
        validates=True,
        library=f"onnxruntime {onnxruntime.__version__}",
        known_failures="onnxruntime.known.yaml",
    ),
    OPS,
    _MISSING,
    _PRECISION,
)
