"""Each op's spec, a correct kernel for it, and the wrong ones that its keywords select."""

from dataclasses import dataclass, field
from functools import partial, wraps

import numpy as np
from ml_dtypes import bfloat16, float8_e4m3fn
from scipy.special import erf, expit

F = np.float32


def in_float32(function):
    """Widens the float inputs, and rounds the one result to the first input's dtype."""

    @wraps(function)
    def kernel(*inputs, **options):
        wide = [x.astype(F) if "float" in x.dtype.name and x.dtype != np.float64 else x for x in inputs]
        return np.asarray(function(*wide, **options)).astype(inputs[0].dtype)

    return kernel


def through(x, dtype=bfloat16):
    return x.astype(dtype).astype(F)


def gelu(x):
    return F(0.5) * x * (1 + erf(x * F(0.5**0.5)))


def in_halves(a, b):
    """A product whose running sum is bfloat16."""
    total = np.zeros((len(a), b.shape[1]), F)
    for k in range(0, len(b), 16):
        total = through(total + a[:, k : k + 16] @ b[k : k + 16])
    return total


def in_tf32(a, b):
    return np.matmul(*((np.array(x).view(np.uint32) & np.uint32(0xFFFFE000)).view(F) + 0 * x for x in (a, b)))


@in_float32
def mlp(x, w_gate, w_up, w_down, act=lambda x: x * expit(x), gain=1, dot=np.matmul, keep=np.asarray):
    return dot(keep(keep(act(keep(dot(x, w_gate)))) * keep(dot(x, w_up))), w_down) * F(gain)


def standardised(h, ddof=0):
    centred = h - h.sum(-1, keepdims=True) * F(1 / h.shape[-1])
    return centred * ((centred * centred).sum(-1, keepdims=True) / F(h.shape[-1] - ddof) + F(1e-5)) ** F(-0.5)


@in_float32
def block(x, w, skip, adds=1, ddof=0, dot=np.matmul):
    return standardised(dot(x, w) + skip * F(adds), ddof)


def network(x, *weights, gain=1):
    """Every layer stores its product and its result."""
    for w in weights:
        x = np.maximum(standardised(through(x.astype(F) @ w.astype(F), x.dtype)), 0).astype(x.dtype)
    return (x.astype(F) * F(gain)).astype(x.dtype)


@in_float32
def geglu(a, b, act=gelu):
    return act(a) * b


def inverse_rms(h):
    return 1 / np.sqrt(np.einsum("...i,...i", h, h)[..., None] / F(h.shape[-1]) + F(1e-6))


@in_float32
def norm(x, weight):
    return weight * inverse_rms(x) * x


@in_float32
def norm_with_eps_outside(x, weight):
    return weight * x / (np.sqrt(np.mean(x * x, -1, keepdims=True)) + F(1e-6))


def norm_grad(dy, x, weight, of_weight=np.asarray):
    h, dy = x.astype(F), dy.astype(F)
    unit, g = h * inverse_rms(h), dy * weight.astype(F)
    dx = inverse_rms(h) * (g - unit * np.mean(g * unit, -1, keepdims=True))
    return dx.astype(x.dtype), of_weight((dy * unit).reshape(-1, len(weight)).sum(0)).astype(weight.dtype)


def norm_and_statistic(x, weight, keep=np.asarray):
    return norm(x, weight), keep(inverse_rms(x.astype(F)))


def add_norm(x, skip, weight, norm=norm):
    total = (x.astype(F) + skip.astype(F)).astype(x.dtype)
    return norm(total, weight), total


def add_norm_grad(dy, x, skip, weight, share=1):
    dx, dweight = norm_grad(dy[0], x.astype(F) + skip.astype(F), weight)
    dx = (dx + dy[1].astype(F) * F(share)).astype(x.dtype)
    return dx, dx.copy(), dweight


def add_norm_in_place(x, skip, weight, updates=True):
    result, total = add_norm(x, skip, weight)
    if updates:
        skip[...] = total
    return result


def store(cache, rows, new, index=np.int64):
    cache[rows.max().astype(index)] = new[0]


def levels(x, top):
    scale = np.maximum(np.abs(x.astype(F)).max(-1, keepdims=True), F(1e-3)) * F(1 / top)
    return x.astype(F) * (1 / scale), scale


def to_fp8(x, gain=1):
    y, scale = levels(x, 448)
    return np.clip(y * F(gain), -448, 448).astype(float8_e4m3fn), scale


def to_int8(x, to_whole=lambda y: np.trunc(y + np.copysign(F(0.5), y))):
    y, scale = levels(x, 127)
    return to_whole(y).astype(np.int8), scale


