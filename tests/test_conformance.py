"""The built-in backends against the whole catalogue. Without a GPU, cuda is skipped with the reason."""

import optest


@optest.parametrize()
def test_conformance(op_test):
    op_test.verify()
