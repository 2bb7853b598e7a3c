"""A short script that shows one failure, for a bug report. It holds its own inputs and the right answer."""

import base64
import inspect
import sys
import textwrap
import zlib
from typing import Any

import numpy as np

from .. import dtypes
from ..backend.kernel import Kernel
from ..backend.staging import alignment_step, held_as, storage
from ..cases.case import Case
from ..cases.layouts import CONTIGUOUS, place
from ..checks.forward import Forward
from ..checks.gradient import UNDER_AUTOGRAD, derivative_of
from ..checks.subject import Subject
from ..checks.truth import Truth
from ..dtypes import Array
from ..errors import UsageError
from ..judge.compare import show
from ..results import Finding
from .failure import DEATHS, STATEFUL, VALUE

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
        "for x in {wrt}:\n    x.requires_grad_()\ny = {call}\n"
        "got = torch.autograd.grad(y[0] if isinstance(y, tuple) else y, {wrt}, dy)"
    ),
    "paddle": "for x in {wrt}:\n    x.stop_gradient = False\ngot = paddle.grad({call}, {wrt}, dy)",
    "jax": "got = jax.vjp(lambda {parameters}: {call}, *{wrt})[1](dy)",
}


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


def _call(subject: Subject, case: Case, kernel: Kernel, slots: list[Any]) -> list[str]:
    spec, names = subject.spec, [f"x{i + 1}" for i in range(len(case.inputs))]
    layouts = case.layouts or (CONTIGUOUS,) * (len(names) + 1)
    arrays = zip([*names, "dy"], [*case.inputs, case.cotangent], layouts, strict=False)
    lines = [f"{name} = {_on_device(subject, x, layout)}" for name, x, layout in arrays if x is not None]
    keywords = subject.keywords(kernel, case.attributes)
    arguments = [f"({', '.join(names)},)"] if spec.packed else list(names)
    arguments += [f"{k}={v!r}" if k.isidentifier() else f"**{{{k!r}: {v!r}}}" for k, v in keywords.items()]
    wrt = f"[{', '.join(names[i] for i in spec.wrt)}]"
    if subject.check == "gradient" and subject.backward:
        picked = (
            f"\ngot = got if len(got) == {len(spec.wrt)} else [got[i] for i in {spec.wrt}]"
            if len(names) > len(spec.wrt) > 1
            else ""
        )
        return [*lines, f"got = kernel({', '.join(['dy', *arguments])}){picked}"]
    call = f"kernel({', '.join(arguments)})"
    if subject.check == "gradient":
        return [*lines, _AUTOGRAD[subject.backend.arrays].format(wrt=wrt, call=call, parameters=wrt[1:-1])]
    if not kernel.out:
        return [*lines, f"got = {call}"]
    unwritten = [slot.dtype.cast(np.full(slot.shape, np.nan if slot.dtype.is_float else 77)) for slot in slots]
    return [
        *lines,
        f"got = {', '.join(_on_device(subject, x, CONTIGUOUS) for x in unwritten)}",
        f"{call[:-1]}, out=got)",
    ]


def _judgement(subject: Subject, truth: Truth) -> list[str]:
    p, download = truth.precision(subject.classes), _LIBRARIES[subject.backend.arrays][3].format(array="result")
    lines = ["results = got if isinstance(got, (tuple, list)) else [got]"]
    for k, (slot, expected) in enumerate(zip(truth.slots, truth.expected(p), strict=True)):
        stored = storage(subject.backend, slot.dtype)
        value, budget = (np.broadcast_to(each, slot.shape) for each in (expected.value, expected.budget))
        lines += [
            f"result = results[{k}]",
            f"assert {held_as(subject.backend, stored).name!r} in str(result.dtype), result.dtype",
            f"result = {download}",
        ]
        lines += [f"result = result.view(ml_dtypes.{slot.dtype.name})"] if stored != slot.dtype.numpy else []
        lines += [f"assert result.shape == {slot.shape}, result.shape"]
        if not slot.dtype.is_float:
            lines += [
                f"wanted, is_open = {_literal(value)}, {_literal(budget == np.inf)}",
                "right = is_open | (result == wanted)",
            ]
        else:
            low, high = (
                slot.dtype.round(np.where(budget == np.inf, side * np.inf, value + side * budget)) for side in (-1, 1)
            )
            lines += [
                f"result, wanted = result.astype(float), {_literal(value)}",
                f"low, high = {_literal(np.asarray(low))}, {_literal(np.asarray(high))}  # the right results",
                "right = (low <= result) & (result <= high) | np.isnan(result) & ~(high - low < inf) & (high != low)",
            ]
            if expected.signed_zero and (value == 0).any():
                lines += ["right &= (wanted != 0) | (np.signbit(result) == np.signbit(wanted))"]
        lines += ['assert right.all(), f"got {result[~right]}, wanted {wanted[~right]}"']
    return lines


def write(subject: Subject, case: Case, finding: Finding, origin: dict[str, Any]) -> str:
    is_plain = finding.kind in _SHOWN_BY_A_CALL and case.group not in STATEFUL and subject.check != "errors"
    is_plain &= UNDER_AUTOGRAD not in finding.message.partition("\n")[0]
    if subject.spec.is_random or not is_plain or subject.backend.arrays not in _LIBRARIES:
        raise UsageError(
            "a script can show wrong values, shapes or dtypes, an exception or a crash, from one call. This "
            "failure takes optest's guards, statistics or several calls: attach results.json and the replay command."
        )
    assert subject.kernel
    backend = subject.backend
    is_wide = backend.x64 or subject.needs_wide_types(case)
    with np.errstate(all="ignore"), backend.adapter.wide_types(is_wide):
        truth = (derivative_of if subject.check == "gradient" else Forward)(subject.spec, case)
        case = truth.case
        body = "\n".join([*_call(subject, case, subject.kernel, truth.slots), "", *_judgement(subject, truth)])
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
