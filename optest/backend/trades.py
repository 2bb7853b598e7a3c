"""The trades of precision that a kernel may declare."""

CLASSES = FAST_MATH, TF32, HALF_ACCUMULATE = "fast_math", "tf32", "half_accumulate"
FLUSH = "flush_subnormals"


def flushes(classes: frozenset[str]) -> bool:
    return FLUSH in classes or FAST_MATH in classes
