"""Each decision comes with its evidence, and the option that it names really overrides it."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.business_tables import visits
from tests.support.series import monthly, noise
from tests.support.tables import plan_of
from xlnn.plan import HeldOutRows, JobKind, Role, WhyJob, WhyTest

SALES = monthly()[0]
SHOPS = pd.concat(SALES.assign(Shop=shop) for shop in "ABC")


@pytest.mark.parametrize(
    ("table", "options", "job", "evidence"),
    [
        (SALES, {}, JobKind.FORECAST, WhyJob.TIME_MATTERS),
        (SALES.assign(Sales=noise(120)), {}, JobKind.FORECAST, WhyJob.ONLY_TIME),
        (SHOPS.assign(Sales=noise(360)), {"target": "Sales"}, JobKind.FORECAST, WhyJob.ONLY_TIME),
        (SALES.assign(Sales=noise(120), y=noise(120, seed=1)), {}, JobKind.DATED, WhyJob.TIME_IS_IDLE),
        (SALES.assign(Sales=np.resize(["up", "down"], 120)), {}, JobKind.DATED, WhyJob.CLASSES),
        (SALES, {"hidden": 4}, JobKind.DATED, WhyJob.OWN_LAYERS),
        (SALES, {"time": "none"}, JobKind.PLAIN, WhyJob.NO_TIME),
    ],
)
def test_the_kind_of_job(table, options, job, evidence):
    decision = plan_of(table, **options).job
    assert (decision.value, decision.evidence, decision.option) == (job, evidence, "time")


def test_a_subject_is_left_out_and_held_out_unless_its_options_say_otherwise():
    plan = plan_of(visits(0))
    role = plan.columns[0].role
    assert (role.value, plan.holdout.value.rows) == (Role.IGNORE, HeldOutRows.NEW_GROUPS)
    assert plan_of(visits(0), **{role.option: "Patient ID"}).columns[0].role.value is Role.INPUT
    assert plan_of(visits(0), **{plan.holdout.option: "none"}).holdout.value.rows is HeldOutRows.SIMILAR


def test_the_test_and_the_bounds():
    plan = plan_of(visits(0))
    assert (len(plan.test.value), plan.test.evidence) == (5, WhyTest.NEEDS_FOLDS)
    assert plan_of(visits(0), **{plan.test.option: 0}).test.value == ()
    [bounds] = plan_of(visits(0).assign(Pressure=lambda table: (table["Pressure"] - 110).clip(0))).bounds
    assert bounds.value == (0, np.inf)
    assert plan_of(visits(0), **{bounds.option: "none"}).bounds[0].value == (-np.inf, np.inf)