def fake_int8(x, **options):
    whole, scale = to_int8(x, **options)
    return (whole * scale).astype(x.dtype)


def to_int4(x, **options):
    y, scale = levels(x, 7)
    codes = (options.get("to_whole", np.rint)(y) + 8).astype(np.uint8)
    return codes[..., ::2] | codes[..., 1::2] << 4, scale


def top_two(logits, choose=lambda order: order[..., :-3:-1], keep=np.asarray):
    terms = np.exp(logits.astype(F) - logits.astype(F).max(-1, keepdims=True))
    chances = terms / terms.sum(-1, keepdims=True)
    chosen = choose(np.argsort(keep(chances), axis=-1, kind="stable"))
    values = np.sort(chances, axis=-1)[..., :-3:-1]
    return values.astype(logits.dtype), np.array(chosen)


@in_float32
def int4_matmul(x, packed, high=np.uint8):
    return x[:, ::2] @ ((packed & 15).astype(F) - 8) + x[:, 1::2] @ ((packed.view(high) >> 4).astype(F) - 8)


@in_float32
def rope(x, positions, held=F):
    half = x.shape[-1] // 2
    angles = positions.astype(held).astype(F)[:, None] / F(10000) ** (np.arange(half, dtype=F) / F(half))
    cos, sin = np.tile(np.cos(angles), 2), np.tile(np.sin(angles), 2)
    return x * cos + np.concatenate([-x[:, half:], x[:, :half]], -1) * sin


def flash(q, k, v, keep=np.asarray):
    dtype, (q, k, v) = q.dtype, (x.astype(F) for x in (q, k, v))
    peak, total, sums = np.full((len(q), 1), -np.inf, F), np.zeros((len(q), 1), F), np.zeros((len(q), v.shape[1]), F)
    q = through(q * F(np.log2(np.e) / np.sqrt(q.shape[-1])), dtype)
    for start in range(0, len(k), 64):
        scores = q @ k[start : start + 64].T
        new = np.maximum(peak, scores.max(-1, keepdims=True))
        terms, fade, peak = np.exp2(scores - new), np.exp2(peak - new), new
        total = total * fade + terms.sum(-1, keepdims=True)
        sums = keep(sums * fade + through(terms, dtype) @ v[start : start + 64])
    return (sums / total).astype(dtype)


def flash_grad(dy, q, k, v, gain=1):
    dtype, stored = q.dtype, flash(q, k, v).astype(F)
    dy, q, k, v = (x.astype(F) for x in (dy, q, k, v))
    scores = q @ k.T * F(q.shape[-1] ** -0.5)
    chances = np.exp(scores - scores.max(-1, keepdims=True))
    chances /= chances.sum(-1, keepdims=True)
    ds = through(chances * (dy @ v.T - (dy * stored).sum(-1, keepdims=True)), dtype) * F(q.shape[-1] ** -0.5)
    return tuple(x.astype(dtype) for x in (ds @ k * F(gain), ds.T @ q, through(chances, dtype).T @ dy))


@in_float32
def scan(a, b, keep=np.asarray):
    h, out = np.zeros(len(a), F), np.empty_like(a)
    for t in range(a.shape[1]):
        out[:, t] = h = keep(a[:, t] * h + b[:, t])
    return out


@in_float32
def clip_rows(x, axis=-1):
    return x * np.minimum(1, 25 / np.sqrt(np.sum(np.square(x, dtype=float), axis, keepdims=True)))


def adamw(p, g, m, v, decay=0.1):
    wide_m, wide_g = m.astype(F), g.astype(F)
    m[...] = wide_m = wide_m + F(0.1) * (wide_g - wide_m)
    v[...] = wide_v = F(0.99) * v.astype(F) + F(0.01) * wide_g * wide_g
    p[...] = p.astype(F) * F(1 - 0.01 * decay) - F(0.01) * wide_m / (np.sqrt(wide_v) + F(1e-8))


def log_chances(x, w):
    logits = x @ w
    shifted = logits - logits.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))


@in_float32
def linear_loss(x, w, target):
    return -np.take_along_axis(log_chances(x, w), target[:, None], 1).mean()


def linear_loss_grad(dy, x, w, target, lost=None):
    wide_x, wide_w = x.astype(F), w.astype(F)
    dlogits = np.exp(log_chances(wide_x, wide_w))
    dlogits[np.arange(len(x)), target] -= 1
    dlogits *= dy.astype(F) / F(len(x))
    dw = wide_x.T @ dlogits
    if lost is not None and dw.size > lost:
        dw.flat[lost] = 0
    return (dlogits @ wide_w.T).astype(x.dtype), dw.astype(w.dtype)


