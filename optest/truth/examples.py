"""Holding a reference against its spec's literal examples."""

import numpy as np

from ..cases.case import Case
from ..errors import SpecFault
from ..formats import dtypes
from ..spec.consistency import literal
from ..spec.fields import listed
from ..spec.model import Entry, Spec
from .forward import Forward

# Examples are typed with about seven digits.
_EXAMPLE_RTOL, _EXAMPLE_ATOL = 2e-6, 1e-7


def check_example(spec: Spec, entry: Entry) -> None:
    """The reference gives the literal answer. The kernel is then held to the reference on the same input."""
    dtype = dtypes.FLOAT64 if "float64" in spec.dtypes else dtypes.get(spec.dtypes[0])
    formats = [dtypes.FLOAT64 if each.is_float else each for each in spec.input_formats(dtype)]
    inputs = tuple(each.cast(literal(entry[name])) for name, each in zip(spec.inputs, formats, strict=True))
    truth = Forward(spec, Case("example", "example", dtype, inputs, spec.attributes_in(entry), 0))
    stated = listed(entry["gives"]) if len(truth.values) > 1 else [entry["gives"]]
    for value, slot, gives in zip(truth.values, truth.slots, map(literal, stated), strict=False):
        value = value.reshape(slot.shape)
        if value.shape != gives.shape or not np.allclose(value, gives, _EXAMPLE_RTOL, _EXAMPLE_ATOL, equal_nan=True):
            given = ", ".join(f"{name}={entry[name]}" for name in entry if name != "gives")
            raise SpecFault(f"for the example {given}, {spec.reference} gives {value.tolist()}, not {gives.tolist()}")
