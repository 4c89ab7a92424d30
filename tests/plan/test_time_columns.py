import numpy as np
import pandas as pd
import pytest

from tests.support.series import SEASON, monthly, noise
from xlnn.errors import OptionError
from xlnn.options import ReadOptions, TrainOptions
from xlnn.plan import make_plan
from xlnn.tables import read_table

DATES = pd.date_range("2020-01-01", periods=48, freq="MS")
WEEKS = pd.date_range("2021-01-04", periods=120, freq="7D")
FISCAL = pd.date_range("2020-07-01", periods=48, freq="MS")
DAYS = pd.date_range("2023-11-06", periods=90)
SCATTERED = pd.to_datetime(np.random.default_rng(0).integers(-5_000, 12_000, 200), unit="D")


def planned(columns, **options):
    frame = pd.DataFrame(columns)
    steps = np.arange(len(frame))
    frame = frame.assign(Sales=frame.get("Sales", 100 + SEASON[steps % 12] + noise(len(frame))))
    return make_plan(read_table(frame, ReadOptions()), TrainOptions(**options))


def time_of(plan):
    timeline = plan.timeline
    return timeline and [plan.dataset.inputs[index].name for index in timeline.indices]


def serials(*dates):
    return [(pd.Timestamp(date) - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1) for date in dates]


def after(start, gaps):
    return (pd.Timestamp(start) + pd.to_timedelta(np.cumsum([0, *gaps]), unit="D")).round("s")


@pytest.mark.parametrize(
    ("columns", "horizon"),
    [
        ({"Date": DATES}, "12 months"),
        ({"Month": DATES.strftime("%Y-%m")}, "12 months"),
        ({"Month": DATES.strftime("%b-%y")}, "12 months"),
        ({"Quarter": [f"Q{step % 4 + 1} {2010 + step // 4}" for step in range(40)]}, "8 quarters"),
        ({"Week": WEEKS.strftime("%G W%V")}, "52 weeks"),
        ({"Year": DATES.year, "Month": DATES.month}, "12 months"),
        ({"Year": DATES.year, "Month": DATES.strftime("%B")}, "12 months"),
        ({"FY": FISCAL.year + (FISCAL.month > 6), "Month": FISCAL.strftime("%b")}, "12 months"),
        ({"Year": np.repeat(range(2010, 2020), 4), "Quarter": ["Q1", "Q2", "Q3", "Q4"] * 10}, "8 quarters"),
        ({"Period": 100 * DATES.year + DATES.month}, "12 months"),
        ({"Week": WEEKS.strftime("%G%V").astype(int)}, "52 weeks"),
        ({"Week": range(1, 121)}, "52 periods"),
        ({"Week": [f"Week {number}" for number in range(1, 41)]}, "8 periods"),
        ({"Period": range(1, 49)}, "12 periods"),
        ({"Year": range(1990, 2020)}, "5 periods"),
        ({"Manufacturing date": DATES}, "12 months"),
        ({"Year built": DATES.year, "Month": DATES.month}, "12 months"),
        ({"Yorkshire date": DATES}, "12 months"),
        ({"Year": DAYS.year, "Month": DAYS.month, "Day": DAYS.day}, "18 days"),
        ({"Year": DAYS.year, "Day": DAYS.day_of_year}, "18 days"),
        ({"Date": (DATES - pd.Timestamp("1899-12-30")).days}, "12 months"),
        ({"When": pd.date_range("2024-01-01", periods=4000, freq="h")}, "28 days"),
    ],
)
@pytest.mark.parametrize("is_renamed", [False, True])
def test_time_is_found_as_people_keep_it(columns, horizon, is_renamed):
    if is_renamed and "Week" not in columns:  # only its name tells the length of a running period's year
        columns = {f"x{number}": cells for number, cells in enumerate(columns.values())}
    plan = planned(columns)
    timeline = plan.timeline
    assert time_of(plan) == list(columns)
    assert plan.future and timeline.is_regular
    assert np.diff(plan.timeline.times) == pytest.approx(timeline.step, rel=0.1)
    assert timeline.in_words(timeline.horizon) == horizon


