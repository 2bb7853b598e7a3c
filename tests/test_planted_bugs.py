"""Every planted bug fails at default settings, for its own reason, and the kernel without it passes."""

import pytest
from planted import BUGS

BASES = {(bug.op, bug.dtype, bug.check, bug.out): bug.fixed for bug in BUGS}


@pytest.mark.parametrize("bug", BUGS, ids=lambda bug: bug.id)
def test_bug_is_caught(bug):
    result = bug.run()
    kinds = {finding.kind for finding in result.findings}
    assert result.status == "fail", result.message
    assert bug.finding in kinds and "raised" not in kinds, result.message


@pytest.mark.parametrize("base", BASES.values(), ids=lambda base: f"{base.id}-{base.check}" + "-out" * base.out)
def test_base_passes(base):
    result = base.run()
    assert result.status == "pass", result.message


def test_bugs_are_many_and_distinct():
    assert len({bug.id for bug in BUGS}) == len(BUGS) >= 130
    assert len({bug.op for bug in BUGS}) >= 42
