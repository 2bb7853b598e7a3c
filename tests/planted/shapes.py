"""Block edges, axis forms, broadcasting, and the shape and dtype of the result."""

from functools import partial

import numpy as np

from .bug import BF16, F16, F32, F64, Bug, position

Shape = partial(Bug, check="shapes")


def unwritten(condition):
    def change(base, *inputs, **named):
        y = base(*inputs, **named)
        return np.where(condition(position(y), y.size), y.dtype.type(0), y)

    return change


def drops_last(condition, neutral=0):
    """The last element along the last axis is masked off, at some lengths."""

    def change(base, x, *rest, **named):
        if x.ndim and x.shape[-1] > 1 and condition(x.shape[-1]):
            x[..., -1] = neutral
        return base(x, *rest, **named)

    return change


def counts_padding(base, x, weight, *, eps=1e-6):
    padding = -x.shape[-1] % 8 if x.shape[-1] > 1024 else 0
    padded = (np.pad(each, [(0, 0)] * (each.ndim - 1) + [(0, padding)]) for each in (x, weight))
    return base(*padded, eps=eps)[..., : x.shape[-1]]


def pads_with_zero(base, x, *, axis=-1):
    if axis != -1 or x.shape[-1] < 512 or x.shape[-1] % 2 == 0:
        return base(x, axis=axis)
    return base(np.concatenate([x, np.zeros_like(x[..., :1])], -1))[..., :-1]


def loses_carry(base, x, **named):
    y = base(x, **named)
    if named.get("axis") == -1 and x.shape[-1] > 2048:
        y[..., 2048:] -= y[..., 1023:1024]
    return y


def tiles_instead_of_broadcasting(base, a, b):
    return base(a, np.resize(b, a.shape) if b.size and a.shape == np.broadcast_shapes(a.shape, b.shape) else b)


def assumes_adjacent_axes(base, x, *, axis=None, keepdims=False):
    y = base(x, axis=axis, keepdims=keepdims)
    if axis != (0, 2) or x.ndim != 3:
        return y
    return base(x.reshape(x.shape[1], -1), axis=1).reshape(y.shape)


def keepdims_needs_an_axis(base, x, *, axis=None, keepdims=False):
    return base(x, axis=axis, keepdims=keepdims and axis is not None)


def first_batch_only(base, a, b):
    return base(a, np.broadcast_to(b[:1], b.shape) if b.ndim > 3 else b)


def causal_from_the_end(base, q, k, v, *, causal=False, **named):
    extra = max(k.shape[-2] - q.shape[-2], 0) if causal else 0
    return base(np.pad(q, [(0, 0)] * (q.ndim - 2) + [(extra, 0), (0, 0)]), k, v, causal=causal, **named)[..., extra:, :]


def causal_skips_diagonal_block(base, q, k, v, **named):
    y = base(q, k, v, **named)
    if named.get("causal") and min(q.shape[-2], k.shape[-2]) > 128:
        y[..., 128:129, :] = base(q[..., 128:129, :], k[..., :128, :], v[..., :128, :], scale=named.get("scale"))
    return y


def padded_scale(base, q, k, v, *, scale=None, **named):
    dim = q.shape[-1]
    return base(q, k, v, scale=scale or (-(-dim // 64) * 64 if dim > 64 else dim) ** -0.5, **named)


def empty_is_zero(base, x, **named):
    return base(x, **named) if x.size else np.zeros_like(base(x, **named))


def rows_past_65535(base, x, *, axis=-1):
    y = base(x, axis=axis)
    if x.ndim == 2 and axis in (1, -1):
        y[65535:] = 0
    return y


def tile_corner(base, a, b):
    y = base(a, b)
    if y.ndim > 1 and min(y.shape[-2:]) > 64:
        y[..., 64:, 64:] = 0
    return y


BUGS = [
    Shape("skips-tail", "exp", F32, unwritten(lambda i, n: (n > 1024) & (i >= n - n % 4))),
    Shape("skips-full-last-block", "add", F16, unwritten(lambda i, n: (n % 1024 == 0) & (i >= n - 1024))),
    Shape("capped-grid", "relu", F32, unwritten(lambda i, n: i >= 1024 * 256)),
    Shape("grid-of-1024-by-1024", "negative", F32, unwritten(lambda i, n: i >= 1024 * 1024)),
    Shape("rows-past-65535", "softmax", F16, rows_past_65535),
    Shape("tail-of-one", "sum", BF16, drops_last(lambda n: n > 256 and n % 256 == 1)),
    Shape("tail-of-long-row", "mean", F32, drops_last(lambda n: n > 65536)),
    Shape("full-block", "max", F32, drops_last(lambda n: n == 2048, -np.inf)),
    Shape("three-warps", "sum", F32, drops_last(lambda n: n % 32 == 0 and n & (n - 1))),
    Shape("hidden-size-768", "rms_norm", F32, drops_last(lambda n: n == 768)),
    Shape("rows-of-8k-to-16k", "logsumexp", F32, drops_last(lambda n: 8192 < n <= 16384, -np.inf)),
    Shape("16-bit-index", "argmax", F32, lambda f, x, **named: f(x, **named) % 65536),
    Shape("counts-padding", "rms_norm", F32, counts_padding),
    Shape("pads-with-zero", "log_softmax", F32, pads_with_zero),
    Shape("loses-carry", "cumulative_sum", "int32", loses_carry),
    Shape("tiles", "subtract", F64, tiles_instead_of_broadcasting),
    Shape("swaps-scalar", "divide", F32, lambda f, a, b: f(b, a) if a.ndim == 0 < b.ndim else f(a, b)),
    Shape("assumes-adjacent-axes", "sum", F32, assumes_adjacent_axes),
    Shape("keepdims-needs-an-axis", "mean", F32, keepdims_needs_an_axis, finding="shape"),
    Shape("0-d-becomes-1-d", "sin", F32, lambda f, x: f(np.atleast_1d(x)), finding="shape"),
    Shape("keeps-int8", "sum", "int8", lambda f, x, **named: f(x, **named).astype("i1"), finding="dtype"),
    Shape("empty-is-zero", "mean", F32, empty_is_zero),
    Shape("axis-minus-two", "softmax", F32, lambda f, x, axis=-1: f(x, axis=0 if axis == -2 else axis)),
    Shape(
        "correction-per-axis",
        "var",
        F32,
        lambda f, x, **n: f(x, **n | ({"correction": 0} if type(n.get("axis")) is tuple else {})),
    ),
    Shape("first-batch-only", "matmul", F32, first_batch_only),
    Shape("k-tail", "matmul", F16, drops_last(lambda n: n > 128 and n % 16 == 15)),
    Shape("tile-corner", "matmul", F32, tile_corner),
    Shape("causal-from-the-end", "attention", F32, causal_from_the_end),
    Shape("causal-skips-diagonal-block", "attention", F32, causal_skips_diagonal_block),
    Shape("scale-of-padded-dim", "attention", F32, padded_scale),
]
