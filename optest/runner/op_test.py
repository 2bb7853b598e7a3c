"""`OpTest`, which holds one backend to one spec, and `check`, which does so for one function."""

import inspect
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ..backend.backend import Backend, Names
from ..backend.loading import BackendSource, load_backends, require_available
from ..backend.subject import Subject
from ..errors import CheckFailed, UsageError, suggestion, unknown
from ..formats import dtypes as formats
from ..results.records import CHECKS, NOT_RUN, Key, Result, left_out
from ..spec.catalogue import SpecSource, load_spec
from ..spec.effort import DEFAULT_EFFORT, effort_named
from . import known
from .execute import Deaths, execute, reason_not_to_run

DEFAULT_SEED = 0
_MOST_SHOWN = 6


def check_names(checks: Iterable[str] | str) -> tuple[str, ...]:
    names = tuple([checks] if isinstance(checks, str) else checks)
    for name in names:
        if name not in CHECKS:
            raise unknown("check", name, CHECKS)
    return names


class OpTest:
    """The checks of one spec on one backend. `dtypes` and `checks` select; with `shapes`, only those run."""

    def __init__(
        self,
        spec: SpecSource,
        backend: BackendSource,
        *,
        dtypes: Names | None = None,
        checks: Iterable[str] | str | None = None,
        shapes: Sequence[Any] | None = None,
        seed: int = DEFAULT_SEED,
        effort: str = DEFAULT_EFFORT,
    ) -> None:
        self.spec = load_spec(spec)
        self.backend, *others = load_backends([backend])
        if others:
            raise UsageError(f"{backend} defines several backends. Choose one, as in {backend}:{self.backend.name}")
        self.dtypes = None if dtypes is None else formats.names(dtypes)
        self.checks = None if checks is None else check_names(checks)
        is_one_shape = isinstance(shapes, tuple) and shapes and all(isinstance(n, int) for n in shapes)
        self.shapes = [shapes] if is_one_shape else shapes
        for shape in self.shapes or ():
            try:
                self.spec.shapes_in(shape)
            except ValueError as error:
                raise UsageError(str(error)) from None
        if self.shapes is not None and not len(self.shapes):
            raise UsageError("shapes is empty, so nothing would run. Give a shape, or leave it out.")
        effort_named(effort)
        self.seed, self.effort = seed, effort
        self.expects_gradient = False  # set for a project's own spec
        self.shares_work, self.shrinks = False, True

    def _checks_for(self, dtype: str) -> list[str]:
        spec, backend = self.spec, self.backend
        has_errors = backend.validates or "errors" in (self.checks or ())
        if dtype in spec.rejects:
            return ["errors"] if has_errors else []
        if spec.is_random:
            return ["shapes", "memory", "distribution"]
        checks = ["values", "shapes", "memory"]
        if has_errors and spec.has_invalid_shapes:
            checks.append("errors")
        # An op that works in place, such as an optimiser's step, is seldom meant to be differentiated.
        has_autograd = backend.arrays in ("torch", "jax", "paddle") and not spec.mutates
        expects_gradient = spec.gradient or (spec.is_differentiable and has_autograd)
        if formats.FORMATS[dtype].is_float and (expects_gradient or dtype in backend.backward.get(spec.op, ())):
            checks.append("gradient")
        return checks

    def keys(self) -> list[Key]:
        """One for each result that `run` gives."""
        spec, backend = self.spec, self.backend
        # A dtype that was registered but has no spec is reported, unless a whole library just offers it.
        uncovered = () if backend.library else backend.forward.get(spec.op, ())
        names = dict.fromkeys([*spec.dtypes, *spec.rejects, *uncovered])
        return [
            Key(spec.op, backend.name, dtype, check)
            for dtype in names
            if self.dtypes is None or dtype in self.dtypes
            for check in self._checks_for(dtype)
            if self.checks is None or check in self.checks
        ]

    def subject(self, key: Key) -> Subject:
        dtype, must_differentiate = formats.FORMATS[key.dtype], self.expects_gradient and key.check == "gradient"
        return Subject(
            self.spec,
            self.backend,
            dtype,
            key.check,
            self.seed,
            self.shapes,
            self.shares_work,
            must_differentiate,
            effort_named(self.effort),
        )

    def validate(self) -> None:
        """Refuse a backend of which some part would go untested unseen."""
        spec, backend = self.spec, self.backend
        if spec.mutates and spec.op in backend.forward and backend.arrays == "jax":
            raise UsageError(
                f"{spec.op} updates {spec.mutates[0]} in place, which JAX cannot. Have its spec return it."
            )
        gradients = backend.backward.get(spec.op, {})
        is_called = spec.is_differentiable and any(formats.FORMATS[name].is_float for name in gradients)
        if gradients and not (is_called and gradients.keys() & set(spec.dtypes)):
            why = f"for {', '.join(gradients)}" if spec.is_differentiable else "at all"
            raise UsageError(
                f"the grad of {spec.op} on {backend.name} would never be called: the spec has no gradient {why}. "
                "Remove the grad, or write a spec that has one."
            )
        for check, kernels in (("values", backend.forward.get(spec.op, {})), ("gradient", gradients)):
            for dtype, kernel in kernels.items() if spec.attributes else ():
                binding = self.subject(Key(spec.op, backend.name, dtype, check)).binding(kernel)
                if binding.spare and (unmatched := [name for name in spec.attributes if name not in binding.keywords]):
                    raise UsageError(
                        f"the {'grad' if check == 'gradient' else 'kernel'} of {spec.op} on {backend.name} has no "
                        f"parameter '{unmatched[0]}', and nothing would be passed to its '{binding.spare[0]}'. If they "
                        "are the same thing, rename the parameter. If not, give it its value by functools.partial."
                    )

    def reason_not_to_run(self, key: Key) -> Result | None:
        return reason_not_to_run(self.subject(key), key)

    def execute(self, key: Key, deaths: Deaths | None = None) -> Result:
        entries = [each for each in known.load(self.backend) if each.applies_to(key)]
        return execute(self.subject(key), key, entries, deaths, self.shrinks)

    def _results(self, keys: Iterable[Key]) -> list[Result]:
        require_available([self.backend])
        self.validate()
        return [self.execute(key) for key in keys]

    def run(self) -> list[Result]:
        """Every result, whatever its status."""
        return self._results(self.keys())

    def _require(self, results: list[Result]) -> list[Result]:
        __tracebackhide__ = True
        if failed := [each for each in results if each.failed]:
            lines = [f"{each.id} [{each.status}]\n{each.message}" for each in failed[:_MOST_SHOWN]]
            rest = ", ".join(each.id for each in failed[_MOST_SHOWN:])
            raise CheckFailed("\n\n".join([*lines, *([f"Also failed: {rest}"] if rest else [])]), results)
        if all(each.status in NOT_RUN for each in results):
            why = results[0].message if results else f"no check of {self.spec.op} matches the selection"
            raise CheckFailed(f"nothing ran: {why}", results)
        for remark in self._left_out(results):
            warnings.warn(f"optest: {self.spec.op} on {self.backend.name}: {remark}", stacklevel=_outside())
        return results

    def _left_out(self, results: list[Result]) -> Iterator[str]:
        """What did not run of the kernels that there are."""
        if partial := left_out(results):
            yield partial
        declined = (each for each in results if each.status == "unsupported" and not self.reason_not_to_run(each.key))
        yield from dict.fromkeys(f"the {each.check} check did not run: {each.message}" for each in declined)

    def verify(self) -> list[Result]:
        """Run, and raise CheckFailed if anything failed or nothing ran."""
        __tracebackhide__ = True
        return self._require(self.run())

    def check_output(self) -> list[Result]:
        """As `verify`, without the gradient check."""
        __tracebackhide__ = True
        return self._require(self._results(key for key in self.keys() if key.check != "gradient"))

    def check_grad(self) -> list[Result]:
        """As `verify`, with the gradient check alone."""
        __tracebackhide__ = True
        return self._require(self._results(key for key in self.keys() if key.check == "gradient"))


