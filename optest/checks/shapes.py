"""The `shapes` check: ordinary values in every kind of shape, with the output's shape and dtype."""

from collections.abc import Iterable

from ..backend.staging import can_hold
from ..backend.subject import Subject
from ..cases.case import Recipe
from ..formats.dtypes import FORMATS
from .values import examine

__all__ = ["examine", "recipes"]


def recipes(subject: Subject) -> Iterable[Recipe]:
    registered = subject.backend.forward[subject.spec.op]
    mixed = [name for name in subject.spec.dtypes if name in registered] if subject.backend.promotes else []
    return subject.plan.shapes([name for name in mixed if can_hold(subject.backend, FORMATS[name])])
