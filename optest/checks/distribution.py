"""The `distribution` check: a random op's marginals, tails, independence and seeds."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..backend.call import Call
from ..backend.problems import Problem
from ..backend.subject import Subject
from ..cases.case import Case, Recipe
from ..cases.purposes import Purpose
from ..errors import SpecFault
from ..formats.dtypes import Array, Format
from ..judge import statistics
from ..results.records import Cdf
from ..spec.model import Spec
from ..truth import samples
from ..truth.outcome import Outcome

# A run's budget of 1e-6 is shared among up to 1,000 results of up to 1,000 tests each. The share is
# fixed, so selecting other ops or dtypes changes no verdict.
ALPHA = 1e-12
_CDF_POINTS = 41
_SEED_DRAWS = 1 << 15
_TESTS = (statistics.band, statistics.tails, statistics.spread, statistics.repeats)


class _Marginal:
    """One column's distribution, out of one whose parameters are a row."""

    def __init__(self, law: Any, column: int) -> None:
        self._law, self._column = law, column

    def __getattr__(self, name: str) -> Any:
        method = getattr(self._law, name)
        if name == "support":
            return lambda: [np.ravel(end)[self._column % np.size(end)] for end in method()]
        return lambda points: method(np.asarray(points)[..., None])[..., self._column]


def recipes(subject: Subject) -> Iterable[Recipe]:
    return subject.plan.distribution(subject.layouts)


def marginal_problems(spec: Spec, case: Case, block: Array, row: int, dtype: Format) -> Iterator[Problem]:
    law = samples.law_of(spec, case, row)
    given = ", ".join(f"{name}={x[row].tolist()}" for name, x in zip(spec.inputs, case.inputs, strict=True))
    for column in range(block.shape[1]):
        ordered, marginal = np.sort(block[:, column]), _Marginal(law, column)
        where = f"with {given}" + (f", in column {column}" if block.shape[1] > 1 else "")
        try:
            kind, text = "support", statistics.support(ordered, marginal, dtype)
            if not text:
                texts = (test(ordered, marginal, dtype, ALPHA) for test in _TESTS)
                kind, text = "distribution", next(filter(None, texts), None)
            if text:
                figures = {"gap": [statistics.largest_gap(ordered, marginal, dtype)], "got": ordered[[0, -1]].tolist()}
                yield Problem(kind, f"{where}: {text}", figures)
        except ValueError as error:
            raise SpecFault(f"{spec.reference}, {where}: {error}") from error


def _cdf(spec: Spec, case: Case, block: Array) -> Cdf:
    """The empirical and the true CDF of the column in which they differ most."""
    law, curves = samples.law_of(spec, case, 0), []
    for column in range(block.shape[1]):
        draws, marginal = block[:, column], _Marginal(law, column)
        ends = np.nan_to_num(marginal.ppf(np.array([0.001, 0.999])))
        points = np.linspace(*(ends + np.array([-0.05, 0.05]) * (np.ptp(ends) or 1.0)), _CDF_POINTS)
        seen = np.searchsorted(np.sort(draws[: 1 << 17]), points, side="right") / min(draws.size, 1 << 17)
        curves.append(np.nan_to_num([points, seen, marginal.cdf(points)]))
    worst = max(curves, key=lambda curve: np.abs(curve[1] - curve[2]).max())
    return Cdf(*([float(f"{x:.4g}") for x in row] for row in worst))


def _seeds(subject: Subject, case: Case) -> Iterator[Problem]:
    small = replace(case, inputs=tuple(x[:_SEED_DRAWS] for x in case.inputs))
    call, slot, seed = Call(subject, small), samples.slot_of(subject.spec, small), samples.seed_of(case)
    drawn = {each: samples.draw(call, slot, each) for each in (0, seed, 1, seed + 1, seed ^ 1 << 29)}
    for each in (seed, 0):
        if samples.draw(call, slot, each).tobytes() != drawn[each].tobytes():
            yield Problem("seed", f"seed {each} gave two different samples")
    for a, b in ((seed, seed + 1), (0, 1), (seed, seed ^ 1 << 29)):
        first, second = (drawn[each].astype(np.float64).reshape(slot.shape[0], -1)[:, :1] for each in (a, b))
        if drawn[a].tobytes() == drawn[b].tobytes() and first.min() < first.max():
            yield Problem("seed", f"seeds {a} and {b} gave the same sample")
        elif text := statistics.unrelated(first, second, ALPHA):
            yield Problem("seed", f"seeds {a} and {b}: {text}")


def examine(subject: Subject, case: Case) -> Outcome:
    spec, rows = subject.spec, len(case.inputs[0])
    starts = [0]
    if case.purpose is not Purpose.MAIN_SAMPLE and case.inputs[0].ndim > 1:
        # Parameters change part of the way down, which finds a kernel that reads only the first row.
        starts.append(rows // 2)
        case = replace(
            case,
            inputs=tuple(np.concatenate([x[: rows // 2], np.roll(x[rows // 2 :], 1, -1)]) for x in case.inputs),
        )
    call, slot = Call(subject, case), samples.slot_of(spec, case)
    sample = samples.draw(call, slot, samples.seed_of(case))
    blocks = np.split(sample.astype(np.float64).reshape(rows, -1), starts[1:])
    problems = call.problems()
    for start, block in zip(starts, blocks, strict=True):
        problems += marginal_problems(spec, case, block, start, slot.dtype)
    problems += samples.ask_checker(spec, case, [sample])
    if not problems and (
        text := statistics.independence(blocks[0][:, :1] if spec.distribution.joint else blocks[0], ALPHA)
    ):
        problems.append(Problem("dependence", text))
    if not problems and case.purpose is Purpose.MAIN_SAMPLE and (text := statistics.lanes(blocks[0], ALPHA)):
        problems.append(Problem("distribution", text))
    cdf = _cdf(spec, case, blocks[0])
    if case.purpose is not Purpose.MAIN_SAMPLE:
        return Outcome(problems=problems, more_values=sample.size, cdf=cdf)
    note = f"Detects any gap of {2 * statistics.cdf_gap(rows, ALPHA):.4f} or more in the CDF."
    return Outcome(problems=[*problems, *_seeds(subject, case)], more_values=sample.size, cdf=cdf, notes=[note])
