"""An array placed on the device between guard bands, and what a kernel did to that memory."""

from collections.abc import Callable

import numpy as np

from ..cases.layouts import CONTIGUOUS, aligned_copy, filler, place
from ..errors import DeviceError, Unsupported, describe
from ..formats import dtypes
from ..formats.dtypes import Array, Format, Shape
from .backend import Backend


def storage(backend: Backend, dtype: Format) -> np.dtype:
    """The NumPy dtype in which this backend's kernels take `dtype`."""
    form = backend.bfloat16 if dtype.name == "bfloat16" else backend.float8 if "float8" in dtype.name else "native"
    return dtype.numpy if form == "native" else dtype.unsigned


def alignment_step(backend: Backend, dtype: Format) -> int:
    """The fewest elements that keep an array as aligned as the backend needs."""
    return max(backend.align * 8 // dtype.bits, 1)


def held_as(backend: Backend, dtype: np.dtype) -> np.dtype:
    """What the library makes of a dtype in its present mode."""
    if dtype.kind in "iu" and dtype.itemsize == 8 and backend.adapter.lacks_wide_types():
        return np.dtype(f"{dtype.kind}4")
    return dtype


def _transferred(backend: Backend, transfer: Callable[..., Array], *arrays: Array) -> Array:
    try:
        return transfer(*arrays)
    except Unsupported:
        raise
    except Exception as error:
        raise _device_error(backend, error) from error


def _device_error(backend: Backend, error: Exception) -> DeviceError:
    return DeviceError(f"the device of {backend.name} could not take an array: {describe(error).splitlines()[0]}")


def upload(backend: Backend, host: Array) -> Array:
    return _transferred(backend, backend.adapter.upload, host)


def can_hold(backend: Backend, dtype: Format) -> bool:
    """Whether the backend's library has this dtype. Some quietly substitute another."""
    adapter, host = backend.adapter, np.zeros(1, storage(backend, dtype))
    with adapter.scope(), adapter.wide_types(dtype.bits == 64):
        try:
            return adapter.download(adapter.upload(host)).dtype == host.dtype
        except Exception as error:
            if isinstance(error, MemoryError) or "out of memory" in str(error).lower():
                raise _device_error(backend, error) from error
            _transferred(backend, adapter.check)  # if plain float32 fails too, the dtype is not to blame
            return False


class Staged:
    """`array` is what the kernel gets. Without `values` it is an output, and starts as poison."""

    def __init__(
        self,
        backend: Backend,
        dtype: Format,
        shape: Shape,
        values: Array = None,
        layout: str = CONTIGUOUS,
        variant: int = 0,
    ) -> None:
        self.backend, self.adapter = backend, backend.adapter
        self.dtype, self.storage = dtype, storage(backend, dtype)
        self.poison = filler(dtype, variant)
        if self.adapter.has_views:
            self.placement = place(shape, layout, step=alignment_step(backend, dtype))
            self.bits = np.full(self.placement.length, self.poison, dtype.unsigned)
            if values is not None:
                self.placement.view(self.bits)[...] = values.view(dtype.unsigned)
        else:
            self.bits = np.full(shape, self.poison, dtype.unsigned) if values is None else values.view(dtype.unsigned)
        self._upload()

    def _upload(self) -> None:
        self.buffer = upload(self.backend, aligned_copy(self.bits).view(self.storage))
        self._array = self.adapter.view(self.buffer, self.placement) if self.adapter.has_views else self.buffer

    @property
    def array(self) -> Array:
        if self.adapter.is_consumed(self.buffer):
            self._upload()
        return self._array

    @classmethod
    def of(cls, backend: Backend, values: Array, layout: str, variant: int) -> "Staged":
        values = values.astype(held_as(backend, values.dtype), copy=False)
        return cls(backend, dtypes.of(values), values.shape, values, layout, variant)

    def overwrite(self, values: Array) -> None:
        """New values at the same address, in the same array object."""
        self.placement.view(self.bits)[...] = values.view(self.dtype.unsigned)
        self.adapter.overwrite(self.buffer, self.bits.view(self.storage))

    def restore(self) -> None:
        if self.adapter.has_views:
            self.adapter.overwrite(self.buffer, self.bits.view(self.storage))
        else:
            self._upload()

    def _changed(self) -> Array:
        if self.adapter.is_consumed(self.buffer):
            return np.False_
        return _transferred(self.backend, self.adapter.download, self.buffer).view(self.dtype.unsigned) != self.bits

    def damage(self, name: str, is_output: bool = False) -> tuple[str, str] | None:
        """The kind of harm done to memory that the kernel should have left alone, and a sentence about it."""
        changed = self._changed()
        if not np.count_nonzero(changed):
            return None
        if self.adapter.has_views:
            inside = self.placement.view(changed)
            count = np.count_nonzero(changed)
            if count > np.count_nonzero(inside) or (count and 0 in self.placement.strides):
                stray = np.flatnonzero(changed & self.placement.guards) - self.placement.offset
                if stray.size:
                    return "overrun", (
                        f"wrote {stray.size} elements outside '{name}', which has {inside.size}: "
                        f"offsets {stray[0]} to {stray[-1]} from its start"
                    )
            changed = inside
        if is_output or not changed.any():
            return None
        first = np.argwhere(changed)[0].tolist()
        return (
            "input changed",
            f"changed {np.count_nonzero(changed)} elements of its input '{name}', first at {first}",
        )

    def unwritten(self, got: Array) -> Array:
        """Which elements of an output still hold the poison."""
        return got.view(self.dtype.unsigned) == self.poison
