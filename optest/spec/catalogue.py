"""Finding specs: the built-in ones, and those in users' folders."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from os import PathLike
from pathlib import Path

from ..errors import SpecFault, UsageError, unknown
from ..imports import builtin_folder
from . import yaml_file
from .model import Spec

_SUFFIXES = (".yaml", ".yml")

SpecSource = str | PathLike[str] | Spec


@cache
def _builtin_paths() -> dict[str, Path]:
    """Built-in specs are named after their op, so a run reads only those that it needs."""
    return {path.stem: path for path in sorted(builtin_folder().glob("*/*.yaml"))}


def _parse(path: Path) -> Spec:
    data = yaml_file.read(path)
    if data is None:
        raise UsageError(f"{path}:1: the file is empty. A spec needs the keys op, reference and inputs.")
    return yaml_file.validate(path, data, Spec)


@cache
def _builtin(op: str) -> Spec:
    return _parse(_builtin_paths()[op])


def _load_file(path: Path) -> Spec:
    spec = _parse(path)
    for location, function in spec.functions():
        try:
            _ = function.target
        except SpecFault as fault:
            raise yaml_file.mistake(path, location, str(fault)) from None
    taken = getattr(getattr(spec.reference.target, "__code__", None), "co_varnames", ())[: len(spec.inputs)]
    if set(taken) == set(spec.inputs) and list(taken) != list(spec.inputs):
        message = f"inputs are passed in order, but the reference takes {', '.join(taken)}. Reorder one of the two."
        raise yaml_file.mistake(path, ("inputs",), message)
    return spec


def _spec_files(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in _SUFFIXES
        and not path.stem.endswith(".known")
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def load_folder(source: str | PathLike[str]) -> list[Spec]:
    """Every spec in a folder and below it, or the one in a file."""
    folder = Path(source)
    if not folder.exists():
        raise UsageError(f"there is no spec folder or file {folder}")
    paths = _spec_files(folder) if folder.is_dir() else [folder]
    if not paths:
        raise UsageError(f"{folder} holds no .yaml or .yml file")
    specs: dict[str, Spec] = {}
    for path in paths:
        spec = _load_file(path)
        if spec.op in specs:
            message = f"'{spec.op}' already has a spec, {specs[spec.op].path}. Rename or remove one of the two."
            raise yaml_file.mistake(path, ("op",), message)
        specs[spec.op] = spec
    return list(specs.values())


def load_spec(source: SpecSource) -> Spec:
    """A spec by the name of a built-in op, or by the path of a YAML file."""
    if isinstance(source, Spec):
        return source
    if not isinstance(source, str | PathLike):
        raise UsageError(f"a spec is an op's name or a YAML file's path, not a {type(source).__name__}")
    if not isinstance(source, str) or source.lower().endswith(_SUFFIXES):
        return _load_file(Path(source))
    return Catalogue()[source]


class Catalogue(Mapping[str, Spec]):
    """Specs by op. A user's spec replaces a built-in or earlier one for the same op."""

    def __init__(self, sources: Iterable[SpecSource] = ()) -> None:
        self.own: dict[str, Spec] = {}
        for source in sources:
            is_name = isinstance(source, str) and source in _builtin_paths() and not Path(source).exists()
            specs = [load_spec(source)] if is_name or isinstance(source, Spec) else load_folder(source)
            self.own |= {spec.op: spec for spec in specs}

    def __getitem__(self, op: str) -> Spec:
        if op not in self:
            raise unknown("op", op, self)
        return self.own.get(op) or _builtin(op)

    def __contains__(self, op: object) -> bool:
        return op in self.own or op in _builtin_paths()

    def __iter__(self) -> Iterator[str]:
        return iter(sorted({*_builtin_paths(), *self.own}))

    def __len__(self) -> int:
        return len({*_builtin_paths(), *self.own})