@pytest.mark.parametrize(
    "columns",
    [
        {"Date of birth": SCATTERED},
        {"DOB": SCATTERED},
        {"Geburtsdatum": SCATTERED},
        {"YearBuilt": SCATTERED.year},
        {"Year built": SCATTERED.year, "Month sold": SCATTERED.month},
        {"Channel": np.arange(200) % 20 + 2001},
        {"Channel": range(2001, 2021), "Sales": noise(20)},
        {"x1": range(1, 49), "Sales": np.arange(48) + noise(48)},
        {"Run": range(1, 49), "Dose": [1, 2, 5, 9] * 12, "Sales": [1, 2, 5, 9] * 12 + noise(48, 0.1)},
        {"Plot": range(1, 61), "Sales": np.repeat([1, 2, 3, 4, 5, 6], 10)},
        {"x1": np.repeat(range(1, 41), 4), "x2": [0, 2, 4, 6] * 40, "Sales": np.repeat(range(5), 32)},
        {"Phone": 1_700_000_000 + np.arange(48) ** 3},
        {"Launch": pd.date_range("2024-01-01", periods=366).strftime("%d-%b"), "Size": noise(366)},
        {"Year": np.random.default_rng(0).integers(2000, 2020, 200)},
        {"Month": list(range(1, 13)) * 4},
        {"Price": np.arange(48) * 7 % 48 + 200_101},
        {"Date": np.repeat(DATES[:4], 12)},
    ],
)
def test_what_only_describes_a_row_is_not_the_tables_time(columns):
    plan = planned(columns)
    assert plan.timeline is None and plan.holdout.value.column is None


def test_options_choose_the_time_or_none():
    columns = {"Born": DATES[::-1], "Seen": DATES, "Index": range(1, 49)}
    assert time_of(planned(columns)) == ["Seen"]
    assert time_of(planned(columns, time="index")) == ["Index"]
    assert time_of(planned(columns, holdout_by="Born")) == ["Born"]
    assert planned(columns, time="none").timeline is None
    with pytest.raises(OptionError, match="8 or more different dates"):
        planned({"Town": ["a", "b"] * 24}, time="Town")
    with pytest.raises(OptionError, match="no column was found"):
        planned({"Town": ["a", "b"] * 24}, horizon=3)


def test_columns_that_spell_out_the_date_are_left_out_but_not_others():
    days = pd.date_range("2022-01-01", periods=800)
    columns = {"Date": days, "Year": days.year, "Month": days.strftime("%b"), "Weekday": days.day_name()}
    plan = planned(columns | {"Day type": np.where(noise(800) > 1, "sale", "usual")})
    assert [each.name for each in plan.dataset.inputs] == ["Date", "Day type"]
    renamed = {f"x{number}": cells for number, cells in enumerate(columns.values())}
    kept = {"Price": np.array([9.5, 12, 14])[days.year - 2022], "New law": days >= "2023-01-01"}
    plan = planned(renamed | kept | {"x4": days.day_of_week > 4, "x5": days.quarter, "x6": range(800)})
    assert [series.name for series in plan.dataset.inputs] == ["x0", "Price", "New law"]


def test_labels_that_leave_one_row_a_period_tell_the_series_apart():
    columns = {
        "Date": np.repeat(DATES, 6),
        "Store": ["a", "b", "c"] * 96,
        "Item": np.repeat(["x", "y"] * 48, 3),
    }
    plan = planned(columns | {"Weather": np.where(noise(288) > 0, "dry", "wet")})
    assert plan.timeline.keys == (1, 2)


@pytest.mark.parametrize("codes", [[1, 2, 3], [101, 205, 310]])
def test_numbered_items_are_series_but_a_price_is_not(codes):
    prices = np.random.default_rng(0).integers(5, 9, 144)
    plan = planned({"x1": np.repeat(DATES, 3), "x2": prices, "x3": codes * 48})
    assert plan.timeline.keys == (2,)
    assert [series.labels for series in plan.dataset.inputs] == [(), (), tuple(codes)]


