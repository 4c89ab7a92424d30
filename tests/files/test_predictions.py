import datetime as dt
import io

import openpyxl
import pytest

import xlnn
from tests.support.engines import stored_rows
from tests.support.networks import INPUTS, random_network
from xlnn.files import OutputFile, PredictedTable
from xlnn.plan import read_inputs
from xlnn.tables import read_table
from xlnn.values import ErrorValue


def csv_rows(predicted):
    stream = io.BytesIO()
    predicted.write_csv(stream)
    return [line.split(",") for line in stream.getvalue().decode().splitlines()]


@pytest.fixture
def table(tmp_path):
    (tmp_path / "rows.csv").write_text("Id,note, SIZE \n007,mine,1.50\n008,,oops\n009,,99\n")
    return read_table(tmp_path / "rows.csv")


def test_every_row_keeps_its_own_cells_and_gains_a_prediction_and_a_note(table):
    predictor = random_network(inputs=INPUTS[:1]).predictor
    header, first, refused, outside = csv_rows(PredictedTable(predictor, table, intervals=True))
    assert header == [
        "Id",
        "note",
        "SIZE",
        "predicted Price",
        "predicted Price low",
        "predicted Price high",
        "note (2)",
    ]
    expected = predictor.predict(read_inputs(table, predictor.coding))
    assert first[:3] == ["007", "mine", "1.50"]
    assert list(map(float, first[3:6])) == pytest.approx(
        [*expected.values[0], *expected.intervals[0]], rel=1e-14
    )
    assert refused == ["008", "", "oops", "", "", "", "Size is not a usable number"]
    assert outside[3]
    assert outside[-1] == "Size is outside the training range"


@pytest.mark.parametrize(
    ("targets", "added"),
    [
        ("two classes", ["predicted Churn", "P(Churn=no)", "P(Churn=yes)"]),
        ("many classes", ["predicted Grade", "P(Grade=A)", "P(Grade=01)", "P(Grade=3)"]),
    ],
)
def test_classes_have_a_probability_for_each_label(table, targets, added):
    header, first, *_ = csv_rows(PredictedTable(random_network(targets, inputs=INPUTS[:1]).predictor, table))
    assert header[3:-1] == added
    shares = dict(zip(added[1:], map(float, first[4:-1]), strict=True))
    assert sum(shares.values()) == pytest.approx(1)
    assert max(shares, key=shares.get).endswith(f"={first[3]})")


def test_a_csv_file_has_a_byte_order_mark_and_a_workbook_has_real_numbers_and_dates(tmp_path):
    predictor = random_network("two amounts", inputs=INPUTS[3:4]).predictor
    predicted = PredictedTable(predictor, read_table({"Start": [dt.date(2024, 1, 31)], "Größe": [1.5]}))
    predicted.save(OutputFile(tmp_path / "p.csv"))
    predicted.save(OutputFile(tmp_path / "p.xlsx"))
    assert (tmp_path / "p.csv").read_bytes().startswith("\ufeffStart,Größe,".encode())
    start, size, price, end, note = stored_rows(tmp_path / "p.xlsx")[1]
    assert (start, size, note) == (dt.datetime(2024, 1, 31), 1.5, None)
    assert csv_rows(predicted)[1] == ["2024-01-31", "1.5", f"{price:.15g}", str(end), ""]
    assert 2022 <= end.year <= 2026


@pytest.mark.parametrize(
    ("targets", "intervals", "formats"),
    [("two classes", False, ["General", "0.0%", "0.0%"]), ("one amount", True, ["#,##0.00"] * 3)],
)
def test_a_workbook_is_ready_to_read_and_to_sort(table, tmp_path, targets, intervals, formats):
    predicted = PredictedTable(random_network(targets, inputs=INPUTS[:1]).predictor, table, intervals)
    predicted.save(OutputFile(tmp_path / "p.xlsx"))
    page = openpyxl.load_workbook(tmp_path / "p.xlsx").active
    assert [cell.number_format for cell in page[2][3:6]] == formats
    assert page.auto_filter.ref == "A1:G4"
    assert page["A1"].font.name == page["A2"].font.name
    assert page.column_dimensions["G"].width > len(page["G4"].value)
    assert (predicted.refused, predicted.warned) == (1, 1)


def test_a_prediction_that_a_bound_clips_is_not_doubtful():
    model = xlnn.train({"x": range(20), "y": [max(0, x - 10) for x in range(20)]}, hidden=0, holdout=0)
    predicted = PredictedTable(model.predictor(), read_table({"x": [0, 15, 99]}))
    notes = [row[-1] for row in csv_rows(predicted)[1:]]
    assert notes == ["y is clipped to its lower bound", "", "x is outside the training range"]
    assert predicted.warned == 1


def test_a_workbook_changes_no_code_and_shows_numbers_as_they_were_written(tmp_path):
    (tmp_path / "rows.csv").write_text(
        "Account,Code,Phone,Barcode,Version,Dose,Size\n"
        "1234567890123456789,1E5,+4420123,4006381333931,1.10,1e-05,1E1\n"
        "42,205,+4420124,4006381333932,1.2,0.30000000000000004,2\n"
    )
    predictor = random_network(inputs=INPUTS[:1]).predictor
    PredictedTable(predictor, read_table(tmp_path / "rows.csv")).save(OutputFile(tmp_path / "p.xlsx"))
    page = openpyxl.load_workbook(tmp_path / "p.xlsx").active
    assert [[cell.value for cell in row[:7]] for row in page[2:3]] == [
        ["1234567890123456789", "1E5", "+4420123", 4006381333931, 1.1, 1e-5, 10],
        ["42", "205", "+4420124", 4006381333932, 1.2, pytest.approx(0.3), 2],
    ]
    assert [cell.number_format for cell in page[2][3:6]] == ["0", "0.00", "General"]


def test_a_workbook_keeps_every_kind_of_cell(tmp_path):
    kept = [
        (True, "b", "General"),
        (" <r>a & b</r>\n", "s", "General"),
        ("=1+1", "s", "General"),
        (dt.datetime(2024, 1, 31), "d", "yyyy-mm-dd"),
        (dt.datetime(2024, 1, 31, 6, 30, 15), "d", "yyyy-mm-dd h:mm:ss"),
        (dt.time(18, 5), "d", "h:mm:ss"),
        (dt.timedelta(hours=30), "d", "[hh]:mm:ss"),
    ]
    cells = [cell for cell, _, _ in kept] + [ErrorValue("#DIV/0!"), None]
    table = read_table({"Own": cells, "Size": [1.5] * len(cells)}, every_row=True)
    PredictedTable(random_network(inputs=INPUTS[:1]).predictor, table).save(OutputFile(tmp_path / "p.xlsx"))
    page = openpyxl.load_workbook(tmp_path / "p.xlsx", read_only=True).active
    found = [(cell.value, cell.data_type, cell.number_format) for cell, *_ in page.iter_rows(min_row=2)]
    assert found[:-1] == [*kept, ("#DIV/0!", "e", "General")]
    assert found[-1][0] is None
    assert page.calculate_dimension() == "A1:D10"
