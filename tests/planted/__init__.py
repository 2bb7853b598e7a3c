"""Realistic kernel bugs, each a small change to a correct kernel. One module per kind."""

from . import cancellation, gradients, memory, overflow, precision, samplers, shapes, special_values, wider_catalogue
from .bug import Bug

_KINDS = (special_values, overflow, cancellation, precision, shapes, memory, gradients, samplers, wider_catalogue)
BUGS: list[Bug] = [bug for module in _KINDS for bug in module.BUGS]

__all__ = ["BUGS", "Bug"]