def test_numbered_stores_beside_a_year_are_not_its_months():
    columns = {"x1": np.tile(range(2000, 2020), 12), "x2": np.repeat(range(1, 13), 20)}
    plan = planned(columns | {"Sales": 3 * columns["x1"] + 50 * columns["x2"] + noise(240)})
    assert (time_of(plan), plan.timeline.keys) == (["x1"], (1,))


def test_patients_seen_on_several_dates_are_still_held_out_whole():
    visits = {"Patient ID": np.arange(48) % 12 + 100, "Date": DATES}
    orders = {"Order ID": np.repeat(np.arange(48) + 100, 2), "Date": np.repeat(DATES, 2)}
    assert (planned(visits).holdout.value.column.name, planned(orders).holdout.value.column.name) == (
        "Patient ID",
        "Date",
    )


@pytest.mark.parametrize(
    ("past", "coming"),
    [
        (pd.date_range(end="2024-01-31", periods=12, freq="ME"), ["2024-02-29", "2024-03-31"]),
        (pd.date_range(end="2023-10-01", periods=12, freq="QS"), ["2024-01-01", "2024-04-01"]),
        (pd.date_range(end="2024-01-31", periods=24, freq="SME"), ["2024-02-15", "2024-02-29"]),
        (pd.date_range(end="2024-05-31", periods=20, freq="BME"), ["2024-06-28", "2024-07-31"]),
        (pd.date_range(end="2024-05-01", periods=20, freq="BMS"), ["2024-06-03", "2024-07-01"]),
        (pd.date_range(end="2023-12-29", periods=20, freq="BQE"), ["2024-03-29", "2024-06-28"]),
        (pd.date_range(end="2024-02-16", periods=20, freq="WOM-3FRI"), ["2024-03-15", "2024-04-19"]),
        (pd.date_range(end="2024-02-23", periods=20, freq="LWOM-FRI"), ["2024-03-29", "2024-04-26"]),
        (
            after("2021-01-02", 7 * np.array([4, 4, 5] * 3 + [4, 4, 6] + [4, 4, 5, 4])),
            ["2022-06-04", "2022-07-09"],
        ),
        (after("2021-01-02", [28] * 15), ["2022-03-26", "2022-04-23"]),
        (after("2024-01-02", [2, 5] * 8), ["2024-02-29", "2024-03-05"]),
        (after("2024-01-01 06:00", [1 / 3, 2 / 3] * 8), ["2024-01-09 14:00", "2024-01-10 06:00"]),
        (DATES[DATES.month.isin(range(5, 10))], ["2024-05-01", "2024-06-01"]),
        (pd.date_range("1980-01-01", periods=9, freq="5YS"), ["2025-01-01", "2030-01-01"]),
        (pd.bdate_range(end="2024-03-07", periods=60).delete([7, 23, 56]), ["2024-03-08", "2024-03-11"]),
        (pd.bdate_range(end="2024-03-07", periods=30), ["2024-03-08", "2024-03-11"]),
        (
            pd.date_range(end="2024-03-08 15:00", periods=160, freq="bh"),
            ["2024-03-08 16:00", "2024-03-11 09:00"],
        ),
    ],
)
def test_coming_periods_keep_to_the_past_ones_days_and_hours(past, coming):
    plan = planned({"Date": past})
    assert plan.timeline.coming(plan.timeline.times, 2) == pytest.approx(serials(*coming), abs=1e-6)


def test_a_peak_that_comes_every_year_is_no_typing_mistake():
    frame = monthly(48)[0]
    frame.loc[11::12, "Sales"] *= 10
    assert (
        len(planned(frame).dataset)
        == len(planned({"Period": range(1, 49), "Sales": frame["Sales"]}).dataset)
        == 48
    )


@pytest.mark.parametrize("order", [1, -1])
def test_a_month_goes_with_the_nearest_of_several_years(order):
    random = np.random.default_rng(0)
    columns = {
        "Year altered": random.integers(1950, 2010, 300),
        "Area": random.uniform(50, 200, 300),
        "Month sold": random.integers(1, 13, 300),
        "Year sold": random.integers(2006, 2011, 300),
    }
    assert time_of(planned(dict([*columns.items()][::order]))) == ["Year sold", "Month sold"]
