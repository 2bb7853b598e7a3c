"""Shapes and attributes for layers whose dimensions depend on each other."""

from typing import Any

Call = dict[str, Any]


def _channels(x: tuple[int, ...], **attributes: Any) -> Call:
    return {"x": x, "weight": x[1:2], "bias": x[1:2], **attributes}


def group_norm() -> list[Call]:
    rows = [((1, 2, 3), 1), ((2, 6), 3), ((0, 4, 3), 2), ((3, 6, 5), 6), ((2, 12, 33), 3), ((3, 8, 5, 7), 4)]
    rows += [((2, 64, 9), 32), ((67, 4, 2, 3), 2), ((1, 6, 1031), 2), ((1, 2, 257, 129), 1)]
    return [_channels(x, groups=groups) for x, groups in rows] + [_channels((2, 6, 33), groups=2, eps=0.01)]


def batch_norm() -> list[Call]:
    shapes = [(2, 1), (7, 3), (1, 3, 5), (4, 4, 4), (3, 33, 9), (5, 3, 7, 9), (1031, 5), (1, 3, 1031), (17, 2, 65, 65)]
    return [_channels(x) for x in shapes] + [_channels((3, 5, 33), eps=0.01)]


def rotary_embedding() -> list[Call]:
    shapes = [(1, 2), (0, 4), (4, 4), (5, 6), (2, 3, 9, 16), (3, 33, 34), (2, 2, 67, 80), (257, 128)]
    return [
        {"x": x, **dict.fromkeys(["cos", "sin"], (x[-2], x[-1] // 2)), "interleaved": interleaved}
        for x in shapes
        for interleaved in (False, True)
    ]


def grouped_attention() -> list[Call]:
    # Batch, query heads, key heads, queries, keys, width.
    rows = [(1, 1, 1, 1, 1, 1), (0, 2, 1, 3, 3, 4), (2, 4, 2, 5, 5, 4), (1, 6, 2, 9, 17, 16), (2, 3, 1, 33, 7, 8)]
    rows += [(1, 3, 3, 8, 8, 5), (2, 8, 2, 1, 259, 32), (1, 4, 2, 131, 133, 40)]
    calls = [
        {"q": (b, h, n, d), **dict.fromkeys("kv", (b, g, s, d)), "causal": causal}
        for b, h, g, n, s, d in rows
        for causal in (False, True)
    ]
    return [*calls, calls[6] | {"scale": 0.3}]
