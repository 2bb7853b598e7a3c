"""Calling a kernel: staging its inputs, and collecting outputs of the right type, shape and dtype."""

import os
import warnings
import zlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..cases.case import Case
from ..cases.layouts import CONTIGUOUS, MISALIGNED, aligned_copy, filler
from ..errors import Unsupported, UsageError
from ..formats.arrays import as_outputs, bare
from ..formats.dtypes import FORMATS, Array, of, widen
from ..spec.functions import raised_at
from ..spec.signature import Output
from . import activity, floating_point
from .adapter import NotDifferentiable
from .kernel import Kernel
from .problems import Fatal, Problem
from .staging import Staged, held_as, storage, upload
from .subject import Subject

_ADVICE = {
    "required positional argument: 'out'": "If it fills a buffer, register it with out=True.",
    "required keyword-only argument: 'out'": "If it fills a buffer, register it with out=True.",
    "not numpy.ndarray": 'For another library\'s arrays, say so, as in arrays="torch".',
}


def _advice(error: BaseException) -> str:
    return next((f". {advice}" for words, advice in _ADVICE.items() if words in str(error)), "")


def _label(name: str) -> str:
    return "the cotangent" if name == "dy" else name


class Call:
    """One case's inputs on the device. It can be run many times."""

    def __init__(self, subject: Subject, case: Case) -> None:
        self.subject, self.case = subject, case
        self.variant = zlib.crc32(case.id.encode()) % 6
        arrays = dict(zip(subject.spec.inputs, case.inputs, strict=True))
        arrays |= case.named_cotangents
        self.staged = {
            name: Staged.of(subject.backend, values, case.layout_of(i), self.variant)
            for i, (name, values) in enumerate(arrays.items())
        }
        self.outs: dict[str, Staged] = {}
        self._has_run = False
        self._noted: dict[str, Problem] = {}  # problems after which the values can still be judged

    @property
    def inputs(self) -> list[Array]:
        return [self.staged[name].array for name in self.subject.spec.inputs]

    @property
    def cotangents(self) -> list[Array]:
        return [self.staged[name].array for name in self.case.named_cotangents]

    def restore(self) -> None:
        """Before a call, undo what the last one did to the inputs that the op updates."""
        for name in self.subject.spec.mutates if self._has_run else ():
            self.staged[name].restore()
        self._has_run = True

    def bound(self, kernel: Kernel, **more: Any) -> Callable[..., Any]:
        """The kernel as a function of its inputs alone."""
        keywords = self.subject.keywords(kernel, self.case.attributes) | more
        return lambda *inputs: kernel.function(*self.subject.spec.arguments(inputs), **keywords)

    def guarded(self, work: Callable[[], Any]) -> Any:
        """Run the kernel in its own surroundings. What it changes there reaches neither the judge nor another."""
        backend = self.subject.backend
        with backend.surroundings.entered(), np.errstate(all="ignore"), warnings.catch_warnings():
            floating_point.to_kernel()
            try:
                return self._blamed(lambda: backend.adapter.call(work))
            finally:
                if change := floating_point.to_judge(self.subject.may_flush):
                    self._noted["mode"] = Problem("mode changed", f"the kernel {change}")

    def _blamed(self, work: Callable[[], Any]) -> Any:
        """With whatever goes wrong blamed on the kernel."""
        adapter, process = self.subject.backend.adapter, os.getpid()
        activity.board.enter(activity.KERNEL)
        try:
            result = work()
            adapter.synchronize()
        except (Unsupported, NotDifferentiable):
            raise
        except (Exception, SystemExit) as error:
            if os.getpid() != process:  # a child that the kernel forked is done, and must not go on with the check
                os._exit(0 if isinstance(error, SystemExit) and not error.code else 1)
            is_fatal = isinstance(error, MemoryError | SystemExit) or not adapter.is_usable()
            message = f"the kernel raised {raised_at(error)}{_advice(error)}"
            raise (Fatal if is_fatal else Problem)("raised", message) from error
        finally:
            if os.getpid() == process:
                activity.board.enter(activity.JUDGING)
        return result

    def forward(self, slots: Sequence[Output], kernel: Kernel | None = None, **more: Any) -> Any:
        """What the kernel returns, or the buffers that it filled."""
        kernel = kernel or self.subject.forward
        assert kernel
        self.restore()
        slots = [each for each in slots if each.written is None]
        if not (kernel.out and slots):
            return self.with_updates(
                self.guarded(lambda: self.bound(kernel, **more)(*self.inputs)), self.inputs, bool(slots)
            )
        if not self.subject.backend.adapter.has_views:
            raise UsageError(
                f"out=True needs arrays that can be written in place, and not {self.subject.backend.arrays}"
            )
        layout = MISALIGNED if set(self.case.layouts) == {MISALIGNED} else CONTIGUOUS
        self.outs = {
            slot.name: Staged(self.subject.backend, slot.dtype, slot.shape, None, layout, self.variant)
            for slot in slots
        }
        out = bare([each.array for each in self.outs.values()])
        self.guarded(lambda: self.bound(kernel, out=out, **more)(*self.inputs))
        return self.with_updates(out, self.inputs, True)

    def first_to_differ(self, slots: Sequence[Output], first: Sequence[Array], count: int) -> tuple[int, Any]:
        """Call the kernel again, until it gives other bits than `first`. How many calls that took, and its answer."""
        adapter, kernel = self.subject.backend.adapter, self.subject.forward
        assert kernel
        if kernel.out or self.subject.spec.written:  # each call needs its arrays set up anew
            return 1, self.forward(slots)
        function, wanted = self.bound(kernel), [x.tobytes() for x in first]

        def work() -> tuple[int, Any]:
            for made in range(1, count + 1):
                activity.board.enter(activity.KERNEL)
                returned = function(*self.inputs)
                outputs = as_outputs(returned)
                adapter.synchronize()
                if not all(map(adapter.owns, outputs)) or [adapter.download(x).tobytes() for x in outputs] != wanted:
                    return made, returned
            return count, returned

        return self.guarded(work)

    def with_updates(self, returned: Any, inputs: Sequence[Array], returns_any: bool) -> Any:
        """What a kernel returned, and then the inputs that it updates. An op that only updates may return anything."""
        written = self.subject.spec.written
        if not written:
            return returned
        return (*(as_outputs(returned) if returns_any else ()), *(inputs[i] for i in written))

    def unguarded(self, inputs: Sequence[Array], slot: Output) -> Array:
        """The output for other inputs, with no copies and no guard bands. It lasts until the next call."""
        backend, kernel = self.subject.backend, self.subject.forward
        assert kernel
        placed = aligned_copy if backend.align > 1 else np.asarray
        arrays = [upload(backend, placed(x).view(storage(backend, of(x)))) for x in inputs]
        out = {}
        if kernel.out:
            poison = np.full(slot.shape, filler(slot.dtype, 0), slot.dtype.unsigned)
            out["out"] = upload(backend, placed(poison).view(storage(backend, slot.dtype)))
        returned = self.guarded(lambda: self.bound(kernel, **out)(*arrays))
        host = self._collect(out.get("out", returned), slot, copy=None)
        for problem in self._noted.values():
            raise problem
        return host

    def collect(self, returned: Any, slots: Sequence[Output]) -> list[Array]:
        """Copies of the outputs on the host, in their own dtypes."""
        outputs = as_outputs(returned)
        if (
            isinstance(returned, list)
            and len(slots) == 1
            and not any(map(self.subject.backend.adapter.owns, outputs[:1]))
        ):
            outputs = [returned]  # a list of numbers, and not of outputs
        if len(outputs) != len(slots):
            updated = sum(each.written is not None for each in slots)
            raise Problem("outputs", f"got {len(outputs) - updated} outputs, wanted {len(slots) - updated}")
        return [self._collect(output, slot) for output, slot in zip(outputs, slots, strict=True)]

    def _collect(self, output: Any, slot: Output, copy: bool | None = True) -> Array:
        backend = self.subject.backend
        if not backend.adapter.owns(output):
            advice = " If it fills a buffer, register it with out=True." if output is None else ""
            raise Problem("type", f"{slot.name} is a {type(output).__name__}, not a {backend.arrays} array.{advice}")
        wanted = storage(backend, slot.dtype)
        try:
            host = np.array(self._blamed(lambda: backend.adapter.download(output)), copy=copy)
        except Problem as problem:
            if not isinstance(problem.__cause__, UsageError):
                raise
            raise Problem("dtype", f"{slot.name} has dtype {output.dtype}, wanted {wanted}") from None
        if host.shape != slot.shape:
            raise Problem("shape", f"{slot.name} has shape {host.shape}, wanted {slot.shape}")
        if host.dtype == wanted:
            return host.view(slot.dtype.numpy)
        if host.dtype == held_as(backend, wanted):
            return host.astype(wanted)
        mismatch = Problem("dtype", f"{slot.name} has dtype {host.dtype}, wanted {wanted}")
        is_bits = slot.dtype.is_float and "uint16" in (host.dtype.name, wanted.name)
        if is_bits or host.dtype.name not in FORMATS:
            raise mismatch
        # The values are still judged, so that a known wrong dtype does not hide a wrong value.
        self._noted[slot.name] = mismatch
        return slot.dtype.cast(widen(host))

    def problems(self) -> list[Problem]:
        """Outputs of the wrong dtype, a changed mode, and writes to the inputs or to any guard band."""
        mutates = self.subject.spec.mutates
        found = [each.damage(_label(name), is_output=name in mutates) for name, each in self.staged.items()]
        found += [each.damage("out", is_output=True) for each in self.outs.values()]
        return [
            *self._noted.values(),
            *(Problem(kind, f"the kernel {text}") for kind, text in filter(None, found)),
        ]

    def forget(self, problems: Sequence[Problem]) -> None:
        known = set(map(str, problems))
        self._noted = {name: each for name, each in self._noted.items() if str(each) not in known}

    def remark(self, name: str, got: Array, wrong: Array) -> str:
        if name in self.outs and wrong.any() and (count := np.count_nonzero(self.outs[name].unwritten(got) & wrong)):
            return f"{count} elements of 'out' still hold the value that it was filled with before the call."
        return ""
