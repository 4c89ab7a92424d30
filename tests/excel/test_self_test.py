from dataclasses import replace

import pytest
from pyopenvba.apps.excel._calc import Calculator

from xlnn.excel import self_test, store


@pytest.fixture(autouse=True)
def spills_on_demand(monkeypatch):
    """Otherwise pyopenvba works out every LAMBDA again for each new sheet, which takes seconds."""
    monkeypatch.setattr(Calculator, "settle_spills", lambda _: None)


def outcomes(excel):
    excel.click("Self-test")
    return {title: (result, detail) for title, result, detail in excel.values("A5:C18", "Self-test")}


def failed(results):
    return [title.split(" agrees")[0] for title, (result, _) in results.items() if result == "FAILED"]


def test_everything_passes_in_a_new_workbook(excel, workbook):
    mine = workbook([["mine"]])
    assert set(outcomes(excel).values()) == {("passed", None)}
    assert excel.messages[0].startswith("14 checks passed, 0 failed")
    assert ([sheet.name for sheet in mine.sheets], len(mine.names)) == (["Data"], 0)


def test_a_damaged_formula_fails(excel, monkeypatch):
    damaged = [replace(each, formula=each.formula.replace("2*TANH", "2.001*TANH")) for each in store.LAMBDAS]
    monkeypatch.setattr(store, "LAMBDAS", damaged)
    results = outcomes(excel)
    assert failed(results) == ["NNPREDICT", "NNPROBA", "NNINTERVAL", "Predict fills an Excel Table"]
    assert "where Python has" in results["NNPROBA agrees with Python"][1]


def test_a_damaged_network_fails_also_in_an_excel_without_lambda(excel, monkeypatch):
    def store_and_damage(book, trained, replacing):
        stored = store.store(book, trained, replacing)
        book.names[stored.name].refers_to_range[38, 1].value += 0.01
        return stored

    excel.has_lambda = False
    monkeypatch.setattr(self_test, "store", store_and_damage)
    results = outcomes(excel)
    assert failed(results) == ["The calculator", "Predict fills an Excel Table", "NNPREDICT_PY", "NNEVALUATE"]
    assert results["NNPROBA agrees with Python"] == ("skipped", "This Excel has no LAMBDA.")


def test_one_failure_does_not_hide_the_other_results(excel):
    excel.refuses = lambda name, _: name == "Comment"
    results = outcomes(excel)
    assert [result for result, _ in results.values()] == ["passed"] * 3 + ["FAILED"] * 11
