"""The real window on a virtual screen, with the real trainer."""

import threading

import numpy as np
import pytest

import xlnn
from tests.support.window import Shelf
from xlnn.tables import read_table
from xlnn.window.form import CHANGEABLE

pytestmark = pytest.mark.needs("Xvfb")

QUICK = {"hidden": 4, "epochs": 20, "holdout": 0.25}
ENDLESS = {"hidden": 4, "epochs": 10**9, "holdout": 0.25}


def test_the_defaults_train_with_one_click_and_give_the_network_that_python_gives(open_on, sales):
    few = {name: sales[name][:12] for name in ("Size", "Price")}
    shelf = Shelf()
    user = open_on(read_table(few), shelf)
    assert user.open_buttons == ["Train", "Cancel"]
    user.click("Train")
    user.wait_for_end()
    assert user.open_buttons == ["Train again", "Finish", "Cancel"]
    assert not shelf.delivered
    user.click("Finish")
    assert (user.message, user.open_buttons) == ("The network is named net.", ["Close"])
    np.testing.assert_array_equal(shelf.delivered[0].predict(few), xlnn.train(few).predict(few))


def test_pause_change_continue_and_finish_by_keyboard(open_on, table):
    shelf = Shelf()
    user = open_on(table, shelf, recipe="classic", input=["Size", "Floor"], step=0.5, **ENDLESS)
    user.press("Return")
    user.wait_for_epochs(20)
    assert user.points("training") > 10 and user.points("validation") > 10
    assert (user.open_fields, user.open_buttons) == (set(), ["Pause", "Finish", "Cancel"])

    user.press("Return")
    assert user.open_fields == set(CHANGEABLE)
    assert "Paused" in user.layout.status["text"]
    user.press("Tab", "Tab", "Tab", "Tab", "Tab")  # Finish, Cancel, the pages, Epochs, Step
    user.type("0,125")
    user.press("Return")
    assert user.open_buttons == ["Pause", "Finish", "Cancel"]
    user.wait_until(lambda: user.session.curve.epochs[-1].step == 0.125)
    assert len(user.layout.plot.find_withtag("change")) == 1

    user.press("Alt-f")
    user.wait_for_end()
    [model] = shelf.delivered
    steps = [epoch.step for epoch in model.trained.history]
    assert (steps[0], steps[-1], model.trained.record.options.step) == (0.5, 0.125, 0.125)
    assert model.trained.record.verdict in user.findings
    user.press("Return")
    assert not user.is_open


def test_the_default_search_shows_validation_and_can_be_changed_and_finished_early(open_on, table):
    shelf = Shelf()
    user = open_on(table, shelf)
    user.click("Train")
    user.wait_until(lambda: user.points("validation"))
    user.click("Pause")
    user.fill(l2="0.01")
    user.click("Continue")
    user.click("Finish")
    user.wait_for_end()
    [model] = shelf.delivered
    assert model.trained.record.options.l2 == 0.01
    assert "stopped early" in user.findings


def test_a_bad_change_leaves_training_paused_and_can_be_typed_over(open_on, table):
    user = open_on(table, **ENDLESS)
    user.click("Train")
    user.wait_for_epochs(1)
    user.click("Pause")
    assert float(user.hint("step")) > 0
    user.fill(dropout="2")
    user.click("Continue")
    assert user.message == 'The option Dropout takes a share from 0 to below 1, not "2".'
    assert "Continue" in user.open_buttons
    user.type("0.25")
    user.press("Alt-n")
    user.wait_until(lambda: user.session.curve.epochs[-1].dropout == 0.25)


def test_cancel_stops_a_training_and_keeps_the_network_before_it(open_on, table, dialogs):
    shelf = Shelf()
    user = open_on(table, shelf, **QUICK)
    user.train()
    first, findings = user.session.model, user.findings
    user.fill(epochs="1e9")
    user.press("Return")  # with something changed, Enter trains again
    user.wait_for_epochs(1)
    run = user.session.run
    user.press("Escape")
    user.wait_for_epochs(1)
    dialogs.answer = True
    user.click("Cancel")
    user.wait_until(run.outcome.done)
    assert user.findings == findings
    user.click("Finish")
    assert "settings have changed" in dialogs.asked[-1]
    assert shelf.delivered == [first]


@pytest.mark.parametrize("work", ["roles", "training", "trained"])
def test_neither_escape_nor_closing_loses_work_without_asking(open_on, table, dialogs, work):
    user = open_on(table, **QUICK if work == "trained" else ENDLESS)
    if work == "roles":
        user.click("Ignore")
    else:
        user.click("Train")
        user.wait_until(lambda: work == "training" or not user.session.run)
    close_button = user.window.protocol("WM_DELETE_WINDOW")
    user.press("Escape")
    user.window.tk.call(close_button)
    assert user.is_open and len(dialogs.asked) == 2
    dialogs.answer = True
    user.window.tk.call(close_button)
    assert not user.is_open


def test_an_untouched_window_closes_without_a_question(open_on, table, dialogs):
    user = open_on(table)
    user.press("Escape")
    assert not user.is_open and not dialogs.asked


def test_training_again_shows_the_last_try_beside_the_new(open_on, table):
    user = open_on(table, **QUICK)
    user.train()
    user.fill(epochs="3")
    user.train()
    new, last = (model.summary()["holdout"]["r2"] for model in (user.session.model, user.session.last_try))
    assert new != last
    assert "\tNew\tLast try\n" in user.findings
    assert f"R²\t{new:.3f}\t{last:.3f}\n" in user.findings
    assert "The last try was" not in user.findings
    user.settings.pages.new_seed.invoke()
    user.train()
    assert "\tNew\tLast try\n" in user.findings
    assert "The last try was scored on other rows" in user.findings
    user.fill(holdout_by="Town")
    user.train()
    assert "\tNew\n" in user.findings
    assert "The last try was tested in another way" in user.findings
    assert f"R² {user.session.last_try.summary()['holdout']['r2']:.3f}" in user.findings


