import os
import shutil

import pytest
from hypothesis import settings

from xlnn.sheets import predict_sheet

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
    with pytest.MonkeyPatch.context() as patch:
        rows = predict_sheet.READY_ROWS
        patch.setattr(predict_sheet, "READY_ROWS", 10)
        yield rows
