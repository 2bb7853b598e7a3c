"""Which shapes an op takes. Where the spec does not say, the reference is probed with small arrays."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..errors import SpecFault
from ..formats.dtypes import Array, Shape
from .lengths import BATCH, Pattern
from .sections import Input

if TYPE_CHECKING:
    from .model import Spec

# Distinct primes, so that a wrong guess cannot fit by luck.
_LENGTHS = {"M": 3, "K": 5, "N": 7}
_ROWS: Pattern = ("M", "K")
# For later inputs of an op that does not take equal shapes, most likely first. Matrices lead,
# since a product takes a vector too.
_GUESSES: tuple[Pattern, ...] = (("K", "N"), ("N", "K"), ("N",), ("K",), ("M", "N"), ("M",), _ROWS, ())
_PARAMETER_NAMES = {"w", "weight", "weights", "gamma", "g", "scale", "b", "bias", "beta", "shift", "gain"}
_MOST_GUESSES = 5000
# Powers of ten from a row's first element to its last. Some row straddles any threshold from 1e-16 to 1e16.
_PROBE_DECADES = ((1.5, 1.5), (4, 4), (-3, -3), (-16, -7), (-8, 1), (0, 9), (8, 17))


@dataclass(frozen=True)
class Structure:
    elementwise: bool
    patterns: tuple[Pattern, ...]
    broadcast: bool


def dense_range(spec_input: Input, default: tuple[float, float] = (-10.0, 10.0)) -> tuple[float, float]:
    """Where an input's values are dense: its range, or else the default moved into its domain."""
    low, high = spec_input.range or default
    if spec_input.domain is None:
        return low, high
    start, end = spec_input.domain
    if max(low, start) < min(high, end) or spec_input.range:
        return max(low, start), min(high, end)
    return (start, min(end, 2 * start + 10)) if start >= high else (max(start, 2 * end - 10), end)


def probe_inputs(spec: "Spec", shapes: list[Shape], dense: bool = False) -> list[Array]:
    rng, inputs = np.random.default_rng(0), []
    for each, shape in zip(spec.inputs.values(), shapes, strict=True):
        values = np.asarray(rng.uniform(*(dense_range(each) if dense else dense_range(each, (-2.0, 2.0))), shape))
        if each.generator:
            values = np.broadcast_to(each.generator(rng, shape), shape).astype(float)
        dtype = each.dtype or spec.dtypes[0]
        inputs.append(values if "float" in dtype else values > 0 if dtype == "bool" else values.astype(dtype))
    return inputs


def _answers(spec: "Spec", inputs: list[Array]) -> list[Array]:
    if spec.prepare:
        prepared = spec.prepare(*inputs, **spec.defaults)
        inputs = list(prepared) if isinstance(prepared, tuple) else [prepared]
    return [np.asarray(each, np.float64) for each in spec.evaluate(inputs, spec.defaults)]


def _try_all(spec: "Spec", inputs: list[Array]) -> list[Array] | None:
    try:
        return _answers(spec, inputs)
    except SpecFault:
        return None


def _try(spec: "Spec", inputs: list[Array]) -> Array | None:
    answers = _try_all(spec, inputs)
    return answers[0] if answers else None


def _at_every_scale(spec: "Spec", inputs: list[Array]) -> Iterator[list[Array]]:
    """The probe, and then far larger and smaller ones: an op may mix its elements only past a threshold."""
    yield inputs
    for decades in _PROBE_DECADES:
        scaled = []
        for x, each in zip(inputs, spec.inputs.values(), strict=True):
            is_free = x.dtype.kind == "f" and not each.generator
            scale = np.logspace(*decades, x.shape[-1]) if x.ndim else 10.0 ** decades[0]
            scaled.append(np.clip(x * scale, *(each.domain or (-np.inf, np.inf))) if is_free else x)
        if _try(spec, scaled) is not None:
            yield scaled


def _inputs_for(spec: "Spec", patterns: tuple[Pattern, ...]) -> list[Array]:
    return probe_inputs(spec, [tuple(_LENGTHS[str(name)] for name in pattern) for pattern in patterns])


def _largest(x: Array) -> float:
    return float(np.max(np.abs(x), where=np.isfinite(x), initial=0.0))


def _agree(a: Array | None, b: Array) -> bool:
    return (
        a is not None and a.shape == b.shape and np.allclose(a, b, rtol=1e-9, atol=1e-12 * _largest(b), equal_nan=True)
    )


def _works_one_by_one(spec: "Spec", inputs: list[Array]) -> bool:
    whole = _try_all(spec, inputs)
    if not whole or any(each.shape != inputs[0].shape for each in whole):
        return False
    singles = [_try_all(spec, [x.ravel()[i : i + 1] for x in inputs]) for i in range(inputs[0].size)]
    found = [each for each in singles if each and all(x.shape == (1,) for x in each)]
    return len(found) == len(singles) and all(
        _agree(np.concatenate(parts), each.ravel()) for each, *parts in zip(whole, *found, strict=True)
    )


