"""Options as the window's fields hold them. No Tk."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from xlnn.messages import ROLE_OPTIONS
from xlnn.option_types import Number
from xlnn.options import ReadOptions, Section, TrainOptions
from xlnn.tables import Table
from xlnn.values import as_text

SPECS = TrainOptions.specs() | ReadOptions.specs()
DEFAULTS = vars(TrainOptions()) | vars(ReadOptions())
CHANGEABLE = tuple(name for name, spec in SPECS.items() if spec.changeable)

_PAGES = {
    "Data": Section.COLUMNS,
    "Test": Section.TESTING,
    "Reading": Section.READING,
    "Output": Section.OUTPUT,
    "Tuning": Section.TUNING,
}


class Form:
    """A field for every option, except the roles and those that were settled when the table was read."""

    def __init__(self, table: Table) -> None:
        self._table = table
        settled = ["sheet", "range", "encoding"]
        if table.origin.medium == "text":
            settled.append("decimal")
        names = [name for name in SPECS if name not in (*ROLE_OPTIONS, *settled)]
        self.pages = {
            title: [name for name in names if SPECS[name].section is section]
            for title, section in _PAGES.items()
        }
        self.fields = [name for page in self.pages.values() for name in page]

    def usable(self, recipe: str) -> list[str]:
        return [name for name in self.fields if recipe in SPECS[name].recipes]

    def texts(self, options: TrainOptions) -> dict[str, str]:
        texts = {name: text_of(value) for name, value in vars(options).items() if name in self.fields}
        return texts | {"by": ", ".join(options.by)}

    def reading_texts(self) -> dict[str, str]:
        options = self._table.origin.options
        texts = {name: text_of(value) for name, value in vars(options).items() if name in self.fields}
        return texts | {"missing": ", ".join(options.missing)}

    def usual_texts(self) -> dict[str, str]:
        return self.texts(TrainOptions()) | self.reading_texts()

    def options(self, texts: Mapping[str, str], roles: Mapping[str, tuple[str, ...]]) -> TrainOptions:
        """A field that the recipe has no use for keeps its text for another recipe, and counts as empty."""
        names = [name for name in self.usable(texts["recipe"]) if name in TrainOptions.specs()]
        typed = {name: _tidied(name, texts[name]) for name in names}
        return TrainOptions.parse({**typed, "by": self.columns_in(texts["by"]), **roles})

    def columns_in(self, text: str) -> tuple[str, ...]:
        return (text,) if self._table.find(text) else _listed_in(text)

    def table(self, texts: Mapping[str, str]) -> Table:
        """The table, with its ambiguous cells read as the fields say."""
        origin = self._table.origin
        given = {name: texts[name] for name in self.reading_texts()}
        options = ReadOptions.parse(vars(origin.options) | given | {"missing": _listed_in(texts["missing"])})
        return replace(self._table, origin=replace(origin, options=options))


def is_tuned_by(options: TrainOptions) -> bool:
    return any(SPECS[name].section is Section.TUNING for name in options.given())


def text_of(value: Any) -> str:
    """An option's value as one would type it."""
    if isinstance(value, tuple):
        return ",".join(map(as_text, value)) or "0"
    return as_text(value)


def _listed_in(text: str) -> tuple[str, ...]:
    return tuple(word.strip() for word in re.split("[,;]", text) if word.strip())


def _tidied(name: str, text: str) -> str:
    """Where Excel has a decimal comma people type 0,01, which as one number can mean nothing else."""
    text = text.strip()
    return re.sub("^0,", "0.", text) if isinstance(SPECS[name].parse, Number) else text
