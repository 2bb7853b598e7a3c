"""One file per check. Each has `recipes(subject)`, and `examine(subject, case)`, which gives an `Outcome`."""

from typing import Any

from . import distribution, errors, gradient, memory, shapes, values

BY_NAME: dict[str, Any] = {
    "values": values,
    "shapes": shapes,
    "memory": memory,
    "errors": errors,
    "gradient": gradient,
    "distribution": distribution,
    "sweep": values,  # one case of a sweep, as when it is confirmed or replayed
}
