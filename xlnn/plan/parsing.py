"""One column's cells as amounts. The rest of the column, and then of the table, settles ambiguous text."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from itertools import compress, islice
from typing import Self

import numpy as np

from xlnn.arrays import Floats, Mask, distinct
from xlnn.errors import DataError
from xlnn.messages import Message, Option
from xlnn.plan.labels import FEW_LABELS, label_in
from xlnn.plan.qualified import Qualified, Qualifier, qualified_numbers
from xlnn.plan.words import unit_in
from xlnn.tables import (
    Cell,
    CellType,
    Column,
    Convention,
    Meaning,
    Table,
    meaning_of,
    proven_conventions,
    read_dotted_clock,
    split_unit,
    starts_month,
    unit_key,
)
from xlnn.values import DAYS_BEFORE_1904, Label, cell_precision

LARGEST_NUMBER = float(np.finfo(np.float32).max)
DATE_ORDERS = {"mdy": Convention.AMERICAN, "dmy": Convention.EUROPEAN}
_CELLS_AS_EVIDENCE = 20
_DIGIT = re.compile("[0-9]")
_DOTTED_DATE = re.compile(r"\d\. ?\d+\. ?\d")
_CODE_OR_ADDRESS = re.compile(r"[0-9]+(?:[A-Z]+|(?: [A-Z][a-z]+\.?){2,})")
_ENOUGH_WORDS = 200
_MOST_UNITS = 4
_MOST_CODES = 5


class ColumnParser:
    """Parses a column's text as numbers and dates, using the rest of the table where it is ambiguous."""

    def __init__(self, table: Table, column: Column, missing: Collection[str] = ()) -> None:
        """The words in `missing` are blanks, as are those of the option."""
        self.table = table
        self.missing_words = (*table.origin.options.missing, *missing)
        self.column = column.without(self.missing_words) if self.missing_words else column
        self.typical = 0.0
        """The size of a trained column's measurements, which tells 35,000 km from 35 km."""
        self.is_monthly = False
        """Whether a trained column's dates were the first days of months."""
        self.date_order: Convention | None = None
        """How a trained column's dates were written."""
        self.qualifiers: Collection[Qualifier] | None = None
        """Those that a trained column's numbers may have."""
        self._origin = table.origin

    @classmethod
    def named(cls, table: Table, name: str) -> Self:
        return cls(table, table.column(name))

    @property
    def index(self) -> int:
        """Among the table's columns."""
        return [column.number for column in self.table.columns].index(self.column.number)

    @cached_property
    def meanings(self) -> list[Meaning]:
        """One for each of the column's `others`."""
        pairs = zip(self.column.others, self._own_meanings, strict=True)
        if self.has_dotted_times:
            return [_as_time(cell) or meaning for cell, meaning in pairs]
        if self.unit:
            return [
                (meaning.type is CellType.WORD and _in_unit(cell, self.unit)) or meaning
                for cell, meaning in pairs
            ]
        return self._own_meanings

    @cached_property
    def unit(self) -> str:
        """Such as km, if the column's text is measurements. A trained column may set it instead."""
        rows = zip(self.column.others, self._own_meanings, self.column.counts().tolist(), strict=True)
        words = {str(cell): count for cell, meaning, count in rows if meaning.type is CellType.WORD}
        if not words:
            return ""
        bare = distinct(self.column.filled([meaning.american for meaning in self._own_meanings]))
        return _unit_of(self.column.name, words, len(bare))

    @cached_property
    def has_dotted_times(self) -> bool:
        """Whether text such as 10.11.12 is times: all of it can be, and some cannot be dates."""
        has_word = False
        for cell, meaning in zip(self.column.others, self._own_meanings, strict=True):
            if meaning.type in (CellType.WORD, CellType.DATE) and _DIGIT.search(str(cell)):
                if not _as_time(cell):
                    return False
                has_word |= meaning.type is CellType.WORD
        return has_word

    @cached_property
    def qualified(self) -> dict[int, Qualified]:
        """The numbers such as 1.04M, 166 p or <1, by their index among the column's `others`."""
        return qualified_numbers(self.column, self._cell_meanings, self.qualifiers)

    @cached_property
    def _cell_meanings(self) -> list[Meaning]:
        return list(map(meaning_of, self.column.others))

    @cached_property
    def _own_meanings(self) -> list[Meaning]:
        meanings = list(self._cell_meanings)
        for index, number in self.qualified.items():
            meanings[index] = number.meaning
        return meanings

    def known_date_order(self) -> str:
        """dmy or mdy, if the order matters to the column's text, and an option or the cells settle it."""
        proven = proven_conventions(self.meanings, CellType.DATE)
        is_made_of_others = self._origin.sources is not None
        if not (proven or is_made_of_others or any(meaning.is_ambiguous for meaning in self.meanings)):
            return ""
        found = proven.pop() if len(proven) == 1 else self.table.conventions.get(CellType.DATE)
        order = self._origin.chosen_convention(CellType.DATE) or found
        return next((name for name, convention in DATE_ORDERS.items() if convention is order), "")

    def where(self, *cell_types: CellType) -> Mask:
        """(rows,). Whether each cell is of one of these types."""
        found = self.column.where([meaning.type in cell_types for meaning in self.meanings])
        if CellType.NUMBER in cell_types:
            found |= ~np.isnan(self.column.numbers)
        if CellType.BLANK in cell_types:
            found |= np.isnan(self.column.numbers) & (self.column.codes < 0)
        return found

    def count(self, *cell_types: CellType) -> int:
        return int(np.count_nonzero(self.where(*cell_types)))

    def texts(self, cell_type: CellType) -> list[str]:
        """The distinct texts of this type."""
        pairs = zip(self.column.others, self.meanings, strict=True)
        return [cell for cell, meaning in pairs if meaning.type is cell_type and isinstance(cell, str)]

    def where_text(self, cell_type: CellType, test: Callable[[str], object] = bool) -> Mask:
        """(rows,). Whether each cell is text of this type that passes the test."""
        passing = set(filter(test, self.texts(cell_type)))
        return self.column.where([cell in passing for cell in self.column.others])

    def missing(self) -> Mask:
        """(rows,). The cells that count as blank among numbers."""
        dashes = [CellType.DASH] if self._origin.options.dash == "blank" else []
        return self.where(CellType.BLANK, CellType.MISSING, *dashes)

    def labels(self) -> list[Label | None]:
        """A label for each of the column's `others`. 1,2 becomes 1.2 only in a table with decimal commas."""
        chosen = self._origin.chosen_convention(CellType.NUMBER)
        usual = self._origin.usual_convention
        signs = {chosen} if chosen else {usual, self.table.conventions.get(CellType.NUMBER, usual)}
        decimal_comma = signs == {Convention.EUROPEAN}
        return [label_in(cell, decimal_comma) for cell in self.column.others]

    def amounts(self, cell_types: Collection[CellType]) -> Floats:
        """(rows,). NaN for cells of other types. Number cells always count. Refuses what stays ambiguous."""
        conventions = {cell_type: self._convention(cell_type) for cell_type in cell_types}
        return self.column.filled(
            [
                self._amount(meaning, conventions[meaning.type]) if meaning.type in cell_types else math.nan
                for meaning in self.meanings
            ]
        )

    def american_amounts(self) -> Floats:
        """(rows,). With a decimal point and the month first. For a first look, as it refuses nothing."""
        return self.column.filled([meaning.american for meaning in self.meanings])

    def serials(self) -> Floats:
        """(rows,). Dates, and bare numbers as the workbook would show them in a date format."""
        amounts = self.amounts((CellType.NUMBER, CellType.DATE))
        return amounts + DAYS_BEFORE_1904 * self.where(CellType.NUMBER) if self._origin.from_1904 else amounts

    def refusal(self, rows: Mask, *problem_and_remedy: str | Option) -> DataError:
        """An error about the first of these rows."""
        return DataError(
            f"{self.table.holding(int(rows.argmax()), self.column)}, ",
            *problem_and_remedy,
            column=self.column.name,
        )

    def _amount(self, meaning: Meaning, convention: Convention | None) -> float:
        if meaning.type is CellType.DASH:
            return 0.0 if self._origin.options.dash == "zero" else math.nan
        if convention and (meaning.is_ambiguous or self._origin.chosen_convention(meaning.type)):
            return meaning.under(convention)
        return meaning.european if math.isnan(meaning.american) else meaning.american

    def _convention(self, cell_type: CellType) -> Convention | None:
        """How to read the cells of this type. None if they leave no doubt."""
        is_ambiguous = [meaning.type is cell_type and meaning.is_ambiguous for meaning in self.meanings]
        chosen = self._origin.chosen_convention(cell_type)
        if chosen or not any(is_ambiguous):
            return chosen
        proven = proven_conventions(self.meanings, cell_type)
        if len(proven) == 1:
            return proven.pop()
        if not proven:
            implied = self.table.conventions.get(cell_type) or self._implied(cell_type, is_ambiguous)
            if implied:
                return implied
        first = self.meanings[is_ambiguous.index(True)]
        raise self.refusal(self.column.where(is_ambiguous), _ambiguity(first))

    def _implied(self, cell_type: CellType, is_ambiguous: list[bool]) -> Convention | None:
        """The convention that is safe to assume where no cell of the table proves one."""
        if cell_type is CellType.DATE:  # no country puts the month first with dots
            texts = map(str, compress(self.column.others, is_ambiguous))
            if all(map(_DOTTED_DATE.search, texts)):
                return Convention.EUROPEAN
            return self.date_order or self._monthly_order()
        # In text like 1,234, the file's usual decimal mark must look like one, or the other like thousands.
        ambiguous = list(compress(self.meanings, is_ambiguous))
        usual = self._origin.usual_convention
        as_decimals = {min(Convention, key=lambda way: abs(meaning.under(way))) for meaning in ambiguous}
        fits = len(as_decimals) == 1 and self._looks_like_thousands(ambiguous) == (usual not in as_decimals)
        if fits or (self.unit and self._marks_in_measurements() == {usual}):
            return usual
        sizes = {
            way: float(np.median([abs(meaning.under(way)) for meaning in ambiguous])) for way in Convention
        }
        return next((way for way in sizes if self.typical / 10 < sizes[way] < self.typical * 10), None)

    def _monthly_order(self) -> Convention | None:
        """The order in which 01/02/2026 and the rest all start a month, if they span more than a year."""
        dates = [meaning for meaning in self.meanings if meaning.type is CellType.DATE]
        for way in Convention:
            days = {meaning.under(way) // 1 for meaning in dates}
            if all(map(starts_month, days)) and (self.is_monthly or len(days) > 12):
                return way
        return None

    def _marks_in_measurements(self) -> set[Convention]:
        """The decimal marks in text such as 14.5 kmpl. They prove little, as 1.6 TDI looks the same."""
        cells = (cell for column in self.table.columns for cell in column.others[:_CELLS_AS_EVIDENCE])
        measurements = filter(None, map(split_unit, map(str, cells)))
        return proven_conventions((meaning_of(number) for number, _ in measurements), CellType.NUMBER)

    def _looks_like_thousands(self, ambiguous: list[Meaning]) -> bool:
        """Whether the column's other numbers suggest that the separator in 1,234 marks thousands.

        Beside 950, 1.234 would be too small. Beside 7, the decimal 1,200 would have been written 1,2.
        """
        amounts = [
            meaning.american if meaning.american == meaning.european else math.nan
            for meaning in self.meanings
        ]
        others = np.abs(self.column.filled(amounts))
        others = others[(others > 0) & (others < LARGEST_NUMBER)]
        if not len(others):
            return False
        thousands = np.array([max(abs(meaning.american), abs(meaning.european)) for meaning in ambiguous])
        is_nearer = np.median(others) > thousands.min() / math.sqrt(1000)
        return bool(is_nearer or ((others % 1 == 0).all() and (thousands % 10 == 0).any()))


def _unit_of(name: str, words: Mapping[str, int], numbers: int) -> str:
    """The commonest unit among a column's words, or empty text if they are labels or codes such as 4WD.

    `words` gives how many rows hold each, and `numbers` how many different bare numbers stand among them.
    """
    if len(words) > _ENOUGH_WORDS and not any(map(split_unit, islice(words, _ENOUGH_WORDS))):
        return ""
    units = {word: parts[1] for word in words if (parts := split_unit(word))}
    keys = {word: unit_key(unit) for word, unit in units.items()}
    values = Counter(keys.values())
    if (named := unit_in(name)) and unit_key(named) in values:
        return named.strip()
    if 2 * len(units) <= len(words) or 5 * len(units) <= numbers or len(values) > _MOST_UNITS:
        return ""
    [(commonest, count)] = values.most_common(1)
    odd_ones = [rows for word, rows in words.items() if keys.get(word) != commonest]
    look_like_codes = all(_CODE_OR_ADDRESS.fullmatch(word.strip()) for word in units)
    are_codes = look_like_codes and (odd_ones or count <= _MOST_CODES)
    # Such as Studio, 1 bed and 2 beds, or packs of 250 g, 500 g and 1 kg. A slip does not recur.
    are_labels = len(words) + numbers <= FEW_LABELS and (min(odd_ones, default=0) > 1 or len(values) > 2)
    if count < 2 or are_codes or are_labels:
        return ""
    return Counter(unit for word, unit in units.items() if keys[word] == commonest).most_common(1)[0][0]


def _in_unit(cell: Cell, unit: str) -> Meaning | None:
    parts = split_unit(str(cell))
    return meaning_of(parts[0]) if parts and unit_key(parts[1]) == unit_key(unit) else None


def _as_time(cell: Cell) -> Meaning | None:
    days = read_dotted_clock(cell) if isinstance(cell, str) and cell.count(".") > 1 else None
    return None if days is None else Meaning.certain(CellType.NUMBER, cell_precision(days))


def either(option: str, first: str, second: str) -> Message:
    """The end of a sentence that asks for one of an option's two values."""
    return Message(Option(option, first), " or ", Option(option, second), ".")


def _ambiguity(meaning: Meaning) -> str:
    if meaning.type is CellType.DATE:
        problem = "in which day and month cannot be told apart. Say which is first with "
        return Message(problem, either("dates", "dmy", "mdy"))
    problem = f"which could be {meaning.american:.15g} or {meaning.european:.15g}. Say which with "
    return Message(problem, either("decimal", "point", "comma"))
