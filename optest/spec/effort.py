"""How hard a run looks."""

from enum import IntEnum

from ..errors import unknown


class Effort(IntEnum):
    QUICK = 1
    STANDARD = 2
    THOROUGH = 3


EFFORTS = tuple(each.name.lower() for each in Effort)
DEFAULT_EFFORT = "standard"


def effort_named(name: str) -> Effort:
    if name not in EFFORTS:
        raise unknown("effort", name, EFFORTS)
    return Effort[name.upper()]
