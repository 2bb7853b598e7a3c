"""The entries of a known-failures file, and reading it."""

import hashlib
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from ...backend.backend import Backend
from ...diagnosis.failure import VALUE
from ...errors import suggestion
from ...results.records import CHECKS, Key
from ...spec import yaml_file
from ...spec.catalogue import Catalogue
from ...spec.fields import Section, Words, listed, one_of
from . import regions
from .scope import MEASURES, Scope

KINDS = (
    *(VALUE, "raised", "crash", "timeout", "dtype", "shape", "type", "outputs", "accepted", "checker"),
    *("overrun", "input changed", "output reused", "mode changed", "no gradient"),
    *("support", "distribution", "dependence", "seed"),
)
LIMITS = yaml_file.Limits(bytes=8 << 20, items=2_000_000)

Checks = Annotated[tuple[Annotated[str, one_of("check", (*CHECKS, "sweep"))], ...], BeforeValidator(listed)]


def _reason(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty. Say why this failure is accepted.")
    return text


class Known(Scope):
    """With `ways`, a failure must lie in the entry's own scope, its place, and in one of them too."""

    op: Words
    checks: Checks
    reason: Annotated[str, AfterValidator(_reason)]
    also_in: Checks = Field((), description="Checks in which it occurs on some seeds only.")
    backend: Words = ()
    version: Annotated[str, BeforeValidator(str)] = Field("", description="The library version that showed it.")
    kind: Annotated[str, one_of("kind of failure", KINDS)] = VALUE
    ways: Annotated[tuple[Scope, ...], BeforeValidator(lambda value: listed(value or ()))] = ()

    @model_validator(mode="after")
    def _names_a_part(self) -> Self:
        if self.kind != VALUE and self.ceilings:
            raise yaml_file.Mistake("limits wrong values only. Remove it, or remove 'kind'.", next(iter(self.ceilings)))
        has_message = self.message and self.kind != VALUE
        if not (self.names_cases or self.where or self.ceilings or self.ways or has_message):
            raise ValueError("would hide any new bug in this check. Add 'cases', 'where' or 'max_ulp'.")
        return self

    def applies_to(self, key: Key) -> bool:
        is_checked = key.check in self.checks or key.check in self.also_in
        return is_checked and self.is_for(key.op, key.dtype) and key.backend in (self.backend or [key.backend])

    def alternatives(self, op: str, dtype: str) -> list[tuple[Scope, ...]]:
        """Each way for this op and dtype with the entry's own scope, or that alone if there is none."""
        return [(self, way) for way in self.ways if way.is_for(op, dtype)] if self.ways else [(self,)]

    @cached_property
    def digest(self) -> str:
        """Names the entry in a run's results, and outlasts a change of its ways or its words."""
        place = (self.op, self.dtypes, self.backend, self.checks, self.kind, self.cases, self.where, self.ceilings)
        return hashlib.sha256(repr((place, self.message)).encode()).hexdigest()[:12]


class KnownFile(Section):
    format: Literal[1] = 1
    failures: Annotated[tuple[Known, ...], BeforeValidator(lambda value: value or ())] = ()

    @classmethod
    def expand(cls, data: Any) -> Any:
        return {"failures": data} if isinstance(data, list) else data


def path_for(backend: Backend) -> Path:
    """The file that the backend names, or else `name.known.yaml` beside `name.py`."""
    usual = [backend.file.with_suffix(f".known.{suffix}") for suffix in ("yaml", "yml")]
    return backend.known_failures or next(filter(Path.exists, usual), usual[0])


def read(path: Path) -> tuple[Known, ...]:
    return yaml_file.validate(path, yaml_file.read(path, LIMITS), KnownFile).failures


def load(backend: Backend) -> tuple[Known, ...]:
    path = path_for(backend)
    if not path.exists() and backend.known_failures is None:
        return ()
    return _read_once(path, path.stat().st_mtime_ns if path.exists() else 0)


@cache
def _read_once(path: Path, changed: int) -> tuple[Known, ...]:
    """`changed` only keys the cache, so that an edited file is read again."""
    return read(path)


def validate(backend: Backend, catalogue: Catalogue) -> None:
    """A misspelt name would make an entry match nothing."""
    path = path_for(backend)
    for i, entry in enumerate(load(backend)):
        for op in entry.op:
            if op not in catalogue:
                raise yaml_file.mistake(path, ("failures", i, "op"), f"unknown op {op!r}. {suggestion(op, catalogue)}")
        located = [(("failures", i), entry), *((("failures", i, "ways", k), way) for k, way in enumerate(entry.ways))]
        for location, scope in located:
            for op in entry.op:
                if scope.where and op in (scope.op or [op]):
                    _validate_names(path, location, scope, [*catalogue[op].inputs, *catalogue[op].attributes], op)


def _validate_names(path: Path, location: yaml_file.Location, scope: Scope, own: list[str], op: str) -> None:
    names = [*own, *MEASURES, "dy"]
    for key in scope.where:
        if regions.name_in(key) not in names:
            message = f"is not an input of {op}. {suggestion(key, names)}"
            raise yaml_file.mistake(path, (*location, "where", key), message)
