"""`optest list`."""

from collections.abc import Iterable, Sequence

from ..backend import loading
from ..formats import dtypes
from ..spec.catalogue import Catalogue
from ..spec.model import Spec
from .terminal import say


def _signature(spec: Spec) -> str:
    keywords = [f"{name}={each.default!r}" if each.has_default else name for name, each in spec.attributes.items()]
    keywords += ["seed"] if spec.is_random else []
    inputs = [f"({', '.join(spec.inputs)})"] if spec.packed else list(spec.inputs)
    return f"{spec.op}({', '.join([*inputs, *(['*'] if keywords else []), *keywords])})"


def _grouped(names: Iterable[str]) -> str:
    left, groups = list(names), []
    for group, members in sorted(dtypes.GROUPS.items(), key=lambda item: -len(item[1])):
        if set(members) <= set(left):
            groups.append(group)
            left = [name for name in left if name not in members]
    return " ".join(sorted(groups) + left)


def show(specs: Sequence[str], backends: Sequence[str]) -> None:
    catalogue = Catalogue(specs)
    for backend in loading.load_backends(backends):
        say(
            f"{backend.name}: {backend.unavailable or ', '.join([backend.arrays, *backend.declarations])}",
            bold=True,
        )
        for op, kernels in sorted(backend.forward.items()):
            say(f"  {op:<24} {_grouped(kernels)}{', grad' if op in backend.backward else ''}")
    if not backends:
        for spec in catalogue.values():
            say(f"{_signature(spec):<56} {_grouped(spec.dtypes)}{', gradient' if spec.gradient else ''}")
        say(f"\n{len(catalogue)} ops. Backends: {', '.join(loading.names())}")
