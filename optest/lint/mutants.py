"""Generic wrong kernels, which any spec worth having must fail."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from ..cases.build import Builder
from ..cases.plans import Plan
from ..checks.distribution import marginal_problems
from ..formats import dtypes
from ..formats.dtypes import Array, Format
from ..spec.model import Spec
from ..truth import samples
from ..truth import without_a_kernel as truths
from ..truth.forward import Forward
from ..truth.truth import Truth

Trial = tuple[str, list[str], float]
# From a truth and one of its true outputs, a wrong output; or None where this bug has no meaning.
Mutant = Callable[[Truth, Array], Array | None]

_LADDER = [digit * 10.0**-power for power in range(1, 17) for digit in (5, 2, 1)]
_CASES_FOR_LADDER, _MOST_CASES = 6, 120
_NARROWER = {"float64": "float32", "float32": "float16", "int64": "float32", "int32": "float16"}


def _identity(truth: Truth, r: Array) -> Array | None:
    x = (truth.case.cotangents or truth.case.inputs)[0]
    return x.astype(r.dtype) if x.shape == r.shape else None


def _dropped_tail(truth: Truth, r: Array) -> Array:
    return np.where(np.arange(r.size).reshape(r.shape) < r.size - r.size % 8, r, np.zeros_like(r))


def _lower_precision(truth: Truth, r: Array) -> Array | None:
    if not isinstance(truth, Forward) or truth.case.dtype.name not in _NARROWER:
        return None
    narrow = dtypes.get(_NARROWER[truth.case.dtype.name])
    if r.dtype.kind == "f":
        # Only where it loses bits and not range, so that it is the tolerance that must catch it.
        return np.where((np.abs(r) > narrow.tiny) & (np.abs(r) < narrow.max), narrow.round(r), r)
    return np.clip(narrow.round(r), -(2.0**30), 2.0**30).astype(r.dtype) if r.dtype.kind != "b" else None


def _scaled(error: float) -> Mutant:
    def scaled(truth: Truth, r: Array) -> Array | None:
        if r.dtype.kind != "f":
            return None
        # An overflow would give it away, whatever the tolerance.
        return np.where(np.abs(r) < truth.slots[0].dtype.max / 2, r * (1 + error), r)

    return scaled


def _mutants(dtype: Format) -> dict[str, Mutant]:
    error = max(1e-3, 8 * dtype.eps)
    return {
        "zeros for output": lambda truth, r: np.where(np.isfinite(r), np.zeros_like(r), r),
        "its input for output": _identity,
        "a dropped tail": _dropped_tail,
        "lower precision": _lower_precision,
        f"a scale error of {error:.1%}": _scaled(error),
    }


def _is_caught(truth: Truth, mutant: Mutant) -> bool | None:
    """None where the mutant gives the right answer to this case."""
    right = [
        np.broadcast_to(e.value, slot.shape) for e, slot in zip(truth.expected(frozenset()), truth.slots, strict=True)
    ]
    wrong = [mutant(truth, r) for r in right]
    outputs = [s.dtype.cast(r if w is None else w) for s, r, w in zip(truth.slots, right, wrong, strict=True)]
    pairs = zip(outputs, truth.slots, right, strict=True)
    if all(np.array_equal(dtypes.widen(got), dtypes.widen(s.dtype.cast(r)), equal_nan=True) for got, s, r in pairs):
        return None
    if isinstance(truth, Forward) and samples.ask_checker(truth.spec, truth.case, outputs):
        return True
    return any(each.wrong.any() for each in truth.judge(outputs, frozenset()))


def _trial(name: str, dtype: Format, cases: Iterator[Truth]) -> Trial:
    pending, survivors, rung = _mutants(dtype), set(), 0
    for number, truth in enumerate(itertools.islice(cases, _MOST_CASES)):
        for bug, mutant in list(pending.items()):
            if caught := _is_caught(truth, mutant):
                del pending[bug]
            elif caught is not None:
                survivors.add(bug)
        while number < _CASES_FOR_LADDER and rung < len(_LADDER) and _is_caught(truth, _scaled(_LADDER[rung])):
            rung += 1
        if number >= _CASES_FOR_LADDER and not survivors & pending.keys():
            break
    return name, [bug for bug in pending if bug in survivors], _LADDER[rung - 1] if rung else 0.0


def _sampler_trial(spec: Spec, dtype: Format) -> Trial:
    """The main case's marginals, on draws made by inverting the spec's own CDF."""
    builder = Builder(spec, dtype, seed=0)
    recipe = next(iter(Plan(builder).distribution()))
    assert recipe.shapes
    case = builder.build(replace(recipe, shapes=tuple((2, *shape[1:]) for shape in recipe.shapes)))
    law, output, count = samples.law_of(spec, case, 0), samples.slot_of(spec, case).dtype, spec.distribution.draws
    # Evenly spaced quantiles, sparse in the middle, where inverting is slow and a line is close enough.
    ranks = np.unique(np.geomspace(1, count / 2, 3000).astype(int))
    ranks = np.unique([*(ranks - 1), *(count - ranks)])
    points = law.ppf(((ranks + 0.5) / count)[:, None])
    right = np.stack([np.interp(np.arange(count), ranks, column) for column in points.T], axis=1)
    if hasattr(law, "pmf"):
        right = law.ppf(((np.arange(1 << 14) + 0.5) / (1 << 14))[:, None]).repeat(count >> 14, axis=0)

    def is_caught(draws: Array) -> bool:
        return any(marginal_problems(spec, case, output.cast(draws).astype(np.float64), 0, output))

    if is_caught(right):
        raise ValueError(f"{dtype.name}: draws from {spec.reference}'s own ppf fail against its cdf")
    wrong = {
        "zeros for output": right * 0,
        "clipped tails": np.clip(right, *np.quantile(right, [0.002, 0.998], axis=0)),
    }
    survivors = [bug for bug, draws in wrong.items() if not np.array_equal(draws, right) and not is_caught(draws)]
    ladder = _LADDER[:12] if output.is_float else []
    caught = list(itertools.takewhile(lambda error: is_caught(right * (1 - error)), ladder))
    return dtype.name, survivors, caught[-1] if caught else 0.0


def trials(spec: Spec) -> Iterator[Trial]:
    """For each float dtype, and the first of the others: the survivors, and the smallest scale error caught."""
    formats = [dtypes.get(name) for name in spec.dtypes]
    floats = [each for each in formats if each.is_float and each.bits >= 16]
    for dtype in floats + [each for each in formats if each not in floats][:1]:
        if spec.is_random:
            yield _sampler_trial(spec, dtype)
            continue
        yield _trial(dtype.name, dtype, truths.forwards(spec, dtype))
        if spec.gradient and dtype in floats:
            yield _trial(f"{dtype.name} gradient", dtype, truths.derivatives(spec, dtype, most=5000))
