"""A short script that shows one failure, for a bug report. It holds its own inputs and the right answer."""

import base64
import inspect
import sys
import textwrap
import zlib
from typing import Any

import numpy as np

from ..backend.kernel import Kernel
from ..backend.staging import alignment_step, held_as, storage
from ..backend.subject import Subject
from ..cases.case import Case
from ..cases.layouts import CONTIGUOUS, place
from ..checks.gradient import truth_of
from ..errors import UsageError
from ..formats import dtypes
from ..formats.dtypes import Array
from ..judge.compare import Expected, interval, may_flush, show
from ..results.records import Finding
from ..spec.signature import Output
from ..truth.derivative import Derivative
from ..truth.forward import Forward
from ..truth.truth import Truth
from .failure import DEATHS, VALUE

_MOST_LITERALS = 128
_SHOWN_BY_A_CALL = (VALUE, "raised", "shape", "dtype", *DEATHS)
# Per library: its import, an array to the device, a strided view of a buffer, and an array back as NumPy.
_STRIDED = "{module}.lib.stride_tricks.as_strided({buffer}[{offset}:], {shape}, {byte_strides})"
_LIBRARIES = {
    "numpy": ("", "{host}", _STRIDED.replace("{module}", "np"), "np.asarray({array})"),
    "cupy": ("import cupy", "cupy.asarray({host})", _STRIDED.replace("{module}", "cupy"), "{array}.get()"),
    "torch": (
        "import torch",
        "torch.from_numpy({host}.view('int{bits}')).view(torch.{dtype}).to({device!r})",
        "torch.as_strided({buffer}, {shape}, {strides}, {offset})",
        "({array}.double() if {array}.is_floating_point() else {array}).numpy(force=True)",
    ),
    "jax": (
        "import jax",
        "jax.numpy.asarray({host})",
        "",
        "np.asarray({array})",
    ),
    "paddle": ("import paddle", "paddle.to_tensor({host})", "", "{array}.numpy()"),
}
_ALIGNED = """

def aligned(x):
    raw = np.empty(x.nbytes + {align}, np.uint8)
    copy = raw[-raw.ctypes.data % {align} :][: x.nbytes].view(x.dtype).reshape(x.shape)
    copy[...] = x
    return copy
"""
_AUTOGRAD = {
    "torch": (
        "for x in {wrt}:\n    x.requires_grad_()\ny = differentiable({call})\n"
        "y, dy = zip(*[pair for pair in zip(y, {dy}) if pair[0].requires_grad])\n"
        "got = torch.autograd.grad(y, {wrt}, dy, allow_unused=True, materialize_grads=True)"
    ),
    "paddle": "for x in {wrt}:\n    x.stop_gradient = False\ngot = paddle.grad(differentiable({call}), {wrt}, {dy})",
    "jax": "got = jax.vjp(lambda {parameters}: differentiable({call}), *{wrt})[1]({dy})",
}
_DIFFERENTIABLE = "differentiable = lambda y: [y[k] for k in {positions}] if isinstance(y, (tuple, list)) else [y]"


def _literal(array: Array) -> str:
    dtype = dtypes.of(array)
    name = f"np.{dtype.name}" if hasattr(np, dtype.name) else f"ml_dtypes.{dtype.name}"
    flat = dtypes.widen(array.ravel())
    if array.size > 1 and not np.ptp(array.view(dtype.unsigned)):
        return f"np.full({array.shape}, {show(flat[0], dtype)}, {name})"
    if array.size > _MOST_LITERALS:
        packed = base64.b64encode(zlib.compress(array.tobytes())).decode()
        return f"np.frombuffer(zlib.decompress(base64.b64decode({packed!r})), {name}).reshape({array.shape}).copy()"
    numbers = ", ".join("-nan" if x != x and np.signbit(x) else show(x, dtype) for x in flat)
    return f"np.array([{numbers}], {name})" + ("" if array.ndim == 1 else f".reshape({array.shape})")


def _on_device(subject: Subject, array: Array, layout: str) -> str:
    backend, dtype = subject.backend, dtypes.of(array)
    _, upload, view, _ = _LIBRARIES[backend.arrays]
    stored, is_aligned = storage(backend, dtype), backend.align > 1

    def uploaded(host: Array) -> str:
        text = _literal(host) + ("" if stored == dtype.numpy else f".view(np.{stored})")
        text = f"aligned({text})" if is_aligned else text
        return upload.format(host=text, bits=dtype.bits, dtype=stored.name, device=str(backend.device or "cpu"))

    if layout == CONTIGUOUS or not view:
        return uploaded(array)
    placement = place(array.shape, layout, guard=0, step=alignment_step(backend, dtype))
    buffer = np.zeros(placement.length, array.dtype)
    placement.view(buffer)[...] = array
    byte_strides = tuple(each * array.itemsize for each in placement.strides)
    return view.format(buffer=uploaded(buffer), byte_strides=byte_strides, **vars(placement))


