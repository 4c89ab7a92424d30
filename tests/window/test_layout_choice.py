import numpy as np
import pandas as pd

from tests.support.series import noise
from xlnn.tables import read_table


def test_a_logs_totals_are_chosen_on_the_job_page(open_on):
    days = pd.date_range("2023-01-01", "2023-12-31").repeat(np.arange(365) % 4 + 1)
    regions = np.random.default_rng(0).choice(["East", "West"], len(days))
    log = {"Date": days, "Region": regions, "Items": np.arange(len(days)) % 7, "Sales": 50 + noise(len(days))}
    user = open_on(read_table(pd.DataFrame(log)))
    assert user.layout.job.layout.box.get() == "each row by itself"
    user.choose("layout", "total Sales by month, for each Region")
    assert list(user.listed) == ["Date", "Region", "Sales"]
    user.train()
    record = user.session.model.trained.record
    assert (record.rows, record.options.total, record.options.by) == (24, "month", ("Region",))
    user.choose("target", "Items")
    assert list(user.listed) == ["Date", "Region", "Items"]
    assert user.layout.job.layout.box.get() == "total Items by month, for each Region"
    user.choose("layout", "each row by itself")
    assert list(user.listed) == list(log) and user.settings.options().total is None


def test_months_across_are_listed_unpivoted_until_the_last_is_chosen(open_on):
    months = pd.date_range("2023-01-01", periods=14, freq="MS").strftime("%b-%y")
    amounts = np.arange(1, 4)[:, None] * 100 + noise((3, 14))
    user = open_on(
        read_table(pd.DataFrame(amounts, pd.Index(list("ABC"), name="Product"), months).reset_index())
    )
    assert list(user.listed) == ["Product", "Month", "Value"]
    user.train()
    assert user.session.model.trained.outlook.rows.series_count == 3
    user.choose("layout", "Feb-24 from the other columns")
    assert len(user.listed) == 15 and user.settings.options().target == ("Feb-24",)
    user.choose("layout", "one row for each month")
    assert list(user.listed) == ["Product", "Month", "Value"]


def test_an_ordinary_table_has_no_such_choice(open_on, table):
    assert not open_on(table).layout.job.layout.box.winfo_viewable()
