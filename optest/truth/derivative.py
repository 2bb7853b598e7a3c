"""The truth about a vector-Jacobian product. It is one more formula, with the cotangents among its inputs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ..cases.case import Case
from ..cases.layouts import BROADCAST
from ..cases.plans import COTANGENT_SCALES, ONE_SIGN_COTANGENTS, ZERO_COTANGENTS
from ..errors import SpecFault, Unsupported
from ..formats import dtypes
from ..formats.arrays import as_outputs, bare, broadcasts_to, summed_to
from ..formats.dtypes import Array
from ..judge.compare import Comparison, Expected, compare, settle
from ..spec.model import Spec
from ..spec.signature import Output
from . import budgets, finite_differences, ties
from .formula import Analysis, Formula
from .forward import Forward
from .model import numpy_reverse, rules
from .model.graph import Untraceable
from .model.latitude import Latitude
from .precision import Precision
from .sampling import Sampled
from .truth import Truth, numbers

# Finite differences take calls in proportion to the input.
_MOST_DIFFERENCED = 20_000
UNTRACED = "The reference cannot be traced, so its gradient is from finite differences, which skip most of a long row"


def _cotangent(case: Case, output: Output, rng: np.random.Generator) -> Array:
    # Never near zero, which would hide an element's error. One sign makes an accumulator drift.
    dy: Array = rng.uniform(0.25, 2.0, output.shape)
    if ONE_SIGN_COTANGENTS not in (case.data, case.group):
        dy = dy * (rng.integers(0, 2, output.shape) * 2 - 1)
    if case.group == ZERO_COTANGENTS:  # as a mask or a relu downstream leaves
        dy = np.where(rng.random(output.shape) < 0.25, 0.0, dy)
    dy = output.dtype.cast(dy * COTANGENT_SCALES.get(case.group, 1.0))
    return np.broadcast_to(dy[:1], dy.shape) if case.layouts[-1:] == (BROADCAST,) and dy.ndim else dy


def with_cotangents(forward: Forward) -> Case:
    case, outputs = forward.case, [forward.slots[k] for k in forward.differentiable]
    if not outputs:
        raise Unsupported(f"an output of {forward.slots[0].dtype.name} has no gradient")
    if len(case.cotangents) == len(outputs):
        return case
    rng = case.rng("cotangent")
    # A case saved by 0.1.0 has a cotangent for its first output alone.
    made = [_cotangent(case, each, rng) for each in outputs[len(case.cotangents) :]]
    return replace(case, cotangents=(*case.cotangents, *made))


def picked(spec: Spec, gradients: Sequence[Any]) -> list[Any] | None:
    """Those of the inputs in `wrt`, from one for each input or for each of those. None for any other count."""
    if len(gradients) == len(spec.inputs):
        return [gradients[i] for i in spec.wrt]
    return list(gradients) if len(gradients) == len(spec.wrt) else None


class Derivative(Truth):
    """At a pole no gradient is the right one, so such elements are not judged."""

    def __init__(self, spec: Spec, case: Case, forward: Forward | None = None) -> None:
        super().__init__(spec, case)
        self.forward = forward or Forward(spec, case)
        self.y = [self.forward.values[k] for k in self.forward.differentiable]
        self.dy = [dtypes.widen(dy).reshape(y.shape) for dy, y in zip(case.cotangents, self.y, strict=True)]
        self.formula: Any = spec.gradient and spec.gradient.formula
        names = list(spec.inputs)
        self.slots = [
            Output(f"the gradient of {names[i]}", dtypes.of(case.inputs[i]), case.inputs[i].shape) for i in spec.wrt
        ]

    def precision(self, classes: frozenset[str], position: int = 0) -> Precision:
        """A backward works from what the forward kept, so a wider gradient has the op's own errors in its terms."""
        dtype, own = self.slots[position].dtype, self.case.dtype
        return Precision(own if own.has_gradient and own.bits < dtype.bits else dtype, classes, self.case.is_correlated)

    def _stated(self, dy: Sequence[Any], inputs: Sequence[Any]) -> list[Any]:
        given = as_outputs(self.formula(bare(dy), *self.spec.arguments(inputs), **self.case.attributes))
        if (gradients := picked(self.spec, given)) is None:
            raise SpecFault(f"{self.formula} returned {len(given)} gradients for {len(inputs)} inputs")
        return [each if hasattr(each, "shape") else numbers(each, self.formula) for each in gradients]

    def _by_autograd(self, dy: Sequence[Any], inputs: Sequence[Any]) -> list[Any]:
        import torch

        from ..spec import torch_reference

        with torch.enable_grad():
            leaves = [inputs[i].requires_grad_() for i in self.spec.wrt]
            outputs = self.spec.call([x.clone() for x in inputs], self.case.attributes)
            return torch_reference.pull_back([outputs[k] for k in self.forward.differentiable], dy, leaves)

    def _by_reverse_rules(self, dy: Sequence[Any], inputs: Sequence[Any]) -> list[Any]:
        spec, steps = self.spec, [x.step for x in inputs]
        if spec.kind == "movement":  # whatever its reference calls, it is one move
            outputs = [self._as_one_move(inputs, k) for k in self.forward.differentiable]
        else:
            every = spec.call([x.copy() for x in inputs], self.case.attributes)
            outputs = [inputs[0].lift(every[k]) for k in self.forward.differentiable]
        return numpy_reverse.pull_back(outputs, dy, [steps[i] for i in spec.wrt])

    def _as_one_move(self, inputs: Sequence[Any], k: int) -> Any:
        def move(*moved: Array) -> Array:
            given = dict(zip(self.spec.wrt, moved, strict=True))
            arrays = [given.get(i, x.value) for i, x in enumerate(inputs)]
            return np.asarray(self.spec.evaluate(arrays, self.case.attributes)[k])

        return inputs[0].record(rules.MOVE, move, *(inputs[i] for i in self.spec.wrt)).step

    def _in_shape(self, gradients: list[Any], inputs: Sequence[Any]) -> list[Any]:
        """A formula may leave a parameter's gradient unsummed over the batch."""
        shaped = []
        for g, i in zip(gradients, self.spec.wrt, strict=True):
            if not broadcasts_to(inputs[i].shape, g.shape):
                raise SpecFault(
                    f"{self.formula} returned a gradient of shape {g.shape} for an input of shape {inputs[i].shape}"
                )
            shaped.append(summed_to(g, inputs[i].shape))
        return shaped

    @cached_property
    def gradients(self) -> Formula:
        """From the cotangents and then the inputs."""
        of_reference, count = budgets.formula_of(self.spec, self.case.attributes), len(self.dy)
        device = of_reference.device
        way = self._stated if self.formula else self._by_autograd if device else self._by_reverse_rules

        def function(*arrays: Any) -> list[Any]:
            return self._in_shape(way(arrays[:count], arrays[count:]), arrays[count:])

        code = of_reference.code and (self.formula or of_reference.code)
        return Formula(function, device, code, needs_tracing=not (self.formula or device))

    @cached_property
    def analysis(self) -> Analysis | None:
        """None where only finite differences can follow the reference."""
        are_wide = [self.forward.slots[k].dtype.bits > self.case.dtype.bits for k in self.forward.differentiable]
        are_wide += [each.is_wide for each in self.spec.signature(self.case.dtype)]
        analysis = Analysis(self.gradients, [*self.dy, *self.inputs], are_wide)
        try:
            _ = analysis.values
        except Untraceable:
            return None
        return analysis

    @cached_property
    def exact_values(self) -> list[Array]:
        assert self.analysis
        return [numbers(each, self.formula).astype(float, copy=False) for each in self.analysis.values]

    def reference(self, k: int) -> finite_differences.Function:
        """The kth differentiable output, as a function of the inputs."""
        position = self.forward.differentiable[k]
        return lambda inputs: numbers(self.spec.evaluate(inputs, self.case.attributes)[position], self.spec.reference)

    @cached_property
    def differences(self) -> list[finite_differences.Slopes]:
        """For each input in `wrt`."""
        found = []
        for i in self.spec.wrt:
            pairs = enumerate(zip(self.y, self.dy, strict=True))
            parts = [finite_differences.general(self.reference(k), self.inputs, i, y, dy) for k, (y, dy) in pairs]
            found.append(finite_differences.Slopes(*map(sum, zip(*parts, strict=True))))
        return found

    def _underflow(self, p: Precision) -> float:
        """A float16 backward may round a factor to a subnormal before the cotangent scales it."""
        return 2 * p.narrowing(0.0) * (1 + max(np.max(np.abs(each), initial=0.0) for each in self.dy))

    def latitude(self, p: Precision) -> Latitude:
        return Latitude(any_algorithm=True, keeps_tails=bool(self.formula) and self.spec.has_own_budget(p.dtype))

    def _sampled(self, classes: frozenset[str]) -> Iterator[Sampled]:
        assert self.analysis
        for positions, p in self.by_precision(classes):
            is_wider = self.slots[positions[0]].dtype.bits > p.dtype.bits
            latitude = replace(self.latitude(p), is_backward=True, keeps_result_wide=is_wider)
            model = self.analysis.model(positions, p, latitude)
            judged = [np.isfinite(self.exact_values[k]) for k in positions]
            yield Sampled(model, positions, judged, self.case, self._underflow(p))

    def least_expected(self, classes: frozenset[str]) -> list[Expected] | None:
        if (
            self.analysis is None
            or classes in self._expected
            or not all(np.isfinite(g).all() for g in self.exact_values)
        ):
            return None
        return [Expected(g, budgets.least_room(g, self.precision(classes, k))) for k, g in enumerate(self.exact_values)]

    def sampled(self, classes: frozenset[str]) -> list[Sampled]:
        return [each for each in self._sampled(classes) if each.is_useful] if self.analysis else []

    def _from_differences(self, classes: frozenset[str]) -> list[tuple[Array, Array]]:
        self.notes = [UNTRACED]
        if sum(x.size for x in self.inputs) > _MOST_DIFFERENCED and self.case.group != "given":
            return [(np.full(slot.shape, np.nan), 0.0) for slot in self.slots]
        pairs = []
        for k, (i, slopes) in enumerate(zip(self.spec.wrt, self.differences, strict=True)):
            allowed = finite_differences.allowed(self.precision(classes, k), slopes, self.inputs, i, self.y, self.dy)
            pairs.append((slopes.gradient, slopes.error + allowed))
        return pairs

    def derive(self, classes: frozenset[str]) -> list[Expected]:
        if self.analysis is None:
            pairs = self._from_differences(classes)
        else:
            values, found = self.exact_values, {}
            for each in self._sampled(classes):
                for k, bound in zip(each.positions, each.model.bounds, strict=True):
                    found[k] = values[k], budgets.with_room_to_cancel(bound, values[k], each.model.p) + each.floor
            pairs = [found[k] for k in range(len(values))]
        return [Expected(g, settle(g, budget, ~np.isfinite(g))) for g, budget in pairs]

    def judge(self, outputs: Sequence[Array], classes: frozenset[str]) -> list[Comparison]:
        comparisons = super().judge(outputs, classes)
        is_settled = not any(each.wrong.any() or np.isnan(each.expected.value).any() for each in comparisons)
        if is_settled or self.analysis is None or any(each.whole for each in comparisons):
            return comparisons
        return self._at_ties(comparisons, self.precision(classes))

    def answers(self, classes: frozenset[str]) -> list[list[Expected]]:
        found = super().answers(classes)
        if self.analysis and not self.elementwise:
            pairs = zip(self.expected(classes), self.slots, strict=True)
            own = [compare(slot.dtype.cast(each.value), each, slot.dtype) for each, slot in pairs]
            for answers, at_ties in zip(found, self._at_ties(own, self.precision(classes)), strict=True):
                answers.append(at_ties.expected.patched(at_ties.expected.value == answers[0].value, answers[0]))
        return found

    def _at_ties(self, comparisons: list[Comparison], p: Precision) -> list[Comparison]:
        def gradients(inputs: Sequence[Array], dy: Sequence[Array]) -> list[Array]:
            return self.gradients.values(*dy, *inputs)

        rng = self.case.rng("ties")
        return ties.allowing_any_share(comparisons, gradients, self.inputs, self.spec.wrt, self.dy, p, rng)
