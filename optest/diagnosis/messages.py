"""The words of a failure."""

import shlex
from collections.abc import Sequence

import numpy as np

from ..backend.subject import Subject
from ..backend.trades import CLASSES, FLUSH
from ..cases.case import Case
from ..cases.layouts import CONTIGUOUS
from ..formats import dtypes
from ..formats.dtypes import Array
from ..judge.compare import explain, explain_whole, show
from .failure import VALUE, Failure

_SHOWN = 12


def _heading(subject: Subject, case: Case) -> str:
    """The op, dtype, shapes and attributes of a case."""
    layouts = [f" {each}" if each != CONTIGUOUS else "" for each in case.layouts] or [""] * len(case.inputs)
    named = zip(subject.spec.inputs, case.inputs, layouts, strict=False)
    parts = [f"{name}: shape {x.shape}{layout}" for name, x, layout in named]
    parts += [f"cotangent:{layout}" for layout in layouts[len(case.inputs) :] if layout]
    parts += [f"{name}={value!r}" for name, value in case.attributes.items()]
    return f"{subject.spec.op} {subject.dtype.name} on {subject.backend.name}, {', '.join(parts)}"


def _few(array: Array) -> str:
    flat, dtype = dtypes.widen(array.ravel()[:_SHOWN]), dtypes.of(array)
    if array.size > _SHOWN and not np.ptp(array.view(dtype.unsigned)):
        return f"all {show(flat[0], dtype)}"
    return f"[{', '.join(show(each, dtype) for each in flat)}{', ...' if array.size > _SHOWN else ''}]"


def _inputs(subject: Subject, case: Case) -> str:
    arrays = dict(zip(subject.spec.inputs, case.inputs, strict=True))
    arrays |= case.named_cotangents
    return "input " + ", ".join(f"{name}={_few(x)}" for name, x in arrays.items())


def _wrong_values(subject: Subject, failure: Failure) -> list[str]:
    assert failure.output
    output, index, wrong = failure.output, failure.index, failure.wrong
    lines = [f"{np.count_nonzero(wrong)} of {wrong.size} values wrong in {output.name}"]
    if subject.spec.structure.elementwise and output.aligned.keys() >= subject.spec.inputs.keys():
        at = [f"{name}={show(dtypes.widen(np.asarray(x[index])), dtypes.of(x))}" for name, x in output.aligned.items()]
        lines += [f"at {list(index)}, input {', '.join(at)}: {explain(output.comparison, index)}"]
    else:
        lines += [
            _inputs(subject, failure.later or failure.case),
            f"at {list(index)}: {explain(output.comparison, index)}",
        ]
    whole = output.comparison.whole
    return [*lines, *filter(None, [whole and explain_whole(whole), output.remark])]


def describe(subject: Subject, failure: Failure) -> str:
    lines = (
        _wrong_values(subject, failure)
        if failure.output
        else [failure.text, _inputs(subject, failure.later or failure.case)]
    )
    return f"{_heading(subject, failure.later or failure.case)}: " + "\n".join(lines)


def trade(classes: Sequence[str]) -> str:
    """A sentence with the keywords that declare these trades, if there are any."""
    named = [f'"{each}"' for each in CLASSES if each in classes]
    keywords = [f"precision={named[0] if len(named) == 1 else '[' + ', '.join(named) + ']'}"] if named else []
    keywords += [f"{FLUSH}=True"] if FLUSH in classes else []
    advice = "If that trade is intended, declare it on the backend."
    return f"This passes with {', '.join(keywords)}. {advice}" if keywords else ""


def passed_over(reason: str, kind: str, is_bounded: bool, file: str) -> str:
    """About a known failure in whose place this one lies."""
    entry = f'the known failure "{reason[:100]}"'
    if is_bounded:
        return f"This lies in the place of {entry}, but is wrong in another way than it lists."
    keys = {VALUE: "a small max_ulp, or a `got` with the inputs that give it", "distribution": "a `gap`"}
    keys["support"] = keys["distribution"]
    return (
        f"As written, {entry} would hide a new bug, so it excuses nothing. Narrow it with "
        f"{keys.get(kind, '`cases` or a `message`')}, or run: optest known DIR --tighten {shlex.quote(file)}"
    )


def too_blunt(subject: Subject, error: float) -> str:
    spec, declared = subject.spec, sorted(subject.classes & set(CLASSES))
    if not spec.is_modelled:
        why = "The spec's `tolerance` or `budget` allows that much. Lower it, or leave it out."
    elif declared:
        why = (
            f"A correct kernel with {' and '.join(declared)} can be that far off. Add shorter shapes, or a wider dtype."
        )
    else:
        why = "The op magnifies its roundings that much. Check it in a wider dtype, in parts, or on a smaller `range`."
    return f"{spec.op} {subject.dtype.name}: in every case, a result that was {error:.0%} off would pass too. {why}"


def nothing_judged(subject: Subject, unjudged: int, sent: int) -> str:
    return (
        f"{subject.spec.op} {subject.dtype.name}: the spec is at fault: {unjudged:,} of {sent:,} values could not be "
        f"judged, those for ordinary input among them. There, {subject.spec.reference} gives NaN or a masked value, "
        "or its budget has no bound. If the op is not defined on that input, give the input a `domain`."
    )
