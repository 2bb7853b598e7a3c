"""The `cpu` backend: the portable ops on NumPy and SciPy."""

import optest

from . import portable

backend = optest.Backend("cpu", arrays="numpy", bfloat16="uint16", float8="uint8", validates=True, promotes=True)
portable.register(backend, "numpy", "scipy.special")