def test_a_stored_network_gives_the_roles_options_and_scores_to_start_from(open_on, table, sales, dialogs):
    stored = xlnn.train(sales, "Sold", ignore="Town", category="Floor", name="risk", seed=7, **QUICK)
    shelf = Shelf(stored.trained, question="Replace risk?")
    user = open_on(table, shelf)
    roles = [role for role, _, _ in user.listed.values()]
    assert roles == ["Ignore", "Input", "Category", "Ignore", "Target", "Input"]
    user.train()
    accuracy = f"{stored.summary()['holdout']['accuracy']:.1%}"
    assert "\tNew\tStored\n" in user.findings
    assert f"Accuracy\t{accuracy}\t{accuracy}\n" in user.findings
    user.click("Finish")
    assert (dialogs.asked, shelf.delivered) == (["Replace risk?"], [])
    dialogs.answer = True
    user.click("Finish")
    np.testing.assert_array_equal(shelf.delivered[0].predict_proba(sales), stored.predict_proba(sales))


def test_another_target_drops_the_stored_name_and_positive_class_until_it_is_chosen_again(
    open_on, table, sales
):
    user = open_on(table, Shelf(xlnn.train(sales, "Sold", name="risk", **QUICK).trained))
    for target, name, positive in (("Price", "net", None), ("Sold", "risk", "gone")):
        user.select(target)
        user.press("t")
        options = user.settings.options()
        assert (options.target, options.name, options.positive) == ((target,), name, positive)
        assert ("Stored" in user.findings) == (target == "Sold")


def test_a_refused_delivery_loses_nothing_and_can_be_tried_again(open_on, table):
    shelf = Shelf(refusals=1)
    user = open_on(table, shelf, **QUICK)
    user.train()
    user.click("Finish")
    assert "The network is safe in recovery.xlsx." in user.message
    user.click("Finish")
    assert shelf.delivered == [user.session.model]


def test_a_refused_delivery_can_be_saved_elsewhere(open_on, table, sales, tmp_path, monkeypatch):
    path = tmp_path / "elsewhere.txt"
    monkeypatch.setattr("tkinter.filedialog.asksaveasfilename", lambda **_: str(path))
    user = open_on(table, Shelf(refusals=1), **QUICK)
    user.train()
    user.click("Finish")
    user.click("Save as…")
    assert str(path) in user.message
    np.testing.assert_array_equal(xlnn.load(path).predict(sales), user.session.model.predict(sales))


def test_save_as_never_replaces_the_data(open_on, table, tmp_path, monkeypatch):
    shelf = Shelf(refusals=1)
    shelf.source = tmp_path / "Sales.xlsx"
    shelf.source.write_text("mine")
    monkeypatch.setattr("tkinter.filedialog.asksaveasfilename", lambda **_: str(shelf.source))
    user = open_on(table, shelf, **QUICK)
    user.train()
    user.click("Finish")
    user.click("Save as…")
    assert "is also an input" in user.message
    assert shelf.source.read_text() == "mine"


def test_the_destination_is_only_called_on_the_windows_thread(open_on, table):
    threads = set()

    class Watched(Shelf):
        def __getattribute__(self, name):
            threads.add(threading.current_thread())
            return super().__getattribute__(name)

    user = open_on(table, Watched(), **ENDLESS)
    user.click("Train")
    user.wait_for_epochs(1)
    user.click("Finish")
    user.wait_for_end()
    assert user.open_buttons == ["Close"]
    assert threads == {threading.current_thread()}


def test_an_option_that_only_the_data_can_refuse_is_pointed_at(open_on, table):
    user = open_on(table, target="Sold", positive="maybe", **QUICK)
    user.train()
    assert user.message.startswith("The option Positive = maybe is not a class of Sold.")
    assert user.window.focus_get() is user.settings.pages.fields["positive"].widget
    assert user.open_buttons == ["Train", "Cancel"]


def test_a_bad_cell_shows_before_training_and_ignoring_its_column_mends_it(open_on, sales):
    sales["Size"][5] = "n.a."
    user = open_on(read_table(sales), **QUICK)
    user.wait_until(lambda: 'holds "n.a.", but Size is a column of numbers' in user.decided)
    user.train()
    assert user.session.model is None
    user.press("g")  # the window has gone to the column
    assert user.listed["Size"][0] == "Ignore" and "n.a." not in user.message
    user.train()
    assert user.session.model.inputs == ["Floor", "Town", "Sold"]


def test_an_ambiguous_cell_is_settled_in_the_window(open_on, sales):
    sales["Size"][5] = "-"
    user = open_on(read_table(sales), **QUICK)
    user.follow("the option Dash = blank")
    assert user.listed["Size"][2].endswith("; 1 blank")
    user.train()
    assert user.session.model.trained.predictor.coding.inputs[0].had_blanks


@pytest.mark.parametrize(
    ("fault", "words"),
    [(MemoryError(), "not enough memory"), (KeyError("x"), "a fault of its own (KeyError")],
)
def test_a_fault_in_training_is_one_sentence(open_on, table, monkeypatch, caplog, fault, words):
    def fail(*_):
        raise fault

    monkeypatch.setattr("xlnn.window.session.train_table", fail)
    user = open_on(table)
    user.train()
    assert words in user.message
    assert user.open_buttons == ["Train", "Cancel"]
    caplog.clear()