def row_max_grad(dy, x, share):
    wins = x == x.max(-1, keepdims=True)
    return (
        dy.astype(F)[..., None] * np.where(wins, share(wins, np.cumsum(wins, -1), wins.sum(-1, keepdims=True)), 0)
    ).astype(x.dtype)


def larger_grad(dy, a, b, shares=(0.25, 0.75)):
    from own_ops import unbroadcast

    pairs = ((a, b, shares[0]), (b, a, shares[1]))
    return tuple(unbroadcast(dy * np.where(x == y, F(share), x > y), x.shape).astype(x.dtype) for x, y, share in pairs)


@dataclass
class Trial:
    """`right` and `wrong` hold keywords for the kernel, or for `grad` if there is one."""

    reference: str
    spec: str
    kernel: object
    dtype: str = "bfloat16"
    grad: object = None
    right: dict = field(default_factory=lambda: {"plain": {}})
    wrong: dict = field(default_factory=dict)
    shapes: list | None = None


def rows(*names, more=""):
    shapes = ", ".join(f"{name}: {{shape: [..., N]}}" for name in names)
    return f"inputs: {{{shapes}{more}}}\ndims: {{N: {{min: 2}}}}\n"


WEIGHT = ", weight: {shape: [N]}"
FINITE = "without: [nonfinite]\n"
MLP = """inputs: {x: {shape: [M, D]}, w_gate: {shape: [D, H]}, w_up: {shape: [D, H]}, w_down: {shape: [H, D]}}
dims: {M: {max: 300}, D: {values: [64, 128]}, H: {multiple_of: 64, min: 64, max: 256}}
"""
BLOCK = "inputs: {x: {shape: [M, K]}, w: {shape: [K, N]}, skip: {shape: [M, N]}}\ndims: {N: {min: 2}}\n" + FINITE
LAYER = [[(8, 1024), (1024, 64), (8, 64)]]
NETWORK = "inputs: {x: {shape: [M, D]}, " + ", ".join(f"w{i}: {{shape: [D, D]}}" for i in range(5)) + "}\n"
ATTENTION = """inputs: {q: {shape: [L, D]}, k: {shape: [S, D]}, v: {shape: [S, D]}}
dims: {L: {min: 1, max: 70}, S: {min: 1, max: 4096}, D: {min: 1, max: 70}}
"""
SCAN = "inputs: {a: {shape: [B, T], domain: [0, 1]}, b: {shape: [B, T]}}\n"
SCAN += "dims: {B: {max: 9}, T: {max: 300}}\n"
LOSS = "inputs: {x: {shape: [M, D]}, w: {shape: [D, V]}, target: {shape: [M], into: V}}\n"
LOSS += "dims: {M: {min: 1, max: 300}, D: {max: 300}, V: {max: 1100}}\n"
GELU, LOUDER, NO_SKIP, UNBIASED = {"act": gelu}, {"gain": 1.05}, {"adds": 0}, {"ddof": 1}
TRUNCATING = {"truncates": {"to_whole": np.trunc}, "leans": {"to_whole": lambda y: np.floor(y + F(0.45))}}

