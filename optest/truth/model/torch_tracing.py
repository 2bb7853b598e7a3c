"""Recording the operators that a PyTorch function runs, forward and backward, as steps.

A tensor is a view of some memory. The recorder keeps the step that last filled each block of memory, so views need
no table, and a write through one reaches the others.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from torch.utils import _pytree as pytree

from ...formats import dtypes
from ...formats.arrays import as_outputs
from ...spec.torch_reference import InFloat64
from . import rules, sums, torch_table
from .graph import Step, Tape, Untraceable
from .rules import Rule
from .torch_table import aten


class _View(NamedTuple):
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int

    @classmethod
    def of(cls, x: torch.Tensor) -> "_View":
        return cls(tuple(x.shape), x.stride(), int(x.storage_offset()))

    def on(self, memory: torch.Tensor) -> torch.Tensor:
        return memory.as_strided(*self)

    def memory_with(self, values: torch.Tensor) -> torch.Tensor:
        reach = sum((n - 1) * stride for n, stride in zip(self.shape, self.strides, strict=True))
        memory = values.new_zeros(self.offset + reach + 1 if values.numel() else 0)
        self.on(memory).copy_(values)
        return memory


def _viewed(held: _View, wanted: _View, values: torch.Tensor) -> torch.Tensor:
    is_in_place = _View.of(values) == held
    return wanted.on(values if is_in_place else held.memory_with(values))


def _written(held: _View, place: _View, values: torch.Tensor, new: torch.Tensor) -> torch.Tensor:
    memory = held.memory_with(values)
    place.on(memory).copy_(new)
    return held.on(memory)


def _variance(x: torch.Tensor, dims: Sequence[int], divisor: float) -> torch.Tensor:
    return ((x - x.mean(dims, keepdim=True)) ** 2).sum(dims, keepdim=True) / divisor


def _winners(x: torch.Tensor, extreme: Callable[[torch.Tensor], torch.Tensor]) -> torch.Tensor:
    return x == extreme(x)


class Recorder(InFloat64):
    def __init__(self, device: torch.device) -> None:
        super().__init__()
        self._tape, self._device = Tape(), device
        self._memory: dict[Any, tuple[Step, _View]] = {}
        self._extremes: dict[Step, tuple[Step, Callable[..., Any], bool]] = {}

    def hold(self, tensor: torch.Tensor, step: Step) -> torch.Tensor:
        self._memory[tensor.untyped_storage()] = step, _View.of(tensor)
        return tensor

    def _given(self, step: Step) -> torch.Tensor:
        """The step's value for the formula to use, and perhaps to overwrite."""
        return self.hold(step.value.clone(), step)

    def step_of(self, x: Any) -> Step:
        if not isinstance(x, torch.Tensor):
            return Step(rules.CONSTANT, torch.tensor(x, dtype=torch.float64, device=self._device))
        if x.untyped_storage() not in self._memory:
            return Step(rules.CONSTANT, x.detach().clone().to(self._device))
        step, held = self._memory[x.untyped_storage()]
        if x.dtype != step.value.dtype:
            raise Untraceable("no error rule for a view as another dtype")
        return (
            step if held == _View.of(x) else self._tape.record(rules.MOVE, partial(_viewed, held, _View.of(x)), [step])
        )

    def _overwrite(self, target: torch.Tensor, new: torch.Tensor) -> torch.Tensor:
        step = self.step_of(new)
        if target.untyped_storage() not in self._memory:
            self.hold(whole := target._base if target._base is not None else target, self.step_of(whole))
        old, held = self._memory[target.untyped_storage()]
        if held != _View.of(target) or new.shape != target.shape:
            step = self._tape.record(rules.MOVE, partial(_written, held, _View.of(target)), [old, step])
        self._memory[target.untyped_storage()] = step, held
        return target.copy_(new)

    def cast(self, x: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
        target = dtypes.get(dtype)
        rule = rules.Cast(target) if target.bits >= 16 else rules.JUMP
        return self._given(self._tape.record(rule, partial(super().cast, dtype=dtype), [self.step_of(x)]))

    def run(self, func: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        name = func.overloadpacket.__name__
        tensors = [each for each in pytree.tree_leaves((args, kwargs)) if isinstance(each, torch.Tensor)]
        changes_only_the_view = func.is_view or torch.Tag.inplace_view in func.tags
        if changes_only_the_view or name in torch_table.FACTORIES or not tensors:
            return func(*args, **kwargs)
        if name.endswith("_") and not name.endswith("__"):
            anew = getattr(getattr(aten, name[:-1]), func._overloadname)
            return self._overwrite(args[0], self.run(anew, args, kwargs).to(args[0].dtype))
        if name in torch_table.FROZEN and (args[0].is_floating_point() or name == "_local_scalar_dense"):
            return self._frozen(func, name, args)
        if func in torch_table.REWRITES:
            with self:
                if (rewritten := torch_table.REWRITES[func](*args, **kwargs)) is not NotImplemented:
                    return rewritten
        if special := getattr(self, f"_record_{name}", None):
            return special(func, *args, **kwargs)
        if rule := torch_table.rule_of(func, args, kwargs):
            return self._primitive(rule, func, args, kwargs)
        with self:
            decomposed = torch_table.DECOMPOSITIONS.get(func, func.decompose)(*args, **kwargs)
        if decomposed is NotImplemented:
            raise Untraceable(f"no error rule for {func}")
        return decomposed

    def _frozen(self, func: Any, name: str, args: tuple[Any, ...]) -> Any:
        """The backward of a maximum finds its winners by equality, and a kernel's may be others."""
        steps = [self.step_of(each) for each in args]
        if name == "_local_scalar_dense" and args[0].is_floating_point() and not steps[0].is_fixed:
            raise Untraceable("a Python number would lose the error")
        for step, other in zip(steps, reversed(steps), strict=True) if name == "eq" else ():
            while step.rule is rules.MOVE and len(step.operands) == 1:
                step = step.operands[0]
            if step in self._extremes and (found := self._extremes[step])[0].value.shape == other.value.shape:
                _, extreme, is_largest = found
                rule = rules.Winners(extreme=extreme, is_largest=is_largest)
                return self._given(self._tape.record(rule, partial(_winners, extreme=extreme), [other]))
        return func(*args)

    def _record_amax(self, func: Any, x: torch.Tensor, dim: Sequence[int] = (), keepdim: bool = False) -> torch.Tensor:
        result = self._primitive(rules.SELECT, func, (x, dim, keepdim), {})
        extreme = partial(func, dim=dim, keepdim=True)
        self._extremes[self.step_of(result)] = self.step_of(x), extreme, func is aten.amax.default
        return result

    _record_amin = _record_amax

    def _record_var(
        self, func: Any, x: torch.Tensor, dim: Any = None, *, correction: Any = None, keepdim: bool = False
    ) -> Any:
        dims = list(dim or range(x.ndim))
        count = sums.reduced_count(x.shape, dims)
        divisor = max(count - (1 if correction is None else correction), 0)
        rule = sums.Variance(partial(torch.sum, dim=dims, keepdim=True), count, divisor)
        result = self._given(self._tape.record(rule, partial(_variance, dims=dims, divisor=divisor), [self.step_of(x)]))
        return result if keepdim else result.squeeze(dims)

    def _record_convolution_backward(self, func: Any, dy: Any, x: Any, weight: Any, *rest: Any) -> Any:
        *geometry, (of_x, of_weight, of_bias) = rest

        def by_x(dy: Any, weight: Any) -> Any:
            return func(dy, x, weight, *geometry, [True, False, False])[0]

        def by_weight(dy: Any, x: Any) -> Any:
            return func(dy, x, weight, *geometry, [False, True, False])[1]

        def product(function: Any, other: Any) -> torch.Tensor:
            operands = [self.step_of(dy), self.step_of(other)]
            return self._given(self._tape.record(sums.Contraction(), function, operands))

        return (
            product(by_x, weight) if of_x else None,
            product(by_weight, x) if of_weight else None,
            self.run(aten.sum.dim_IntList, (dy, [0, *range(2, dy.ndim)]), {}) if of_bias else None,
        )

    def _primitive(self, rule: Rule, func: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        name = func.overloadpacket.__name__
        leaves, layout = pytree.tree_flatten((args, kwargs))
        tensors = [i for i, each in enumerate(leaves) if isinstance(each, torch.Tensor)]
        if name in torch_table.SHAPED_BY_SECOND:
            tensors.remove(1)
        if name == "copy":
            tensors.remove(0)
        if name == "_to_copy" and kwargs.get("dtype", args[0].dtype) not in (args[0].dtype, torch.float64):
            rule = rules.JUMP if args[0].is_floating_point() else rules.BITS
        operands, indices = tensors, []
        if isinstance(rule, rules.Move) or rule.adds_up:
            operands = [i for i in tensors if i == tensors[0] or leaves[i].dtype == leaves[tensors[0]].dtype]
            indices = [i for i in tensors if i not in operands]
        elif rule is rules.WHERE or (
            torch.Tag.pointwise in func.tags and any(leaves[i].is_floating_point() for i in tensors)
        ):
            # A number is an operand too, which a kernel rounds.
            numbers = [i for i, each in enumerate(args) if type(each) in (int, float, bool)]
            operands = sorted([*tensors, *numbers])
        places = [*operands, *indices]

        def call(*arrays: torch.Tensor) -> Any:
            filled = list(leaves)
            for i, array in zip(places, arrays, strict=True):
                if isinstance(leaves[i], torch.Tensor):
                    filled[i] = array
                elif array.item() != leaves[i]:  # a number keeps its type unless it is disturbed
                    filled[i] = array.item()
            new_args, new_kwargs = pytree.tree_unflatten(filled, layout)
            return func(*new_args, **new_kwargs)

        steps = [self.step_of(leaves[i]) for i in operands], [self.step_of(leaves[i]) for i in indices]
        if len(func._schema.returns) == 2:
            return self._with_places(name, call, steps[0], args)
        step = self._tape.record(rule, call, *steps)
        if rule.rounds and not step.value.is_floating_point():
            step = Step(rules.UNKNOWN if rule.adds_up else rules.BITS, step.value, call, *steps)
        return self._given(step)

    def _with_places(self, name: str, call: Any, operands: list[Step], args: tuple[Any, ...]) -> tuple[Any, Any]:
        position = {"sort": 1, "topk": 2}.get(name)
        axis = None if position is None else args[position] if len(args) > position else -1
        order = rules.Order(axis, has_free_ties=name == "topk")
        values = self._tape.record(rules.SELECT, lambda x: call(x)[0], operands)
        return self._given(values), self._given(self._tape.record(order, lambda x: call(x)[1], operands))


def trace(function: Callable[..., Any], inputs: Sequence[Step], device: torch.device) -> list[Step]:
    recorder = Recorder(device)
    tensors = [recorder.hold(each.value.clone(), each) for each in inputs]
    with torch.device(device), recorder.running():
        outputs = as_outputs(function(*tensors))
    return [recorder.step_of(each.detach()) for each in outputs]
