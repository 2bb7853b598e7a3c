"""Known failures: a YAML file beside a backend, each entry excusing a named part of one check."""

import fnmatch
from functools import cache, reduce
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, model_validator

from .. import dtypes
from ..backend.backend import Backend
from ..cases.case import Case
from ..checks.outcome import Judged
from ..diagnosis.failure import VALUE
from ..dtypes import Array
from ..errors import suggestion
from ..results import CHECKS, Key
from ..spec import yaml_file
from ..spec.catalogue import Catalogue
from ..spec.fields import Amount, DtypeNames, Section, Words, interval, listed, number, one_of
from ..spec.model import Spec

KINDS = (
    *(VALUE, "raised", "crash", "timeout", "dtype", "shape", "type", "outputs", "accepted", "checker"),
    *("overrun", "input changed", "output reused", "support", "distribution", "dependence", "seed"),
)
Region = tuple[tuple[float, float], ...]


def _region(value: Any) -> Region:
    """One number, [low, high], or a list of such ranges. NaN stands for itself."""
    is_union = isinstance(value, list) and (len(value) != 2 or any(isinstance(x, list) or x != x for x in value))
    return tuple(interval(x) if isinstance(x, list) else (number(x),) * 2 for x in (value if is_union else [value]))


def _inside(values: Array, region: Region) -> Array:
    hits = [np.isnan(values) if low != low else (low <= values) & (values <= high) for low, high in region]
    return reduce(np.logical_or, hits, np.False_)


def _reason(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty. Say why this failure is accepted.")
    return text


class Known(Section):
    op: Words
    checks: Annotated[tuple[Annotated[str, one_of("check", (*CHECKS, "sweep"))], ...], BeforeValidator(listed)]
    reason: Annotated[str, AfterValidator(_reason)]
    dtypes: DtypeNames = ()
    backend: Words = ()
    version: Annotated[str, BeforeValidator(str)] = Field("", description="The library version that showed it.")
    kind: Annotated[str, one_of("kind of failure", KINDS)] = VALUE
    cases: Words = Field((), description="Groups of cases, or patterns of case ids.")
    where: dict[str, Annotated[Region, PlainValidator(_region, json_schema_input_type=Any)]] = {}
    max_ulp: Amount | None = None
    message: str = Field("", description="Text that the failure's message must contain.")

    @model_validator(mode="after")
    def _names_a_part(self) -> Self:
        if self.kind != VALUE and self.max_ulp is not None:
            raise yaml_file.Mistake("limits wrong values only. Remove it, or remove 'kind'.", "max_ulp")
        names_cases = self.cases and not any(set(each) <= set("*?/") for each in self.cases)
        if not (names_cases or self.where or self.max_ulp is not None or (self.message and self.kind != VALUE)):
            raise ValueError("would hide any new bug in this check. Add 'cases', 'where' or 'max_ulp'.")
        return self

    def applies_to(self, key: Key) -> bool:
        return (
            key.op in self.op
            and key.check in self.checks
            and key.dtype in (self.dtypes or [key.dtype])
            and key.backend in (self.backend or [key.backend])
        )

    def _covers_case(self, case: Case) -> bool:
        return not self.cases or any(
            each in (case.group, case.id) or fnmatch.fnmatchcase(case.id, each) for each in self.cases
        )

    def _in_region(self, spec: Spec, case: Case, arrays: dict[str, Array]) -> Array:
        """An input without one element per output is in the region if any of its elements is."""
        inside: Array = np.True_
        for key, region in self.where.items():
            name = _unwrapped(key)
            if name in spec.attributes:
                value = case.attributes[name]
                values = np.float64(value) if isinstance(value, int | float) else np.empty(0)
            elif name in arrays or name in spec.inputs:
                values = dtypes.widen(
                    np.asarray(arrays[name] if name in arrays else case.inputs[list(spec.inputs).index(name)])
                )
            else:
                return np.False_
            hits = _inside(np.abs(values.astype(float)) if name != key else values, region)
            inside = inside & (hits if name in arrays else hits.any())
        return inside

    def covers(self, spec: Spec, case: Case, kind: str, message: str) -> bool:
        """Whether this entry excuses a problem with a whole call."""
        return (
            kind == self.kind
            and self.message in message
            and self._covers_case(case)
            and bool(self._in_region(spec, case, {}))
        )

    def covered(self, spec: Spec, case: Case, output: Judged) -> Array:
        """Which elements of an output this entry excuses."""
        if self.kind != VALUE or not self._covers_case(case):
            return np.False_
        c = output.comparison
        aligned = output.aligned if spec.structure.elementwise else {}
        inside = self._in_region(spec, case, aligned | {"got": c.got, "wanted": c.expected.value})
        if self.max_ulp is not None:
            # A NaN or an infinity in place of a number is past any ceiling.
            inside = inside & (c.error > 0) & (c.ulps <= self.max_ulp)
        return inside


def _unwrapped(key: str) -> str:
    return key[4:-1] if key.startswith("abs(") and key.endswith(")") else key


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


def load(backend: Backend) -> tuple[Known, ...]:
    path = path_for(backend)
    if not path.exists() and backend.known_failures is None:
        return ()
    return _read(path, path.stat().st_mtime_ns if path.exists() else 0)


@cache
def _read(path: Path, changed: int) -> tuple[Known, ...]:
    """`changed` only keys the cache, so that an edited file is read again."""
    return yaml_file.validate(path, yaml_file.read(path), KnownFile).failures


def validate(backend: Backend, catalogue: Catalogue) -> None:
    """A misspelt name would make an entry match nothing."""
    for i, entry in enumerate(load(backend)):
        for op in entry.op:
            if op not in catalogue:
                raise yaml_file.mistake(
                    path_for(backend),
                    ("failures", i, "op"),
                    f"unknown op {op!r}. {suggestion(op, catalogue)}",
                )
            names = [*catalogue[op].inputs, *catalogue[op].attributes, "got", "wanted", "dy"] if entry.where else []
            for key in entry.where:
                if _unwrapped(key) not in names:
                    message = f"is not an input of {op}. {suggestion(key, names)}"
                    raise yaml_file.mistake(path_for(backend), ("failures", i, "where", key), message)
