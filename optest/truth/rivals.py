"""An output of positions by rank, as in top-k routing. A position may be that of any near tie, and no other."""

from dataclasses import replace
from functools import reduce

import numpy as np

from ..cases.case import Case
from ..formats.dtypes import Array
from ..judge.compare import Comparison, Expected, compare
from .budgets import Budgets
from .model.evaluation import Model
from .model.graph import Step
from .model.latitude import Latitude
from .model.rules import Move, Order
from .precision import Precision


def _error_of(key: Step, p: Precision, latitude: Latitude, case: Case) -> Array:
    model = Model([key], p, latitude)
    if not model.is_composed:
        return model.bounds[0]
    *_, (spread,) = model.spreads(case.is_ordinary, case.rng("samples"))
    return np.fmin(model.bounds[0], spread.budget)


def _source_of(step: Step) -> tuple[Step, list[Step]]:
    """The step whose elements this one only moves, and the moves in order."""
    moves: list[Step] = []
    while isinstance(step.rule, Move) and len(step.sources) == 1:
        moves.insert(0, step)
        step = step.operands[0]
    return step, moves


def holds_ranks(output: Step) -> bool:
    order = _source_of(output)[0]
    return type(order.rule) is Order and order.rule.axis is not None and not order.is_exact


def among_rivals(c: Comparison, budgets: Budgets, position: int, p: Precision, case: Case) -> Comparison:
    assert budgets.analysis.outputs
    order, moves = _source_of(budgets.analysis.outputs[position])
    assert isinstance(order.rule, Order)
    p, latitude = replace(p, xp=budgets.analysis.formula.xp), budgets.latitude
    wanted, xp, axis = c.expected.value, p.xp, order.rule.axis
    if np.array_equal(c.got, wanted):
        return compare(c.got, Expected(wanted), c.dtype)
    # Moving each position's row number as the positions were moved shows which keys each element chose from.
    keys = np.moveaxis(xp.download(order.operands[0].value), axis, -1)
    errors = np.moveaxis(_error_of(order.operands[0], p, latitude, case), axis, -1)
    numbers = np.moveaxis(np.arange(keys.size // keys.shape[-1]).reshape((*keys.shape[:-1], 1)), -1, axis)
    labelled = xp.upload(np.broadcast_to(numbers, order.value.shape).astype(float))
    places = xp.upload(np.arange(np.prod(order.value.shape), dtype=float).reshape(order.value.shape))
    row, place = (
        xp.download(reduce(lambda x, move: move.apply(x), moves, each)).astype(np.intp) for each in (labelled, places)
    )
    keys, errors = (each.reshape(-1, keys.shape[-1]) for each in (keys, errors))
    chosen = np.clip(c.got, 0, keys.shape[-1] - 1).astype(np.intp)
    gap = np.abs(keys[row, chosen] - keys[row, wanted])
    is_rival = (chosen == c.got) & ~(gap > errors[row, chosen] + errors[row, wanted])
    # Two ranks of one row cannot have one position.
    picks = np.unique(np.stack([row * keys.shape[-1] + chosen, place]).reshape(2, -1), axis=1)[0]
    is_repeated = np.isin(row * keys.shape[-1] + chosen, picks[1:][picks[1:] == picks[:-1]])
    return compare(c.got, Expected(np.where(is_rival & ~is_repeated, c.got, wanted)), c.dtype)
