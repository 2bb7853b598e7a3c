"""An op's arguments and results, each with its own format and role."""

from enum import Enum
from typing import NamedTuple

from ..formats.dtypes import Format, Shape


class Role(Enum):
    READ = "read"
    WRITTEN = "written"  # the op updates it in place
    INDEX = "index"
    PACKED = "packed"  # several narrow numbers in each integer, so that every bit counts


class Argument(NamedTuple):
    name: str
    dtype: Format
    role: Role
    is_wide: bool  # it keeps 32 bits or more, whatever the dtype under test


class Output(NamedTuple):
    """What one output must be. `written` is the position of the input that holds it, if the op updates one in place."""

    name: str
    dtype: Format
    shape: Shape
    written: int | None = None
