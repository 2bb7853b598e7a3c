"""What some tests need. Without it they are skipped, except in CI, where a missing one is a failure."""

import importlib.util
import os
import shutil

import pytest

import optest


def _missing(what):
    (pytest.fail if os.environ.get("OPTEST_REQUIRE_ALL") else pytest.skip)(f"{what} is not installed")


def needs(*libraries):
    for name in libraries:
        if importlib.util.find_spec(name) is None:
            _missing(name)


def needs_program(name):
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or _missing(name)


def needs_gpu():
    if reason := optest.Backend("probe", arrays="cupy").unavailable:
        pytest.skip(reason)
