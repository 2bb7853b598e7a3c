"""The screen of a float32 sweep on a CUDA device. Only suspects and the worst element come back to the host."""

import importlib.util
from importlib.resources import files
from typing import Any

import numpy as np

from ...backend.subject import Subject
from ...cases.space import Space
from ...errors import SpecFault
from ...formats.dtypes import Array
from .screen import HostScreen, Screened

_GRID, _THREADS = (1024,), (256,)
_BLOCK = 1 << 26


def source(reference: str) -> str:
    return f"#define REFERENCE(x, i) ({reference})\n" + (files(__package__) / "screen.cu").read_text(encoding="utf-8")


def fused_reference(function: Any) -> str | None:
    """CUDA's name for one of NumPy's C-library ufuncs. Called in the screen, it needs no float64 array."""
    is_numpys = isinstance(function, np.ufunc) and getattr(np, function.__name__, None) is function
    return f"{function.__name__.replace('arc', 'a')}(x)" if is_numpys else None


class DeviceScreen(HostScreen):
    def __init__(self, subject: Subject, space: Space) -> None:
        import cupy

        super().__init__(subject, space)
        self.block, self._cupy = _BLOCK, cupy
        self._module, self._is_fused = self._compiled(fused_reference(self._ufunc))
        self._x, self._suspects = cupy.empty(self.block, np.uint32), cupy.empty(self.block, np.uint32)
        self._worst, self._worst_at = (cupy.empty(_GRID[0] * _THREADS[0], each) for each in (np.float64, np.uint32))

    def _compiled(self, fused: str | None) -> tuple[Any, bool]:
        module = self._cupy.RawModule(code=source(fused or "answers[i]"), options=("--std=c++17",))
        try:
            module.compile()
        except self._cupy.cuda.compiler.CompileException:
            if fused is None:
                raise
            return self._compiled(None)  # CUDA has no function of that name
        return module, fused is not None

    def _launch(self, name: str, start: int, *arguments: Any) -> None:
        self._module.get_function(name)(_GRID, _THREADS, (np.uint32(start), np.uint32(self.block), *arguments))

    def _outputs(self) -> Array:
        """The kernel's results for the inputs in `_x`, as bits. PyTorch's tensors share CuPy's memory."""
        cupy, kernel, x = self._cupy, self.subject.forward, self._x.view(np.float32)
        assert kernel
        library = self.subject.backend.adapter.module
        share = (lambda array: array) if library is cupy else library.from_dlpack
        out = {"out": share(cupy.full_like(x, np.nan))} if kernel.out else {}
        cupy.cuda.Device().synchronize()  # a kernel on a stream of its own would not wait for its input
        returned = self.call.guarded(lambda: self.call.bound(kernel, **out)(share(x)))
        got = out.get("out", returned)
        return cupy.ascontiguousarray(got if library is cupy else cupy.from_dlpack(got.detach())).view(np.uint32)

    def screen(self, start: int, floor: float) -> Screened:
        cupy = self._cupy
        self._launch("number", start, self._x)
        got, answers = self._outputs(), self._worst
        if got.shape != self._x.shape:
            return self.screen_numbers(np.arange(start, start + self.block, dtype=np.uint32), floor)
        if not self._is_fused:
            self._launch("widen_numbers", start, wide := cupy.empty(self.block, np.float64))
            answers = cupy.ascontiguousarray(self.spec.evaluate([wide], self.spec.defaults), np.float64)
        count = cupy.zeros(1, np.uint32)
        rules = (np.float64(self.sure_ulps), np.int32(self.spec.signed_zero), np.int32(self.p.flushes))
        self._launch("screen", start, got, answers, *rules, self._worst, self._worst_at, self._suspects, count)
        most = self._worst.max()
        at = cupy.where(self._worst == most, self._worst_at, self.block).min()
        positions = cupy.sort(self._suspects[: int(count[0])])
        suspects = positions.get() + np.uint32(start)
        return Screened(self.block, float(most), start + int(at), suspects, got[positions].get().view(np.float32))


def screen_for(subject: Subject, space: Space) -> HostScreen:
    """On the device where the kernel is there and the reference can follow. Otherwise results cross to the host."""
    spec, backend, host = subject.spec, subject.backend, HostScreen(subject, space)
    is_cuda = backend.arrays == "cupy" or (backend.arrays == "torch" and backend.adapter.device.type == "cuda")
    is_plain = not (spec.prepare or spec.typed or any(each.domain for each in spec.inputs.values()))
    is_float32 = [each.name for each in (*space.formats, host.output)] == ["float32"] * 2
    if not (is_cuda and is_plain and is_float32 and importlib.util.find_spec("cupy")):
        return host
    import cupy

    if backend.arrays == "torch":
        cupy.cuda.Device(backend.adapter.device.index or 0).use()
    try:
        follows = isinstance(spec.evaluate([cupy.ones(2)], spec.defaults), cupy.ndarray)
    except SpecFault:
        follows = False
    return DeviceScreen(subject, space) if follows else host