def _kernel(subject: Subject, kernel: Kernel, origin: dict[str, Any]) -> str:
    """A library's own function needs no optest. Any other is fetched from its backend."""
    function = inspect.unwrap(kernel.function)
    name = getattr(function, "__name__", "")
    for module in dict.fromkeys([subject.backend.arrays, "scipy.special", "torch.nn.functional", "jax.numpy"]):
        if getattr(sys.modules.get(module), name, None) is function:
            return f"from {module} import {name} as kernel"
    key = (subject.spec.op, subject.backend.name, subject.dtype.name, subject.check)
    arguments = ", ".join([*map(repr, key), *(f"{name}={value!r}" for name, value in origin.items() if value)])
    advice = "# Run this from the project's folder, or put your own import in place of these two lines."
    return f"{advice}\nimport optest\nkernel = optest.find_kernel({arguments})"


def _call(subject: Subject, truth: Truth, kernel: Kernel) -> list[str]:
    spec, case = subject.spec, truth.case
    names, dy = [f"x{i + 1}" for i in range(len(case.inputs))], [f"dy{k + 1}" for k in range(len(case.cotangents))]
    arrays = enumerate(zip([*names, *dy], [*case.inputs, *case.cotangents], strict=True))
    lines = [f"{name} = {_on_device(subject, x, case.layout_of(i))}" for i, (name, x) in arrays]
    keywords = subject.keywords(kernel, case.attributes)
    arguments = [f"({', '.join(names)},)"] if spec.packed else list(names)
    arguments += [f"{k}={v!r}" if k.isidentifier() else f"**{{{k!r}: {v!r}}}" for k, v in keywords.items()]
    wrt = f"[{', '.join(names[i] for i in spec.wrt)}]"
    if subject.check == "gradient" and subject.backward:
        cotangent = dy[0] if len(dy) == 1 else f"({', '.join(dy)})"
        picked = (
            f"\ngot = got if len(got) == {len(spec.wrt)} else [got[i] for i in {spec.wrt}]"
            if len(names) > len(spec.wrt) > 1
            else ""
        )
        return [*lines, f"got = kernel({', '.join([cotangent, *arguments])}){picked}"]
    call = f"kernel({', '.join(arguments)})"
    if isinstance(truth, Derivative):
        autograd = _AUTOGRAD[subject.backend.arrays].format(
            wrt=wrt, call=call, parameters=wrt[1:-1], dy=f"[{', '.join(dy)}]"
        )
        return [*lines, _DIFFERENTIABLE.format(positions=truth.forward.differentiable), autograd]
    slots = [each for each in truth.slots if each.written is None]
    if kernel.out and slots:
        unwritten = [slot.dtype.cast(np.full(slot.shape, np.nan if slot.dtype.is_float else 77)) for slot in slots]
        lines += [f"got = {', '.join(_on_device(subject, x, CONTIGUOUS) for x in unwritten)}", f"{call[:-1]}, out=got)"]
    else:
        lines += [f"got = {call}"]
    if spec.written:
        returned = "*(got if isinstance(got, (tuple, list)) else [got]), " if slots else ""
        lines += [f"got = [{returned}{', '.join(names[i] for i in spec.written)}]"]
    return lines


def _within(answer: Expected, slot: Output, flushes: bool) -> list[str]:
    """Lines that add the elements which meet this answer to `right`."""
    value, budget = (np.broadcast_to(each, slot.shape) for each in (answer.value, answer.budget))
    if not slot.dtype.is_float:
        is_near = f"abs(result - {_literal(value.astype(float))}) <= {_literal(np.where(budget >= 1, budget, -1.0))}"
        return [f"right |= (result == {_literal(value)})" + (f" | ({is_near})" if np.any(budget >= 1) else "")]
    low, high = (np.broadcast_to(each, slot.shape) for each in interval(answer, slot.dtype))
    may_be_nan = (budget == np.inf) | np.isnan(slot.dtype.round(value))
    low, high = np.where(budget == np.inf, -np.inf, low), np.where(budget == np.inf, np.inf, high)
    lines = [f"low, high = {_literal(low)}, {_literal(high)}", "meets = (low <= result) & (result <= high)"]
    if may_be_nan.any():
        lines += [f"meets |= np.isnan(result) & {_literal(np.asarray(may_be_nan))}"]
    if answer.signed_zero and (is_zero := (value == 0) & (budget != np.inf)).any():
        other_sign = f"(np.signbit(result) != {_literal(np.asarray(np.signbit(value)))})"
        lines += [f"meets &= ~({_literal(np.asarray(is_zero))} & (result == 0) & {other_sign})"]
    if flushes:
        lines += [f"meets |= (result == 0) & {_literal(np.asarray(may_flush(answer, slot.dtype) & (value != 0)))}"]
    return [*lines, "right |= meets"]


