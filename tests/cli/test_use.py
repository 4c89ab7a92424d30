import csv
import io
import json
import sys
from pathlib import Path

import duckdb
import numpy as np
import openpyxl
import pytest

from tests.support.engines import stored_rows
from tests.support.flats import flats, write_csv
from xlnn import load, train
from xlnn.job import short_number


def column(text, name):
    return [row[name] for row in csv.DictReader(io.StringIO(text))]


def test_predict_matches_headers_in_any_order_and_case(xlnn, data, network):
    header, *rows = flats()
    write_csv(
        data.with_name("other.csv"),
        [[f" {name.upper()}" for name in header[::-1]], *(row[::-1] for row in rows)],
    )
    plain, shuffled = xlnn("predict", network, data), xlnn("predict", network, "other.csv")
    assert plain.out.startswith("Area,District,Listed,Balcony,Band,Rent,predicted Rent,note\n")
    assert column(plain.out, "predicted Rent") == column(shuffled.out, "predicted Rent")
    assert list(map(float, column(plain.out, "predicted Rent"))) == pytest.approx(
        load(network).predict(data), rel=1e-14
    )


def test_predict_keeps_a_refused_row_and_says_how_many_there_are(xlnn, data, network):
    rows = flats(3)
    rows[2][1] = "Harbour"
    ran = xlnn("predict", network, write_csv(data, rows))
    assert ran.code == 0
    assert [bool(cell) for cell in column(ran.out, "predicted Rent")] == [True, False, True]
    assert column(ran.out, "note")[1] == "District is an unknown category"
    assert "1 of 3 rows" in ran.err


def test_predict_writes_a_workbook_and_never_replaces_its_inputs(xlnn, data, network):
    assert xlnn("predict", network, data, "-o", "out.xlsx").code == 0
    assert [row[6] for row in stored_rows("out.xlsx")[1:]] == pytest.approx(load(network).predict(data))
    for source in (data, network):
        before = source.read_bytes()
        assert xlnn("predict", network, data, "-o", source, "--force").code == 2
        assert source.read_bytes() == before


def test_intervals_are_written_only_where_they_were_calibrated(xlnn, data, network):
    assert "no prediction intervals" in xlnn("predict", network, data, "--interval").err
    xlnn("train", data, "--hidden", 4, "--epochs", 20, "-o", "tested.xlsx")
    out = xlnn("predict", "tested.xlsx", data, "--interval").out
    low, high = (np.array(column(out, f"predicted Rent {end}"), float) for end in ("low", "high"))
    assert np.column_stack([low, high]) == pytest.approx(load("tested.xlsx").predict_interval(data))


def test_evaluate_prints_a_table_or_json(xlnn, data, network):
    rents = np.array([row[-1] for row in flats()[1:]])
    rmse = np.sqrt(np.mean((load(network).predict(data) - rents) ** 2))
    assert json.loads(xlnn("evaluate", network, data, "--json").out)["rmse"] == pytest.approx(rmse)
    assert ["RMSE", short_number(rmse)] in [
        line.split() for line in xlnn("evaluate", network, data).out.splitlines()
    ]


def test_evaluate_says_when_the_network_has_seen_the_rows(xlnn, data, network):
    header, *rows = flats()
    new = [[*row[:-1], row[-1] + 1] for row in rows[:30]]
    assert "trained on 120 of these 120 rows" in xlnn("evaluate", network, data).err
    assert "120 of these 150 rows" in xlnn("evaluate", network, write_csv(data, [header, *rows, *new])).err
    assert "trained on" not in xlnn("evaluate", network, write_csv(data, [header, *new])).err


def test_predict_counts_the_rows_outside_the_training_range(xlnn, data, network):
    rows = flats()[:4]
    rows[1][0] = 1e6
    assert "A doubtful prediction for 1 of 3 rows" in xlnn("predict", network, write_csv(data, rows)).err


def test_export_goes_either_way_and_changes_nothing(xlnn, data, network):
    assert xlnn("export", network, "-o", "net.txt").code == 0
    assert xlnn("export", "net.txt", "-o", "again.xlsx").code == 0
    assert xlnn("predict", "again.xlsx", data).out == xlnn("predict", network, data).out
    assert stored_rows("again.xlsx", "Network") == stored_rows(network, "Network")
    assert xlnn("export", network, "-o", network, "--force").code == 2