def _is_elementwise(spec: "Spec") -> bool:
    probes = _at_every_scale(spec, _inputs_for(spec, (_ROWS,) * len(spec.inputs)))
    return all(_works_one_by_one(spec, inputs) for inputs in probes)


def _broadcasts(spec: "Spec") -> bool:
    for small in range(len(spec.inputs)):
        inputs = probe_inputs(spec, [(5,) if i == small else (3, 1) for i in range(len(spec.inputs))])
        full = _try(spec, [np.array(x) for x in np.broadcast_arrays(*inputs)])
        if full is None or not _agree(_try(spec, inputs), full):
            return False
    return True


def _is_parameter(name: str) -> bool:
    """Also w1, ln_weight and the like."""
    return name.rpartition("_")[2].rstrip("0123456789") in _PARAMETER_NAMES


def _is_product(spec: "Spec", answer: Array) -> bool:
    """x @ w.T takes equal shapes too, and x @ w a vector, but both are products of matrices."""
    rows = _LENGTHS["M"]
    if answer.shape != (rows,):
        return answer.shape == (rows, rows)
    on_matrices = _try(spec, _inputs_for(spec, (_ROWS,) * len(spec.inputs)))
    return on_matrices is None or on_matrices.shape == (rows, rows)


def _guesses(spec: "Spec") -> Iterator[tuple[Pattern, ...]]:
    first, *others = (name.lower() for name in spec.inputs)
    # In f(a, b), b is a second operand and not a bias.
    parameters = tuple(("K",) if _is_parameter(name) and first != "a" else _ROWS for name in others)
    for guess in dict.fromkeys([(_ROWS, *parameters), (_ROWS,) * len(spec.inputs)]):
        answer = _try(spec, _inputs_for(spec, guess))
        if answer is not None and not _is_product(spec, answer):
            yield guess
    for rest in itertools.islice(itertools.product(_GUESSES, repeat=len(others)), _MOST_GUESSES):
        yield (_ROWS, *rest)
    yield (("K",),) * len(spec.inputs)


def _with_batch(spec: "Spec", patterns: tuple[Pattern, ...]) -> tuple[Pattern, ...]:
    """Replace M by `...` where the op treats rows alike at any rank."""
    rowed = [pattern[:1] == ("M",) for pattern in patterns]

    def treats_rows_alike(inputs: list[Array]) -> bool:
        whole = _answers(spec, inputs)[0]
        stacked = _try(spec, [np.stack([x, x[::-1]]) if has else x for x, has in zip(inputs, rowed, strict=True)])
        single = _try(spec, [x[1] if has else x for x, has in zip(inputs, rowed, strict=True)])
        return whole.shape[:1] == (3,) and _agree(stacked, np.stack([whole, whole[::-1]])) and _agree(single, whole[1])

    # A product's left side keeps its rows: few such kernels take a vector.
    if any("N" in pattern for pattern in patterns):
        return patterns
    if not all(map(treats_rows_alike, _at_every_scale(spec, _inputs_for(spec, patterns)))):
        return patterns
    return tuple((BATCH, *pattern[1:]) if has else pattern for pattern, has in zip(patterns, rowed, strict=True))


def detect(spec: "Spec") -> Structure:
    stated = tuple(each.shape for each in spec.inputs.values() if each.shape is not None)
    free: tuple[Pattern, ...] = ((BATCH,),) * len(spec.inputs)
    # An array that is updated in place cannot be broadcast.
    may_broadcast = len(free) > 1 and not spec.mutates
    if spec.kind == "elementwise" and stated in ((), free):
        return Structure(True, free, may_broadcast and spec.broadcast is not False)
    if spec.is_random or spec.calls or spec.axis_attribute or (stated and stated != free):
        return Structure(False, stated or free, bool(spec.broadcast))
    if spec.kind is None and _is_elementwise(spec):
        wanted = not stated and _broadcasts(spec) if spec.broadcast is None else spec.broadcast
        return Structure(True, free, may_broadcast and wanted)
    if stated:
        return Structure(False, stated, bool(spec.broadcast))
    for guess in _guesses(spec):
        if _try(spec, _inputs_for(spec, guess)) is not None:
            return Structure(False, _with_batch(spec, guess), bool(spec.broadcast))
    try:
        _answers(spec, _inputs_for(spec, (_ROWS,) * len(free)))
    except SpecFault as fault:
        raise SpecFault(f"{fault}. If it needs particular shapes, give each input one: shape: [..., M, K]") from None
    raise SpecFault("the reference answers differently each time it is called")
