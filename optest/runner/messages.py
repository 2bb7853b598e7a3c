"""The words of a failure."""

import numpy as np

from .. import dtypes
from ..cases.case import Case
from ..checks.outcome import Judged, Problem
from ..checks.subject import Subject
from ..dtypes import Array
from ..judge.compare import explain, show
from ..judge.precision import CLASSES, FLUSH

_SHOWN = 8


def heading(subject: Subject, case: Case) -> str:
    """The op, dtype, shapes and attributes of a case."""
    layouts = [f" {each}" if each != "contiguous" else "" for each in case.layouts] or [""] * len(case.inputs)
    named = zip(subject.spec.inputs, case.inputs, layouts, strict=False)
    parts = [f"{name}: shape {x.shape}{layout}" for name, x, layout in named]
    parts += [f"cotangent:{layout}" for layout in layouts[len(case.inputs) :] if layout]
    parts += [f"{name}={value!r}" for name, value in case.attributes.items()]
    return f"{subject.spec.op} {subject.dtype.name} on {subject.backend.name}, {', '.join(parts)}"


def _few(array: Array) -> str:
    flat, dtype = dtypes.widen(array.ravel()[:_SHOWN]), dtypes.of(array)
    return f"[{', '.join(show(each, dtype) for each in flat)}{', ...' if array.size > _SHOWN else ''}]"


def inputs(subject: Subject, case: Case) -> str:
    return ", ".join(f"{name}={_few(x)}" for name, x in zip(subject.spec.inputs, case.inputs, strict=True))


def problem(subject: Subject, case: Case, what: Problem) -> str:
    return f"{what}\ninput {inputs(subject, case)}"


def wrong_values(subject: Subject, case: Case, output: Judged, wrong: Array) -> str:
    index = output.comparison.worst(wrong)
    at = [f"{name}={show(dtypes.widen(np.asarray(x[index])), dtypes.of(x))}" for name, x in output.aligned.items()]
    lines = [
        f"{np.count_nonzero(wrong)} of {wrong.size} values wrong in {output.name}",
        f"at {list(index)}{', input ' + ', '.join(at) if at else ''}: {explain(output.comparison, index)}",
    ]
    if not (at and subject.spec.structure.elementwise):
        lines.append(f"input {inputs(subject, case)}")
    return "\n".join([*lines, *filter(None, [output.remark])])


def declaration(classes: frozenset[str]) -> str:
    """The keywords that declare these trades."""
    named = [each for each in CLASSES if each in classes]
    precision = '"' + named[0] + '"' if len(named) == 1 else str(named).replace("'", '"')
    return ", ".join([*([f"precision={precision}"] if named else []), *([f"{FLUSH}=True"] if FLUSH in classes else [])])
