"""Known failures: a YAML file beside a backend, whose entries each say where a kernel is wrong, and how."""

from .entries import Known, load, path_for, validate

__all__ = ["Known", "load", "path_for", "validate"]
