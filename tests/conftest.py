import os
import shutil

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(program): skip where the program is absent, except in CI")


def pytest_runtest_setup(item):
    for mark in item.iter_markers("needs"):
        program = mark.args[0]
        if not shutil.which(program):
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up(f"{program} is not installed")
