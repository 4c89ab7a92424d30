"""The page that the window leads with, and what a saved file offers next."""

import openpyxl
import pytest

from tests.support.experiments import central_composite, runs
from xlnn.tables import read_table
from xlnn.window import FileDestination, app

pytestmark = pytest.mark.needs("Xvfb")


def test_no_option_is_in_sight_until_more_are_asked_for(open_on, table):
    user = open_on(table)
    tabs = user.layout.job.master

    def titles():
        return [tabs.tab(page, "text") for page in tabs.tabs() if tabs.tab(page, "state") == "normal"]

    assert titles() == ["Job"]
    assert user.layout.job.target.box.get() == "Price" and user.columns.winfo_viewable()
    user.click("More options")
    assert titles() == ["Job", "Data", "Test", "Reading", "Output", "Tuning"]


def test_the_target_and_the_class_to_detect_are_chosen_from_lists(open_on, table):
    user = open_on(table, hidden=2, epochs=2, holdout=0)
    user.choose("target", "Sold")
    user.wait_until(lambda: user.layout.job.answer.box.get() == 'the chance of "gone"')
    user.choose("answer", 'the chance of "here"')
    user.train()
    assert (user.session.model.targets, user.session.model.classes) == (["Sold"], ["gone", "here"])


def test_a_few_whole_numbers_can_be_classes_and_then_amounts_again(open_on, table):
    user = open_on(table, target="Floor")
    for words, task in (("one of 3 classes", "classification"), ("an amount", "regression")):
        user.choose("answer", words)
        assert user.settings.options().task == task
        user.wait_until(lambda words=words: user.layout.job.answer.box.get() == words)


def test_a_link_changes_a_decision_and_undo_restores_it(open_on, table):
    user = open_on(table)
    user.follow("The option Bounds = none")
    assert user.settings.options().bounds == "none"
    user.follow("Undo")
    assert user.settings.options().bounds is None
    user.follow("The role Input")
    assert user.settings.options().keep == ("ID",)


def test_no_link_changes_anything_during_training(open_on, table):
    user = open_on(table, hidden=2, epochs=10**9, holdout=0)
    user.click("Train")
    user.follow("The role Input")
    assert user.listed["ID"][0] == "Ignore"


def test_finish_also_predicts_the_rows_with_a_blank_target(open_on, sales, tmp_path):
    sales["Price"][-3:] = [None] * 3
    user = open_on(read_table(sales), FileDestination(tmp_path / "flats.csv"), hidden=2, epochs=2, holdout=0)
    user.train()
    user.click("Finish")
    assert "3 rows with no Price are in flats-predictions.xlsx" in user.message
    header, *rows = openpyxl.load_workbook(tmp_path / "flats-predictions.xlsx").active.values
    predicted = [row[header.index("predicted Price")] for row in rows]
    assert predicted == pytest.approx(user.session.model.predict(sales)[-3:])


def test_a_saved_file_offers_its_best_settings(open_on, tmp_path, monkeypatch):
    class Accepted(app.BestForm):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.find.invoke()

    monkeypatch.setattr(app, "BestForm", Accepted)
    user = open_on(read_table(runs(central_composite(2))), FileDestination(tmp_path / "runs.csv"), holdout=0)
    user.train()
    user.click("Finish")
    user.click("Best settings…")
    assert user.message == f"Saved the best settings as {tmp_path / 'runs-best.xlsx'}."
    rows = list(openpyxl.load_workbook(tmp_path / "runs-best.xlsx", data_only=True)["Best settings"].values)
    labels = [row[0] for row in rows]
    expected = user.session.model.best(max="Output")
    assert rows[labels.index("Setting") + 1][1:3] == pytest.approx([expected["Temp"][0], expected["Time"][0]])
    assert "Run" in labels