def _as_a_whole(truth: Truth, classes: frozenset[str]) -> dict[int, list[str]]:
    """Per output, lines that test the whole array."""
    lines = {}
    for sampled in truth.sampled(classes) if truth.case.is_ordinary else []:
        for k, judged, spread in zip(sampled.positions, sampled.judged, sampled.final_spreads(), strict=True):
            dtype, value = truth.slots[k].dtype, truth.expected(classes)[k].value
            if dtype.is_float and (counted := spread.counted(value, dtype, judged & (spread.budget < np.inf))).any():
                rms, scale = spread.limits(dtype, counted)
                deviation, weight = spread.deviation(dtype)[counted], spread.weights_of_scale(counted)
                lines[k] = [
                    f"error = (result - wanted)[{_literal(np.asarray(counted))}]",
                    f"scale, rms = error @ {_literal(weight)}, np.mean((error / {_literal(deviation)}) ** 2) ** 0.5",
                    f'assert abs(scale) <= {scale!r}, f"the whole result is off by {{scale:.2%}}"',
                    f'assert rms <= {rms!r}, f"the whole result is off by {{rms:.3g}} times the typical error"',
                ]
    return lines


def _judgement(subject: Subject, truth: Truth) -> list[str]:
    download = _LIBRARIES[subject.backend.arrays][3].format(array="result")
    lines, whole = ["results = got if isinstance(got, (tuple, list)) else [got]"], _as_a_whole(truth, subject.classes)
    for k, (slot, answers) in enumerate(zip(truth.slots, truth.answers(subject.classes), strict=True)):
        stored = storage(subject.backend, slot.dtype)
        lines += [
            f"result = results[{k}]",
            f"assert {held_as(subject.backend, stored).name!r} in str(result.dtype), result.dtype",
            f"result = {download}",
        ]
        lines += [f"result = result.view(ml_dtypes.{slot.dtype.name})"] if stored != slot.dtype.numpy else []
        lines += [f"assert result.shape == {slot.shape}, result.shape"]
        lines += ["result = result.astype(float)"] if slot.dtype.is_float else []
        lines += [
            f"wanted, right = {_literal(np.broadcast_to(answers[0].value, slot.shape))}, np.zeros(result.shape, bool)"
        ]
        for answer in dict.fromkeys(tuple(_within(each, slot, subject.may_flush)) for each in answers):
            lines += answer
        lines += ['assert right.all(), f"got {result[~right]}, wanted {wanted[~right]}"', *whole.get(k, [])]
    return lines


def write(subject: Subject, case: Case, finding: Finding, origin: dict[str, Any]) -> str:
    is_plain = finding.kind in _SHOWN_BY_A_CALL and not case.purpose.is_stateful and subject.check != "errors"
    is_plain &= not finding.is_under_autograd and not (subject.spec.mutates and subject.check == "gradient")
    if subject.spec.is_random or not is_plain or subject.backend.arrays not in _LIBRARIES:
        raise UsageError(
            "a script can show wrong values, shapes or dtypes, an exception or a crash, from one call. This "
            "failure takes optest's guards, statistics or several calls: attach results.json and the replay command."
        )
    assert subject.kernel
    backend = subject.backend
    is_wide = backend.x64 or subject.needs_wide_types(case)
    with np.errstate(all="ignore"), backend.adapter.wide_types(is_wide):
        truth = (truth_of if subject.check == "gradient" else Forward)(subject.spec, case)
        body = "\n".join([*_call(subject, truth, subject.kernel), "", *_judgement(subject, truth)])
    imports = [f"import {name}" for name in ("base64", "zlib", "ml_dtypes") if f"{name}." in body]
    imports += ["import numpy as np", "from numpy import inf, nan", _LIBRARIES[subject.backend.arrays][0]]
    if backend.arrays == "jax" and is_wide:
        imports.append("\njax.config.update('jax_enable_x64', True)")
    if backend.align > 1:
        imports.append(_ALIGNED.format(align=backend.align))
    # Comments cannot be closed from inside, as a docstring can. ASCII keeps out every other line break.
    told = textwrap.indent(
        "\n".join(ascii(line)[1:-1] for line in finding.message.split("\n")), "# ", lambda line: True
    )
    parts = [
        "#\n#\n"[: 4 * ("coding" in told)] + told,
        "\n".join(filter(None, imports)),
        _kernel(subject, subject.kernel, origin),
        body,
    ]
    return "\n\n".join(parts) + '\nprint("right")\n'
