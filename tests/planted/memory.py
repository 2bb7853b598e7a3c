"""Strides, alignment, stray reads and writes, and state between calls."""

from functools import partial

import numpy as np
from numpy.lib.stride_tricks import as_strided

from .bug import BF16, F16, F32, F64, Bug

Memory = partial(Bug, check="memory", raw=True)
Stateful = partial(Memory, stateful=True)


def flat(x, size):
    """`size` elements from the start of `x`, as a raw pointer sees them. They stay inside the guard bands."""
    return as_strided(x.view(f"u{x.itemsize}"), (size,), (x.itemsize,)).view(x.dtype)


def ignores_strides(which, condition=lambda x: True):
    def change(base, *inputs, **named):
        x = inputs[which]
        if x.ndim and x.size <= 2048 and min(x.strides) >= 0 and condition(x):
            x = flat(x, x.size).reshape(x.shape)
        return base(*inputs[:which], x, *inputs[which + 1 :], **named)

    return change


def aligned_loads(base, x):
    return base(np.roll(x, 1) if x.ctypes.data % 16 and x.flags.c_contiguous and x.size > 64 else x)


def reads_past_the_end(combine):
    def change(base, x, **named):
        y = base(x, **named)
        if x.flags.c_contiguous and x.size % 4:
            y.reshape(-1)[-1:] = combine(y.reshape(-1)[-1:], flat(x, x.size + 1)[-1:])
        return y

    return change


def centres_in_place(base, x, **named):
    y = base(x, **named)
    if x.flags.c_contiguous and x.size > 1024:
        x -= x.max()
    return y


def stores_whole_vectors(base, x, *, out):
    base(x, out=out)
    flat(out, -(-out.size // 4) * 4)[out.size :] = 0


def skips_zeros(base, x, *, out):
    np.copyto(out, x, where=~(x <= 0))


def scales_old_output(base, a, b, *, out):
    old = out * 0
    base(a, b, out=out)
    out += old


def one_buffer_per_shape(state, base, x):
    y = base(x)
    buffer = state.setdefault(y.shape, y)
    buffer[...] = y
    return buffer


def caches(which, key):
    def change(state, base, *inputs, **named):
        x = inputs[which]
        if state.get("key") != (x.shape, key(x)):
            # Holding the array keeps its address from being handed out again.
            state.update(key=(x.shape, key(x)), copy=x.copy(), held=x)
        return base(*inputs[:which], state["copy"], *inputs[which + 1 :], **named)

    return change


def caches_attributes(state, base, *inputs, **named):
    return base(*inputs, **state.setdefault(inputs[0].shape, named))


def glitches(period, least_size=1):
    def change(state, base, x, **named):
        y = base(x, **named)
        state["calls"] = state.get("calls", 0) + (x.size >= least_size)
        if x.size >= least_size and state["calls"] % period == 0:
            y.flat[y.size // 2] = 0
        return y

    return change


def stale_scratch(state, base, x, **named):
    """A longer call's data is left in the padding of a shorter one."""
    y, last = base(x, **named), state.get("last")
    state["last"] = x.copy()
    return y + last.flat[x.size] if last is not None and last.size > x.size else y


BUGS = [
    Memory("ignores-strides", "tanh", F32, ignores_strides(0)),
    Memory("second-input-strides", "add", "int32", ignores_strides(1)),
    Memory("ignores-row-pitch", "softmax", F16, ignores_strides(0, lambda x: x.strides[-1] == x.itemsize)),
    Memory("dense-taken-for-row-major", "cosh", F64, ignores_strides(0, lambda x: x.flags.f_contiguous)),
    Memory("zero-stride", "hypot", F32, ignores_strides(1, lambda x: 0 in x.strides)),
    Memory("bias-strides", "layer_norm", BF16, ignores_strides(2)),
    Memory("swapped-last-axes", "matmul", F32, ignores_strides(1, lambda x: x.ndim > 2 and x.mT.flags.c_contiguous)),
    Memory(
        "heads-interleaved",
        "attention",
        F16,
        ignores_strides(1, lambda x: x.ndim > 2 and x.swapaxes(-2, -3).flags.c_contiguous),
    ),
    Memory("aligned-loads", "erf", F16, aligned_loads),
    Memory("masks-by-multiplying", "sum", F32, reads_past_the_end(lambda y, extra: y + 0 * extra)),
    Memory("unmasked-load", "max", F32, reads_past_the_end(np.fmax)),
    Memory("centres-in-place", "log_softmax", F32, centres_in_place, finding="input changed"),
    Memory("stores-whole-vectors", "sigmoid", F32, stores_whole_vectors, finding="overrun", out=True),
    Memory("expects-zeroed-out", "relu", F16, skips_zeros, out=True),
    Memory("beta-times-old-output", "matmul", F32, scales_old_output, out=True),
    Stateful("one-buffer-per-shape", "gelu", F32, one_buffer_per_shape, finding="output reused"),
    Stateful("weight-cached-by-address", "rms_norm", F32, caches(1, lambda x: x.ctypes.data)),
    Stateful("cached-by-ends", "exp", F32, caches(0, lambda x: (x.flat[0], x.flat[-1]))),
    Stateful("eps-compiled-in", "layer_norm", F32, caches_attributes),
    Stateful("race-in-100", "cumulative_sum", F32, glitches(100)),
    Stateful("race-in-500", "sum", F32, glitches(500)),
    Stateful("race-between-blocks", "logsumexp", F32, glitches(40, least_size=8192)),
    Stateful("stale-scratch", "mean", F32, stale_scratch),
]
