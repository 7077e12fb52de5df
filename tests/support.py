"""What tests share, other than fixtures."""

import importlib
import os
import shutil

import pytest


def missing(what):
    """Skip for a user who lacks an optional dependency. In CI nothing may be missing."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def need(module):
    """Import an optional dependency."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError:
        return missing(module)


def need_program(name):
    """The path of an optional program."""
    return shutil.which(name) or missing(name)
