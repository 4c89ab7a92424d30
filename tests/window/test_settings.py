"""The list of columns and the pages of options, on a virtual screen."""

import numpy as np
import pytest

from xlnn.messages import ROLE_OPTIONS
from xlnn.options import TrainOptions
from xlnn.tables import read_table
from xlnn.training import recipe_defaults

pytestmark = pytest.mark.needs("Xvfb")

EVERY_OPTION = {
    "target": "Sold",
    "input": ["ID", "Size", "Floor"],
    "ignore": ["Town", "Price"],
    "category": "Floor",
    "total": "month",
    "by": ["Town", "Floor"],
    "task": "classification",
    "positive": "here",
    "bounds": "0,",
    "outliers": "keep",
    "duplicates": "ignore",
    "holdout": 0.3,
    "holdout_by": "Town",
    "keep": ["ID"],
    "amount": ["Size"],
    "time": "none",
    "horizon": 6,
    "recipe": "classic",
    "hidden": "5,3",
    "epochs": 7,
    "step": 1e-7,
    "batch": "full",
    "momentum": 0,
    "dropout": 0.1,
    "l1": 0.002,
    "l2": 0.003,
    "batch_norm": True,
    "seed": 12,
    "name": "risk",
    "unknown": "typical",
    "threshold": 0.2,
    "history": True,
    "show_rows": True,
}


def test_every_option_passes_through_the_window_unchanged(open_on, table):
    assert {*EVERY_OPTION, "rising", "falling"} == set(TrainOptions.specs())  # classic takes no direction
    assert open_on(table, **EVERY_OPTION).settings.options() == TrainOptions.parse(EVERY_OPTION)


def test_a_direction_passes_through_the_window_as_a_role(open_on, table):
    options = open_on(table, target="Sold", falling="size").settings.options()
    assert (options.rising, options.falling) == ((), ("Size",))


def test_a_column_to_hold_out_by_may_be_spelled_in_any_case(open_on, table):
    assert open_on(table, holdout_by="town").settings.options().holdout_by == "Town"


def test_the_recipe_decides_which_fields_are_open_and_what_empty_ones_show(open_on, table):
    user = open_on(table)
    assert user.hint("hidden") == "automatic"
    user.fill(momentum="0.5", recipe="n42")
    assert user.open_fields.isdisjoint({"batch", "momentum", "dropout", "l1", "l2", "batch_norm"})
    assert user.hint("epochs") == str(recipe_defaults("n42")["epochs"])
    assert user.settings.options().momentum is None
    user.fill(recipe="classic")
    assert "batch_norm" in user.open_fields
    assert (user.hint("momentum"), user.settings.options().momentum) == (None, 0.5)


def test_the_keyboard_reaches_every_control(open_on, table):
    user = open_on(table, recipe="classic")
    reached = set()
    for _ in range(len(user.settings.form.pages) + 3):  # and Job, Columns and Results
        user.press("Control-Tab")
        tabs = user.window.focus_get()
        for _ in range(30):
            user.press("Tab")
            reached.add(user.window.focus_get())
        tabs.focus_set()
    fields = user.settings.pages.fields
    assert set(fields) >= set(TrainOptions.specs()) - set(ROLE_OPTIONS)
    assert reached >= {
        *(field.widget for field in fields.values()),
        *user.columns.buttons.values(),
        user.columns.filter,
        user.columns.tree,
        user.settings.pages.new_seed,
        user.layout.job.target.box,
        user.layout.job.more,
        user.layout.findings.text,
        user.layout.buttons.named["cancel"],
    }


def test_everything_is_in_sight_on_a_small_laptop_screen(open_on, table):
    from xlnn.window import em

    user = open_on(table)
    scale = em(1) / 17  # every size follows the font, and the limits are for lines of 17 pixels
    assert user.window.winfo_width() <= 1280 * scale and user.window.winfo_height() <= 650 * scale
    for name, field in user.settings.pages.fields.items():
        user.settings.pages.turn_to(name)
        user.window.update()
        widget = field.widget
        assert widget.winfo_viewable(), name
        assert widget.winfo_y() + widget.winfo_reqheight() <= widget.master.winfo_height(), name
    assert user.window.winfo_y() + user.window.winfo_height() <= user.window.winfo_screenheight()


def test_800_columns_get_their_roles_by_filter_and_range(open_on):
    values = np.random.default_rng(0).normal(size=(800, 10))
    user = open_on(read_table({f"pixel{place}": column.tolist() for place, column in enumerate(values)}))
    user.columns.filter.focus_set()
    user.type("el7")
    assert len(user.listed) == 111
    user.press("Return", "g")
    assert user.layout.heading["text"] == "Choose a target: the column to predict"
    user.columns.filter.focus_set()
    user.press("Escape", "Down", "Home", "Down", "Shift-Down", "Shift-Down", "Shift-Up", "t")
    assert user.layout.heading["text"] == "Predict pixel1 and pixel2 from 687 inputs"
    assert len(user.settings.options().ignore) == 111


def test_a_role_never_reaches_a_selected_column_that_the_filter_hides(open_on, table):
    user = open_on(table)
    user.select("Size")
    user.press("Control-a")
    user.columns.filter.focus_set()
    user.type("town")
    user.click("Ignore")
    assert user.settings.options().ignore == ("Town",)


def test_the_windows_own_shortcuts_change_no_role(open_on, table):
    user = open_on(table, hidden=2, epochs=2, holdout=0)
    user.select("Size")
    user.press("Control-c")
    user.train()
    assert user.session.model.trained.record.options.given().keys() == {
        "target",
        "hidden",
        "epochs",
        "holdout",
    }
    assert user.session.model.targets == ["Price"]


def test_any_header_is_shown_and_passed_on_as_it_is(open_on):
    names = ["[exit]", "$x {", "a\\b", '"q"', "007", "-text", "größe 😀", "(none)"]
    user = open_on(read_table({name: [1.5, 4.5, 2.5 + place] for place, name in enumerate(names)}))
    assert list(user.listed) == names
    for name in names:
        user.fill(holdout_by=name)
        assert user.settings.options().holdout_by == name


def test_the_job_page_says_what_the_test_stands_for(open_on, sales):
    days = np.datetime64("2024-01-01") + np.arange(120).astype("m8[D]")
    user = open_on(read_table({"Patient ID": np.arange(120) // 4, "Seen": days, **sales}))
    choices = user.layout.job.test.box
    assert (choices.get(), user.settings.options().holdout_by) == ("a new Patient ID", None)
    assert choices["values"] == ("similar rows", "a new Patient ID", "a later Seen")
    for place, holdout_by in ((0, "none"), (2, "Seen"), (1, None)):
        choices.current(place)
        choices.event_generate("<<ComboboxSelected>>")
        assert (choices.current(), user.settings.options().holdout_by) == (place, holdout_by)
    user.fill(holdout_by="Town")
    assert choices.get() == "a new Town"
