"""Hints are sentences for someone who is no programmer."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from xlnn.option_types import Choice
from xlnn.window.form import SPECS

RIBBON = ElementTree.parse(Path(__file__).parents[2] / "vba" / "customUI.xml")
HINTS = [spec.help for spec in SPECS.values()]
HINTS += [control.get("supertip") for control in RIBBON.iter() if control.get("supertip")]
SHORTHAND = {
    "a label and a colon in place of a sentence": r"(^|\. )\w+:",
    "a default that names no value": r"(?i)\bdefault\b|\bas (is|needed|appropriate|suits)\b|evident",
    "an option as code spells it": r"--\w|`|\w_\w",
}


def faults(hint):
    return [fault for fault, pattern in SHORTHAND.items() if re.search(pattern, hint)]


@pytest.mark.parametrize(
    "hint", ["Limits. Default: as is evident.", "Periods, as needed.", "Use --total.", "See holdout_by."]
)
def test_shorthand_is_recognised(hint):
    assert faults(hint)


def test_every_hint_is_in_plain_sentences():
    assert {hint: faults(hint) for hint in HINTS if faults(hint)} == {}
    assert [hint for hint in HINTS if not re.fullmatch(r"[A-Z]\S*( \S+){3,}\.", hint)] == []


def test_every_word_in_a_list_is_explained_beside_it():
    lists = {spec.help: spec.parse.choices for spec in SPECS.values() if isinstance(spec.parse, Choice)}
    assert [
        word for hint, words in lists.items() for word in words if not re.search(rf"\b{word}\b", hint)
    ] == []


@pytest.mark.needs("Xvfb")
def test_nothing_on_any_page_is_in_shorthand(open_on, table):
    user = open_on(table)
    user.wait_until(lambda: "will learn" in user.decided)
    texts = [*user.decided.splitlines(), *user.findings.splitlines()]
    widgets = [user.window]
    while widgets:
        widget = widgets.pop()
        widgets += widget.winfo_children()
        if widget.winfo_class() in ("TLabel", "TButton"):
            texts.append(str(widget["text"]))
    assert SPECS["bounds"].help in texts
    assert [text for text in texts if faults(text)] == []
