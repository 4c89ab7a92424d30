import xlnn
from tests.support.series import monthly
from tests.support.window import Shelf
from xlnn.tables import read_table

MONTHS = monthly(40)[0]


def test_the_forecast_is_drawn_as_far_as_the_horizon_and_the_earlier_one_is_scored(open_on):
    user = open_on(read_table(MONTHS), Shelf(xlnn.train(MONTHS[:37], holdout=0).trained))
    horizon = user.layout.job.horizon.widget
    plot = user.layout.forecast_plot
    user.wait_until(horizon.winfo_viewable)
    assert not plot.winfo_ismapped()
    horizon.insert(0, "5")
    user.click("Train")
    user.wait_for_end()
    user.wait_until(plot.winfo_ismapped)
    past, future = (sorted(set(plot.coords(line)[::2])) for line in ("past", "forecast"))
    assert (len(past), len(future)) == (40, 5) and past[-1] < future[0]
    assert user.layout.findings.text.get("1.0", "end").startswith("Over the 3 periods since")


def test_a_table_without_a_time_has_no_horizon(open_on, table):
    user = open_on(table)
    user.wait_until(lambda: "will learn" in user.decided)
    assert not user.layout.job.horizon.widget.winfo_viewable()
