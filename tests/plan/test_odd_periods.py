import numpy as np
import pandas as pd
import pytest

import xlnn
from tests.support.series import monthly, noise
from tests.support.tables import plan_of
from xlnn.plan import Oddity

PEAK = np.array([5, 6, 7, 8, 8, 8, 8, 8, 8, 9, 11, 20.0])


def seasonal(periods):
    amounts = 100 * PEAK[np.arange(periods) % 12] * (1 + noise(periods, 0.02))
    return pd.DataFrame({"Month": pd.date_range("2020-01-01", periods=periods, freq="MS"), "Sales": amounts})


def scaled(frame, *factors):
    return frame.assign(Sales=frame["Sales"] * [*[1] * (len(frame) - len(factors)), *factors])


def odd(frame, **options):
    """How many rows are set aside for each reason."""
    periods = plan_of(frame, **options).set_aside.periods
    return {decision.evidence: len(decision.value.row_numbers) for decision in periods}


@pytest.mark.parametrize("periods", [20, 36, 41])
def test_an_unfinished_last_month_is_set_aside_even_at_the_seasons_peak(periods):
    assert odd(scaled(seasonal(periods), 0.5)) == {Oddity.UNFINISHED: 1}


@pytest.mark.parametrize("periods", [13, 14, 25, 37])
def test_the_fall_after_the_seasons_peak_is_real(periods):
    assert not odd(seasonal(periods))


def test_several_periods_at_a_new_level_and_the_return_from_a_spike_are_real():
    assert not odd(scaled(seasonal(41), 0.5, 0.5))
    assert not odd(scaled(seasonal(41), 2, 1))
    assert not odd(scaled(seasonal(41), 2, *[1] * 12))


def test_only_a_recent_year_can_be_unfinished():

    years = pd.DataFrame({"Year": range(2012, 2027), "Sales": 100 + noise(15)})
    assert odd(scaled(years, 0.3)) == {Oddity.UNFINISHED: 1}
    assert not odd(scaled(years, 0.3).assign(Year=years["Year"] - 1))


def test_a_flat_series_stays_flat_once_its_unfinished_month_is_set_aside():
    frame = scaled(seasonal(24).assign(Sales=500.0), 0.3)
    assert odd(frame) == {Oddity.UNFINISHED: 1}
    assert xlnn.train(frame).predict({"Month": ["2022-02-01"]}) == pytest.approx([500])


def test_a_fall_that_an_input_explains_is_real():
    frame = monthly(48)[0]
    days = np.where(np.arange(48) % 47 == 0, 10, 22 + np.arange(48) % 3)
    frame.insert(1, "Days open", days)
    assert not odd(frame.assign(Sales=frame["Sales"] * days))


def test_a_panels_last_period_goes_whole_but_one_series_fall_stays():
    stores = [seasonal(30).assign(Store=name)[["Month", "Store", "Sales"]] for name in "ABCDE"]
    assert odd(pd.concat(scaled(store, 0.4) for store in stores)) == {Oddity.UNFINISHED: 5}
    assert not odd(pd.concat([scaled(stores[0], 0, 0, 0), *stores[1:]]))


def test_zeros_to_come_are_rows_to_predict_with_the_unfinished_month_before_them():
    frame = scaled(seasonal(48), 0.3, 0, 0, 0, 0)
    assert odd(frame) == {Oddity.TO_COME: 4, Oddity.UNFINISHED: 1}
    assert len(plan_of(frame).unanswered) == 5
    assert not odd(frame, outliers="keep")


def test_zeros_that_came_before_or_that_a_series_fades_to_are_real():
    closed_in_winter = seasonal(48).assign(
        Sales=lambda frame: frame["Sales"] * (frame["Month"].dt.month < 10)
    )
    assert not odd(closed_in_winter)
    assert not odd(seasonal(20).assign(Sales=np.floor(1000 * 0.65 ** np.arange(20))))


@pytest.mark.parametrize(("row", "year"), [(19, 2031), (19, 2020), (12, 2020), (35, 2032), (0, 2002)])
def test_a_mistyped_year_is_named(row, year):
    frame = seasonal(36)
    frame.loc[row, "Month"] = frame["Month"][row].replace(year=year)
    plan = plan_of(frame)
    assert odd(frame) == {Oddity.MISTYPED_YEAR: 1}
    assert any(f"looks mistyped: Row {row + 1}, column 1" in note for note in plan.notes)


def test_rows_in_another_order_have_no_mistyped_year():
    frame = seasonal(48)
    assert not odd(frame.sample(frac=1, random_state=0))
    assert not odd(frame.iloc[np.argsort(frame["Month"].dt.month, kind="stable")])
    assert not odd(frame[::-1])
