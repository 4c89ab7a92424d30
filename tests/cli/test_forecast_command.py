import io

import openpyxl
import pandas as pd
import pytest

from tests.support.chain import chain
from xlnn import train

TABLE = chain(37).drop(columns="Region")


@pytest.fixture
def model(data):
    trained = train(TABLE[:216])
    trained.save("net.txt")
    return trained


def test_forecast_writes_what_predict_would_for_the_same_rows(xlnn, model):
    written = xlnn("forecast", "net.txt", "--horizon", 2).out
    rows = pd.read_csv(io.StringIO(written))
    assert list(rows["Month"][:2]) == ["2023-01-01", "2023-02-01"] and rows["Store"][4] == "'=Hull"
    rows[model.inputs].to_csv("rows.csv", index=False)
    assert xlnn("predict", "net.txt", "rows.csv", "--interval").out == written


def test_totals_go_to_a_workbook_and_a_wrong_column_is_refused(xlnn, model):
    assert xlnn("forecast", "net.txt", "--by", "none", "-o", "totals.xlsx").code == 0
    header, *rows = openpyxl.load_workbook("totals.xlsx")["Predictions"].values
    assert header[:2] == ("Month", "predicted Sales")
    assert [row[1] for row in rows] == pytest.approx(model.forecast(by="none")["predicted Sales"])
    refused = xlnn("forecast", "net.txt", "--by", "Colour")
    assert refused.code == 2 and "--by" in refused.err and "Store" in refused.err
    assert "--horizon" in xlnn("forecast", "net.txt", "--horizon", "0").err


def test_resuming_first_says_how_the_earlier_forecast_did(xlnn, model):
    TABLE.to_csv("more.csv", index=False)
    said = xlnn("train", "more.csv", "--resume", "net.txt", "--holdout", 0, "-o", "new.txt").out
    assert said.startswith("Over the 1 period since") and f"actual {TABLE['Sales'][217]:.0f}," in said


def test_a_target_of_dates_is_forecast_as_dates():
    months = pd.date_range("2020-01-01", periods=36, freq="MS")
    paid = months + pd.to_timedelta([20, 21, 22] * 12, "D")
    [first] = train({"Month": months, "Paid": paid}, "Paid", time="Month").forecast(1)["predicted Paid"]
    assert abs(first - pd.Timestamp("2023-01-22")) < pd.Timedelta(days=5)
