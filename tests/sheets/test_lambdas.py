from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.agreement import assert_functions_agree, opened, python_predictions, roughly
from tests.support.networks import INPUTS, ROWS, TARGETS, random_network
from xlnn.columns.coding import InputColumn
from xlnn.columns.dataset import Kind
from xlnn.sheets.block_layout import Line
from xlnn.sheets.network_sheet import network_sheet
from xlnn.values import ErrorValue

HEADER = [column.name for column in INPUTS]


def spilled(engine, formula, rows=1, columns=1):
    engine.enter("Out", 1, 1, formula)
    engine.calculate()
    return engine.get("Out", 1, 1, rows, columns)


@pytest.mark.parametrize("hidden", [(), (1,), (4, 3), (5, 2, 3)])
@pytest.mark.parametrize("targets", TARGETS)
def test_spills_agree_with_python_and_refuse_the_same_rows(tmp_path, targets, hidden):
    trained = random_network(targets, hidden)
    expected = assert_functions_agree(opened(trained, tmp_path), trained.predictor, ROWS)
    assert sum(values[0] is None for values in expected.values) == 20


@pytest.mark.parametrize("targets", ["one amount", "many classes"])
def test_unknown_typical_accepts_blanks_and_new_categories_but_guesses_no_error(tmp_path, targets):
    trained = random_network(targets, unknown="typical")
    expected = assert_functions_agree(opened(trained, tmp_path), trained.predictor, ROWS)
    assert sum(values[0] is None for values in expected.values) == 11


@pytest.mark.parametrize("targets", TARGETS)
def test_one_row_at_a_time(tmp_path, targets):
    trained = random_network(targets)
    for row in (ROWS[0], ROWS[-2], ROWS[-1]):
        assert_functions_agree(opened(trained, tmp_path), trained.predictor, [row])


@pytest.mark.parametrize("column", INPUTS[:3], ids=lambda column: column.name)
@pytest.mark.parametrize("rows", [[[1.5]], [[None]], [["North"]], [[ErrorValue("#N/A")]], [[7.0], [None]]])
def test_a_network_with_one_input(tmp_path, column, rows):
    trained = random_network(hidden=(1,), inputs=[column])
    assert_functions_agree(opened(trained, tmp_path), trained.predictor, rows)


@pytest.mark.parametrize("targets", ["two amounts", "many classes"])
def test_headers_match_columns_by_name_in_any_order_and_case(tmp_path, targets):
    trained = random_network(targets)
    engine = opened(trained, tmp_path)
    header = [ErrorValue("#N/A"), *(f" {name.upper()} " for name in reversed(HEADER)), "Other"]
    engine.put("Data", 1, 1, [header, *([1.0, *reversed(row), ErrorValue("#N/A")] for row in ROWS)])
    assert_functions_agree(engine, trained.predictor, ROWS, f"net,Data!A2:H{len(ROWS) + 1},Data!A1:H1")


@pytest.mark.parametrize("function", ["NNPREDICT", "NNINTERVAL", "NNCHECK"])
@pytest.mark.parametrize("ranges", ["A2:E2", "A2:G2", "A2:E2,A1:E1", "A2:G2,A1:G1", "A2:F2,A1:G1"])
def test_a_wrong_width_or_a_missing_or_repeated_header_is_a_value_error(tmp_path, function, ranges):
    engine = opened(random_network(), tmp_path)
    engine.put("Data", 1, 1, [[*HEADER, "size"], [*ROWS[0], 1.0]])
    assert spilled(engine, f"={function}(net,{ranges.replace('A', 'Data!A')})") == [["#VALUE!"]]


def test_functions_that_do_not_apply(tmp_path):
    trained = random_network()
    engine = opened(replace(trained, predictor=replace(trained.predictor, intervals=None)), tmp_path)
    engine.put("Data", 1, 1, [ROWS[0]])
    assert spilled(engine, "=NNINTERVAL(net,Data!A1:F1)") == [["#N/A"]]
    assert spilled(engine, "=NNPROBA(net,Data!A1:F1)") == [["#VALUE!"]]


def test_a_block_with_a_deleted_row_is_a_reference_error(tmp_path):
    trained = random_network()
    engine = opened(trained, tmp_path)
    engine.put("Data", 1, 1, [ROWS[0]])
    engine.model.delete_rows(engine.sheet("Network"), network_sheet(trained)[1].row + 41, 1)
    assert spilled(engine, "=NNPREDICT(net,Data!A1:F1)") == [["#REF!"]]


def test_the_threshold_is_read_from_the_block(tmp_path):
    trained = random_network("two classes")
    [[probability]] = python_predictions(trained.predictor, ROWS[:1]).outputs
    engine = opened(trained, tmp_path)
    engine.put("Data", 1, 1, ROWS[:1])
    for threshold, label in ((probability - 1e-6, "yes"), (probability + 1e-6, "no")):
        engine.put("Network", network_sheet(trained)[1].row + Line.THRESHOLD.row + 1, 2, [[threshold]])
        assert spilled(engine, "=NNPREDICT(net,Data!A1:F1)") == [[label]]


def test_check_names_the_inputs(tmp_path):
    engine = opened(random_network(), tmp_path)
    engine.put("Data", 1, 1, [ROWS[0], *ROWS[-2:]])
    assert spilled(engine, "=NNCHECK(net,Data!A1:F3)", 3) == [
        [""],
        ["Region is an unknown category; Member is not a usable TRUE/FALSE"],
        ["Size is outside the training range; Start is outside the training range"],
    ]


def test_a_long_note_is_cut_as_in_python(tmp_path):
    inputs = [InputColumn(f"pixel {number}", Kind.NUMBER, 0.5, 0.0, 1.0, False) for number in range(40)]
    trained = random_network(inputs=inputs)
    expected = assert_functions_agree(opened(trained, tmp_path), trained.predictor, [[2.0] * 40])
    assert expected.notes[0].endswith("...")


@pytest.mark.parametrize("targets", TARGETS)
def test_the_predict_sheet_stores_what_its_formulas_give(tmp_path, targets):
    engine = opened(random_network(targets), tmp_path)
    stored = engine.get("Predict", 2, 7, 5, 7)
    engine.calculate()
    assert stored[0][0] is not None
    for calculated, kept in zip(engine.get("Predict", 2, 7, 5, 7), stored, strict=True):
        assert [cell or None for cell in calculated] == roughly(cell or None for cell in kept)


_LABELS = [label for column in INPUTS for label in column.labels]
_CELLS = st.one_of(
    st.none(),
    st.booleans(),
    st.floats(-1e45, 1e45),
    st.sampled_from([*_LABELS, ErrorValue("#REF!"), 0.0, 1.0]),
    st.text("aN* ?~07\t\u00a0", max_size=4),
)


@settings(max_examples=15)
@given(
    changes=st.lists(st.dictionaries(st.integers(0, 5), _CELLS, max_size=2), min_size=8, max_size=20),
    targets=st.sampled_from(list(TARGETS)),
    unknown=st.sampled_from(["error", "typical"]),
)
def test_python_and_the_functions_agree_on_any_row(tmp_path_factory, changes, targets, unknown):
    rows = [[change.get(place, value) for place, value in enumerate(ROWS[0])] for change in changes]
    trained = random_network(targets, unknown=unknown)
    assert_functions_agree(opened(trained, tmp_path_factory.mktemp("any")), trained.predictor, rows)
