import importlib
import os
import shutil

import pytest
from hypothesis import settings

os.environ["XLNN_CORES"] = "1"  # the tests themselves share out the cores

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


@pytest.fixture(scope="session", autouse=True)
def short_predict_sheet():
    """Hundreds of tests save a workbook, and need no thousand rows of formulas. Gives the true number."""
    module = importlib.import_module("xlnn.sheets.predict_sheet")  # the package exports a function so named
    with pytest.MonkeyPatch.context() as patch:
        rows = module.READY_ROWS
        patch.setattr(module, "READY_ROWS", 10)
        yield rows
