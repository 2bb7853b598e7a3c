"""Text that came from specs and kernels, made safe to show."""

import re

# Control characters other than newline and tab, the marks that reorder text, and what XML forbids.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def inert(text: object) -> str:
    return _UNSAFE.sub(lambda match: ascii(match.group())[1:-1], str(text))