def check(
    function: Callable[..., Any],
    op: SpecSource,
    *,
    grad: Callable[..., Any] | None = None,
    dtypes: Names | None = None,
    shapes: Sequence[Any] | None = None,
    checks: Iterable[str] | str | None = None,
    seed: int = DEFAULT_SEED,
    effort: str = DEFAULT_EFFORT,
    out: bool = False,
    grad_precision: Names | None = None,
    name: str = "kernel",
    **backend_arguments: Any,
) -> list[Result]:
    """Test one function in this process. Raise CheckFailed, or return the results of the checks that ran."""
    __tracebackhide__ = True
    if not callable(function):
        raise UsageError('give the kernel first and its op second, as in optest.check(my_tanh, "tanh")')
    for keyword in backend_arguments.keys() - inspect.signature(Backend).parameters.keys():
        known_keywords = [*inspect.signature(check).parameters, *inspect.signature(Backend).parameters]
        hint = (
            "Tolerances come from the spec."
            if keyword in ("rtol", "atol", "ulp")
            else suggestion(keyword, known_keywords)
        )
        raise UsageError(f"optest.check has no argument {keyword!r}. {hint}")
    spec = load_spec(op)
    floats = [each for each in spec.dtypes if formats.FORMATS[each].is_float and formats.FORMATS[each].bits >= 16]
    chosen = formats.names(dtypes if dtypes is not None else floats or spec.dtypes)
    if missing := [each for each in chosen if each not in spec.dtypes + spec.rejects]:
        raise UsageError(f"the spec of {spec.op} does not cover {missing[0]}. It has: {', '.join(spec.dtypes)}")
    if known_failures := backend_arguments.get("known_failures"):
        beside_caller = Path(sys._getframe(1).f_code.co_filename).absolute().parent / known_failures
        backend_arguments["known_failures"] = (
            beside_caller if beside_caller.exists() else Path(known_failures).absolute()
        )
    precision = backend_arguments.pop("precision", ())
    backend = Backend(name, **backend_arguments)
    backend.op(spec.op, chosen, out=out, precision=precision, grad_precision=grad_precision)(function)
    if grad is not None:
        backend.grad(spec.op, chosen)(grad)
    test = OpTest(spec, backend, dtypes=chosen + spec.rejects, checks=checks, shapes=shapes, seed=seed, effort=effort)
    results = test.verify()
    for wanted in test.checks or ():
        selected = [each for each in results if each.check == wanted]
        if selected and all(each.status in NOT_RUN for each in selected):
            raise CheckFailed(f"nothing ran of the {wanted} check: {selected[0].message}", results)
    return [each for each in results if each.status not in NOT_RUN]


def _outside() -> int:
    """The stack level of the first caller outside this module."""
    return next(level for level, each in enumerate(inspect.stack(0)) if each.filename != __file__)