def test_predict_can_take_unknown_labels_as_typical(xlnn, data, network):
    rows = flats(3)
    rows[2][1] = "Harbour"
    ran = xlnn("predict", network, write_csv(data, rows), "--unknown", "typical")
    assert all(column(ran.out, "predicted Rent"))
    assert list(map(float, column(ran.out, "predicted Rent"))) == pytest.approx(
        load(network).predict(data, unknown="typical")
    )
    assert "two classes" in xlnn("predict", network, data, "--threshold", "0.3").err


def test_predict_can_take_another_threshold(xlnn, data):
    assert xlnn("train", data, "--target", "Balcony", "--epochs", 5, "--hidden", 2, "-o", "b.xlsx").code == 0
    model = load("b.xlsx")
    chances = model.predict_proba(data)[:, 1]
    threshold = sorted(chances)[-10] - 1e-9
    predicted = column(xlnn("predict", "b.xlsx", data, "--threshold", threshold).out, "predicted Balcony")
    assert [label == predicted[chances.argmax()] for label in predicted] == list(chances >= threshold)
    assert sum(model.predict(data, threshold=threshold) == model.classes[1]) == 10


@pytest.mark.parametrize("force", [[], ["--force"]])
@pytest.mark.parametrize(
    "sheets", [["Budget"], ["Report"], ["Predictions"], ["Report", "Predict", "Network", "Mine"]]
)
def test_a_workbook_with_the_users_own_sheets_is_never_replaced(xlnn, data, network, sheets, force):
    book, mine = openpyxl.Workbook(write_only=True), data.with_name("mine.xlsx")
    for name in sheets:
        book.create_sheet(name).append(["a year's work"])
    book.save(mine)
    before = mine.read_bytes()
    for command in (["export", network], ["predict", network, data], ["train", data]):
        ran = xlnn(*command, "-o", mine, *force)
        assert ran.code and "did not write" in ran.err and "--force" not in ran.err
    assert mine.read_bytes() == before


def test_force_replaces_a_workbook_that_xlnn_wrote(xlnn, data, network):
    for command in 2 * (["export", network], ["predict", network, data]):
        assert xlnn(*command, "-o", "out.xlsx", "--force").code == 0


def test_predict_answers_a_total_and_keeps_a_repeated_name(xlnn, data):
    rows = [
        ["Kind", "Size", "y"],
        *([["Max", "Total", "Other"][row % 3], row, row * 2.5] for row in range(12)),
    ]
    train(rows, hidden=0, holdout=0).save("net.txt")
    new = [
        ["Kind", "Note", "Size", "Note"],
        *(["Other", "a", size, "b"] for size in range(6)),
        [],
        ["Total", "", 15, ""],
    ]
    ran = xlnn("predict", "net.txt", write_csv(data, new))
    assert ran.out.startswith("Kind,Note,Size,Note,predicted y,")
    assert float(column(ran.out, "predicted y")[-1]) == pytest.approx(37.5, rel=0.05)
    assert len(load("net.txt").predict(data)) == 7


def test_evaluate_by_prints_a_line_for_each_group(xlnn, data, network):
    header, *rows = flats()
    write_csv(data, [[*header, "Agent"], *([*row, "AB"[index < 20]] for index, row in enumerate(rows))])
    lines = [line.split()[:2] for line in xlnn("evaluate", network, data, "--by", "Agent").out.splitlines()]
    assert lines == [["Agent", "Rows"], ["A", "100"], ["B", "20"], ["All", "rows"]]


def test_export_writes_sql_that_scores_the_same_file(xlnn, data, network):
    assert xlnn("export", network, "-o", "net.sql", "--table", "flats").code == 0
    connection = duckdb.connect()
    connection.read_csv(str(data)).create("flats")
    scored = connection.sql(Path("net.sql").read_text("utf-8")).df()
    assert list(scored) == xlnn("predict", network, data).out.splitlines()[0].split(",")
    assert scored["predicted Rent"].to_numpy() == pytest.approx(load(network).predict(data), rel=1e-9)
    assert "--table is for a .sql file" in xlnn("export", network, "-o", "x.txt", "--table", "flats").err


def test_on_a_terminal_evaluate_also_gives_the_scores_from_training(xlnn, data, monkeypatch):
    trained = xlnn("train", data, "--hidden", 0, "--holdout", 0.3, "--time", "none", "-o", "n.txt")
    assert trained.code == 0
    assert "For comparison" not in xlnn("evaluate", "n.txt", data).out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "training gave:\nRent: RMSE" in xlnn("evaluate", "n.txt", data).out
