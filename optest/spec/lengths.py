"""The lengths in shape patterns: numbers, names, and arithmetic on them, such as `K/2` and `B+1`."""

import ast
import bisect
import operator
from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from typing import Any

from .fields import MAX_ELEMENTS

BATCH = "..."
Token = str | int
Pattern = tuple[Token, ...]

_LONGEST_EXPRESSION = 64  # characters
_OPERATORS: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
}


def _is_allowed(node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp):
        return type(node.op) in _OPERATORS and _is_allowed(node.left) and _is_allowed(node.right)
    return isinstance(node, ast.Name) or (isinstance(node, ast.Constant) and type(node.value) is int)


@cache
def _tree(token: str) -> ast.expr | None:
    if token.isidentifier():
        return ast.Name(token)
    try:
        tree = ast.parse(token.strip(), mode="eval").body if len(token) <= _LONGEST_EXPRESSION else None
    except (SyntaxError, ValueError):
        return None
    return tree if tree and _is_allowed(tree) else None


def is_valid(token: Any) -> bool:
    if isinstance(token, str):
        return _tree(token) is not None
    return type(token) is int and 0 <= token <= MAX_ELEMENTS


def is_expression(token: Token) -> bool:
    return isinstance(token, str) and token != BATCH and not token.isidentifier()


@cache
def names_in(token: Token) -> tuple[str, ...]:
    tree = _tree(token) if isinstance(token, str) else None
    return tuple(dict.fromkeys(each.id for each in ast.walk(tree) if isinstance(each, ast.Name))) if tree else ()


def _value(node: Any, lengths: Mapping[str, int]) -> Fraction:
    if isinstance(node, ast.BinOp):
        return Fraction(_OPERATORS[type(node.op)](_value(node.left, lengths), _value(node.right, lengths)))
    return Fraction(lengths[node.id] if isinstance(node, ast.Name) else node.value)


def evaluate(token: Token, lengths: Mapping[str, int]) -> int | None:
    """None where it is no length, as when `/` leaves a remainder."""
    if isinstance(token, int):
        return token
    if token in lengths:
        return lengths[token]
    try:
        value = _value(_tree(token), lengths)
    except ZeroDivisionError:
        return None
    return int(value) if value.denominator == 1 and value >= 0 else None


def solve(token: str, length: int, lengths: Mapping[str, int]) -> dict[str, int]:
    """The one name that an expression leaves open, if some length of it gives this one."""
    unknown = [name for name in names_in(token) if name not in lengths]
    if len(unknown) != 1:
        return {}

    def result(n: int) -> Fraction:
        try:
            return _value(_tree(token), {**lengths, unknown[0]: n})
        except ZeroDivisionError:
            return Fraction(0)

    sign = 1 if result(MAX_ELEMENTS) >= result(1) else -1
    found = bisect.bisect_left(
        range(MAX_ELEMENTS), Fraction(sign * length), lo=sign < 0, key=lambda n: sign * result(n)
    )
    return {unknown[0]: found} if result(found) == length else {}


def bind(patterns: list[Pattern], shapes: list[tuple[int, ...]]) -> dict[str, int]:
    """The length of each name that these shapes settle. The first to name it wins."""
    pairs = [
        (token, length)
        for pattern, shape in zip(patterns, shapes, strict=True)
        for token, length in zip(reversed(pattern), reversed(shape), strict=False)
        if isinstance(token, str) and token != BATCH
    ]
    lengths: dict[str, int] = {}
    for token, length in sorted(pairs, key=lambda pair: len(names_in(pair[0])) + is_expression(pair[0])):
        if is_expression(token):
            lengths |= solve(token, length, lengths)
        else:
            lengths.setdefault(token, length)
    return lengths
