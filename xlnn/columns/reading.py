"""One column's cells as amounts. The rest of the column, and then of the table, settles ambiguous text."""

import math
import re
from collections.abc import Collection
from functools import cached_property
from itertools import compress

import numpy as np

from xlnn.arrays import Floats, Mask
from xlnn.errors import DataError
from xlnn.tables.cells import Cell, Column
from xlnn.tables.date_text import DAYS_BEFORE_1904
from xlnn.tables.meaning import Meaning, Sort, meaning_of, proven_styles
from xlnn.tables.table import Table

LARGEST_NUMBER = float(np.finfo(np.float32).max)
_UNIT_IN_NAME = re.compile(r"[(\[]([^\d%()\[\]]+)[)\]]$")
_DOTTED_DATE = re.compile(r"\d\.\d+\.\d")


class Reading:
    def __init__(self, table: Table, column: Column) -> None:
        self.table = table
        self.column = column
        self._options = table.origin.options

    @cached_property
    def meanings(self) -> list[Meaning]:
        """One for each of the column's `others`."""
        unit = _UNIT_IN_NAME.search(self.column.name)
        return [_meaning_in(unit[1], cell) if unit else meaning_of(cell) for cell in self.column.others]

    def where(self, *sorts: Sort) -> Mask:
        """(rows,). Whether each cell is of one of these sorts."""
        found = self.column.where([meaning.sort in sorts for meaning in self.meanings])
        if Sort.NUMBER in sorts:
            found |= ~np.isnan(self.column.numbers)
        if Sort.BLANK in sorts:
            found |= np.isnan(self.column.numbers) & (self.column.codes < 0)
        return found

    def count(self, *sorts: Sort) -> int:
        return int(np.count_nonzero(self.where(*sorts)))

    def texts(self, sort: Sort) -> list[str]:
        """The distinct texts of a sort."""
        pairs = zip(self.column.others, self.meanings, strict=True)
        return [cell for cell, meaning in pairs if meaning.sort is sort and isinstance(cell, str)]

    def missing(self) -> Mask:
        """(rows,). The cells that count as blank among numbers."""
        return self.where(Sort.BLANK, Sort.MISSING, *[Sort.DASH] * (self._options.dash == "blank"))

    def amounts(self, sorts: Collection[Sort]) -> Floats:
        """(rows,). NaN for cells of other sorts. Number cells always count. Refuses what stays ambiguous."""
        european = {sort: self._is_european(sort) for sort in (Sort.NUMBER, Sort.DATE) if sort in sorts}
        amounts = [self._amount(each, european) if each.sort in sorts else math.nan for each in self.meanings]
        return self.column.filled(amounts)

    def serials(self) -> Floats:
        """(rows,). Dates, and bare numbers as the workbook would show them in a date format."""
        amounts = self.amounts((Sort.NUMBER, Sort.DATE))
        return (
            amounts + DAYS_BEFORE_1904 * self.where(Sort.NUMBER) if self.table.origin.from_1904 else amounts
        )

    def refusal(self, rows: Mask, problem_and_remedy: str) -> DataError:
        """An error about the first of these rows."""
        return DataError(f"{self.table.holding(int(rows.argmax()), self.column)}, {problem_and_remedy}")

    def _amount(self, meaning: Meaning, european: dict[Sort, bool]) -> float:
        if meaning.sort is Sort.DASH:
            return 0.0 if self._options.dash == "zero" else math.nan
        if meaning.is_ambiguous or self._chosen(meaning.sort) is not None:
            return meaning.european if european[meaning.sort] else meaning.american
        return meaning.european if math.isnan(meaning.american) else meaning.american

    def _chosen(self, sort: Sort) -> bool | None:
        """Whether the user asked for the European reading."""
        option = {Sort.NUMBER: self._options.decimal, Sort.DATE: self._options.dates}.get(sort)
        return None if option is None else option in ("comma", "dmy")

    def _is_european(self, sort: Sort) -> bool:
        ambiguous = [meaning.sort is sort and meaning.is_ambiguous for meaning in self.meanings]
        chosen = self._chosen(sort)
        if chosen is not None or not any(ambiguous):
            return bool(chosen)
        proven = proven_styles(self.meanings, sort)
        if len(proven) == 1:
            return proven.pop()
        if not proven and sort in self.table.styles:
            return self.table.styles[sort]
        texts = list(compress(self.column.others, ambiguous))
        if not proven and sort is Sort.DATE and all(_DOTTED_DATE.search(str(text)) for text in texts):
            return True  # no country puts the month first with dots
        if (
            not proven
            and sort is Sort.NUMBER
            and self._suits_usual_mark(list(compress(self.meanings, ambiguous)))
        ):
            return self.table.origin.delimiter == ";"
        raise self.refusal(self.column.where(ambiguous), _ambiguity(meaning_of(texts[0])))

    def _suits_usual_mark(self, ambiguous: list[Meaning]) -> bool:
        """Whether text like 1,234 can be read with the file's usual mark: a comma if it has semicolons.

        That mark must look like a decimal mark in this column, or the other like a thousands separator.
        """
        marks = {"," if abs(each.american) > abs(each.european) else "." for each in ambiguous}
        usual = "," if self.table.origin.delimiter == ";" else "."
        return len(marks) == 1 and self._looks_like_thousands(ambiguous) == (marks != {usual})

    def _looks_like_thousands(self, ambiguous: list[Meaning]) -> bool:
        """Beside 950, 1,234 is too small as a decimal. Beside 7, the decimal 1,200 would be written 1,2."""
        amounts = [each.american if each.american == each.european else math.nan for each in self.meanings]
        others = np.abs(self.column.filled(amounts))
        others = others[(others > 0) & (others < LARGEST_NUMBER)]
        if not len(others):
            return False
        thousands = np.array([max(abs(each.american), abs(each.european)) for each in ambiguous])
        is_nearer = np.median(others) > thousands.min() / math.sqrt(1000)
        return bool(is_nearer or ((others % 1 == 0).all() and (thousands % 10 == 0).any()))


def _meaning_in(unit: str, cell: Cell) -> Meaning:
    """Under the name "Weight (kg)", the text "16 kg" is a number."""
    meaning = meaning_of(cell)
    if meaning.sort is Sort.WORD and isinstance(cell, str):
        bare = meaning_of(cell.strip().removesuffix(unit))
        return bare if bare.sort is Sort.NUMBER else meaning
    return meaning


def _ambiguity(meaning: Meaning) -> str:
    if meaning.sort is Sort.DATE:
        return (
            "in which day and month cannot be told apart. Say which is first with --dates dmy or --dates mdy."
        )
    return (
        f"which could be {meaning.american:.15g} or {meaning.european:.15g}. "
        "Say which with --decimal point or --decimal comma."
    )