TRIALS = {
    "mlp": Trial("mlp", MLP, mlp, right={"wide": {}, "eager": {"keep": through}}, wrong={"gelu": GELU, "gain": LOUDER}),
    "mlp-any-width": Trial("mlp", "inputs: [x, w_gate, w_up, w_down]", mlp),
    "block": Trial("block", BLOCK, block, wrong={"no-skip": NO_SKIP}, shapes=LAYER),
    "block-f32": Trial("block", BLOCK, block, "float32", wrong={"unbiased": UNBIASED}, shapes=LAYER),
    "hidden-block": Trial("hidden_block", BLOCK, block, wrong={"no-skip": NO_SKIP}, shapes=LAYER),
    "hidden-block-f32": Trial("hidden_block", BLOCK, block, "float32", wrong={"unbiased": UNBIASED}, shapes=LAYER),
    "geglu": Trial(
        "geglu", "inputs: [a, b]", geglu, "float32", wrong={"sigmoid": {"act": lambda x: x * expit(1.702 * x)}}
    ),
    "statistic": Trial(
        "norm_and_statistic",
        rows("x", more=WEIGHT) + "returns: [same, float32]",
        norm_and_statistic,
        wrong={"rounded": {"keep": through}},
    ),
    "two-addends": Trial(
        "add_norm", rows("x", "skip", more=WEIGHT), add_norm, "float16", wrong={"eps": {"norm": norm_with_eps_outside}}
    ),
    "second-output": Trial(
        "add_norm", rows("x", "skip", more=WEIGHT), add_norm, grad=add_norm_grad, wrong={"detached": {"share": 0}}
    ),
    "wide-weight": Trial(
        "norm",
        rows("x", more=", weight: {shape: [N], dtype: float32}"),
        norm,
        grad=norm_grad,
        wrong={"zeros": {"of_weight": np.zeros_like}, "rounded": {"of_weight": through}},
    ),
    "in-place": Trial(
        "add_norm_in_place",
        rows("x", "skip", more=WEIGHT) + "mutates: [skip]",
        add_norm_in_place,
        wrong={"forgets": {"updates": False}},
    ),
    "cache": Trial(
        "store",
        "inputs: {cache: {shape: [S, D]}, rows: {shape: [T], into: S}, new: {shape: [T, D]}}\nmutates: cache",
        store,
        wrong={"short-index": {"index": np.int8}},
    ),
    "fp8": Trial(
        "to_fp8", rows("x") + FINITE + "returns: [float8_e4m3fn, float32]", to_fp8, wrong={"low": {"gain": 0.97}}
    ),
    "int8": Trial("to_int8", rows("x") + "returns: [int8, float32]", to_int8, wrong=TRUNCATING),
    "packing": Trial(
        "to_int4",
        "inputs: {x: {shape: [M, 2*N]}}\ndims: {N: {min: 1}}\nreturns: [uint8, float32]\n" + FINITE,
        to_int4,
        "float16",
        wrong=TRUNCATING,
    ),
    "fake-int8": Trial("fake_int8", rows("x") + FINITE, fake_int8, "float32", wrong=TRUNCATING),
    "routing": Trial(
        "top_two",
        "inputs: {logits: {shape: [..., E], domain: [-20, 20]}}\ndims: {E: {min: 2, max: 256}}\nreturns: [same, int64]",
        top_two,
        "float32",
        wrong={
            "coarse": {"keep": through},
            "twice": {"choose": lambda order: order[..., [-1, -1]]},
            "swapped": {"choose": lambda order: order[..., -2:]},
        },
    ),
    "int4": Trial(
        "int4_matmul",
        "inputs: {x: {shape: [M, K]}, packed: {shape: [K/2, N], dtype: uint8}}\ndims: {N: {min: 1}}",
        int4_matmul,
        wrong={"signed-shift": {"high": np.int8}},
    ),
    **{
        f"rope-{dtype}": Trial(
            "rope",
            "inputs: {x: {shape: [T, 2*H]}, positions: {shape: [T], dtype: int64, domain: [0, 32768]}}\n"
            "dims: {H: {min: 1, max: 128}}",
            rope,
            dtype,
            wrong={"short-positions": {"held": bfloat16}},
        )
        for dtype in ("float32", "bfloat16")
    },
    "flash": Trial("attention", ATTENTION, flash, wrong={"stored-sums": {"keep": through}}),
    "flash-backward": Trial("attention", ATTENTION + FINITE, flash, grad=flash_grad, wrong={"gain": {"gain": 1.04}}),
    "scan": Trial("scan", SCAN, scan, wrong={"stored-state": {"keep": through}}),
    "clip": Trial("clip_rows", "inputs: [x]", clip_rows, "float32", wrong={"whole": {"axis": None}}),
    "adamw": Trial(
        "adamw",
        "inputs: {p: {}, g: {}, m: {}, v: {domain: [0, inf]}}\nmutates: [p, m, v]\n" + FINITE,
        adamw,
        "float32",
        wrong={"no-decay": {"decay": 0}},
    ),
    "loss": Trial("linear_loss", LOSS, linear_loss, "float32", linear_loss_grad, wrong={"one-zero": {"lost": 345}}),
    "ties": Trial(
        "row_max",
        rows("x"),
        partial(np.max, axis=-1),
        "float32",
        row_max_grad,
        right={
            "first": {"share": lambda wins, rank, count: rank == 1},
            "last": {"share": lambda wins, rank, count: rank == count},
            "even": {"share": lambda wins, rank, count: 1 / count},
        },
        wrong={
            "all": {"share": lambda wins, rank, count: 1},
            "none": {"share": lambda wins, rank, count: count == 1},
            "negative": {"share": lambda wins, rank, count: np.where(count == 1, 1, 2.0 * (rank == 1) - (rank == 2))},
        },
    ),
    "pair-ties": Trial(
        "larger",
        "inputs: [a, b]",
        np.maximum,
        "float32",
        larger_grad,
        wrong={"both": {"shares": (1, 1)}, "neither": {"shares": (0, 0)}, "negative": {"shares": (2, -1)}},
    ),
}
