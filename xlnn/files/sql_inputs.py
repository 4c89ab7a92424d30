"""Reading and checking a row's inputs in SQL. Each is read from its text, so its column can have any type."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from xlnn.expressions import Operand
from xlnn.files.sql_terms import DAY_0, Row, Sql, Steps, first_of, flag, identifier, number, text
from xlnn.model import (
    CATEGORY,
    LOOKUP,
    SECONDS_A_DAY,
    WAS_BLANK,
    CategoryColumn,
    Coding,
    Flaw,
    InputColumn,
    Kind,
    NumberColumn,
    TimeColumn,
    is_outside,
    is_too_large,
)
from xlnn.plan import labels_by_value
from xlnn.tables import ERROR_TEXT, MISSING_WORDS
from xlnn.values import LOOK_ALIKES, Label, formula_key

TABLE = "data"

# A cast that fails would end the whole query, so only text that one of these matches is cast.
_NUMBER = "[-+]?([0-9]{1,99}([.][0-9]{0,99})?|[.][0-9]{1,99})(e([-+]?0?[0-9]{1,2}|-[12][0-9]{2}))?"
_DAY = (
    "[1-9][0-9]{3}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
    "|([1-9][0-9](0[48]|[2468][048]|[13579][26])|([2468][048]|[13579][26])00)-02-29"
)
_MONTH = "[1-9][0-9]{3}-(0[1-9]|1[0-2])"
_CLOCK = "([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,9})?)?"
_ZONE = "(z|[-+](0[0-9]|1[0-4])(:[0-5][0-9])?)"
_FIRST_GROUP = r"\1"
_CAST_WORDS = ("true", "false", "z")
"""With the letters of numbers and dates."""


class SqlInputs:
    """Adds the steps from a table's columns to the coded inputs and each input's `Flaw`."""

    def __init__(self, coding: Coding, steps: Steps) -> None:
        self._coding = coding
        inputs = coding.inputs
        keys = steps.add("texts", map(_key, inputs))
        values = steps.add("parsed", map(_parsed, inputs, keys))
        self._blanks = steps.add("blanks", map(_is_blank, inputs, keys, values))
        self._found = steps.add("found", map(_found, inputs, keys, values, self._blanks))
        """A usable number, or the index of a known label. Otherwise NULL."""
        self._own = Row.of(
            Sql(f"COALESCE({found}, {number(column.typical)})")
            for column, found in zip(inputs, self._found, strict=True)
        )
        self.numbers = steps.add(
            "numbers",
            (
                coding.joined_number(index, self._own.__getitem__)
                if index in coding.number_columns
                else found
                for index, found in enumerate(self._found)
            ),
        )
        """As `Coding.numbers` gives them."""
        self.flaws = steps.add("flaws", map(self._flaw, range(len(inputs))))

    def coded(self) -> Iterator[Operand]:
        for column, found, value, is_blank in zip(
            self._coding.inputs, self._found, self.numbers, self._blanks, strict=True
        ):
            for position, coded in enumerate(column.coded):
                if coded.kind == WAS_BLANK:
                    yield flag(f"{is_blank}")
                elif coded.kind == CATEGORY:
                    yield Sql(f"COALESCE({found == position}, {number(coded.fallback)})")
                elif coded.kind == LOOKUP and isinstance(column, CategoryColumn):
                    codes = {
                        str(index): number(code) for index, code in enumerate(column.target_codes[position])
                    }
                    yield Sql(f"{first_of(codes, number(coded.fallback), of=found)}::float8")
                else:
                    yield coded.feature.of(value)

    def _flaw(self, index: int) -> Sql:
        column = self._coding.inputs[index]
        is_blank = self._blanks[index]
        cases = {} if column.had_blanks else {f"{is_blank}": Flaw.BLANK}
        is_unread = f"{self._found[index]} IS NULL AND NOT {is_blank}"
        if isinstance(column, CategoryColumn):
            is_error = f"TRIM({_as_text(column)}) ~ {text(f'^({ERROR_TEXT.pattern})$')}"
            cases[f"{is_unread} AND {is_error}"] = Flaw.UNUSABLE
            cases[is_unread] = Flaw.OTHER if column.has_other else Flaw.UNKNOWN_CATEGORY
        else:
            cases[is_unread] = Flaw.UNUSABLE
            own = self._own[index]
            if isinstance(column, TimeColumn) and column.horizon is not None:
                cases[f"{self.numbers[index]} > {number(column.horizon)}"] = Flaw.BEYOND_HORIZON
                own = np.minimum(own, column.high)
            cases[f"{is_outside(own, column.low, column.high)} > 0"] = Flaw.OUTSIDE
        return first_of({test: str(flaw.value) for test, flaw in cases.items()}, str(Flaw.NONE.value))


def _as_text(column: InputColumn) -> str:
    return f"{TABLE}.{identifier(column.name)}::text"


def _stored_key(label: Label) -> str:
    """`formula_key`, but Σ has only one lower case."""
    return formula_key(label).replace("ς", "σ")


def _key(column: InputColumn) -> Sql:
    """The cell as `_stored_key` would give it. LOWER would depend on the server's locale."""
    stored: list[Label] = [*_CAST_WORDS, *_marks(column), *(spelling for spelling, _ in column.spellings)]
    stored += column.labels if isinstance(column, CategoryColumn) else [column.unit]
    letters = {letter for label in stored for letter in _stored_key(label)}
    written = (letter for label in stored if isinstance(label, str) for letter in label)
    others = {*written, *(letter.upper() for letter in letters), "ς"}
    changes = {other: _stored_key(other) for other in sorted(others) if len(other) == 1}
    changes = {old: new for old, new in changes.items() if old != new and new and set(new) <= letters}
    changes |= LOOK_ALIKES
    cell = _as_text(column)
    for old, new in changes.items():
        if len(new) != 1:
            cell = f"REPLACE({cell}, {text(old)}, {text(new)})"
    single = {old: new for old, new in changes.items() if len(new) == 1}
    cell = f"TRANSLATE({cell}, {text(''.join(single))}, {text(''.join(single.values()))})"
    return Sql(f"COALESCE(TRIM(REGEXP_REPLACE({cell}, ' +', ' ', 'g')), '')")


def _parsed(column: InputColumn, key: Sql) -> Sql:
    """The number that the text stands for, where the column can use such a one."""
    if isinstance(column, CategoryColumn):
        has_numbers = labels_by_value(column.labels) or _codes(column)
        return _number_from(key, has_dates=True, has_truths=True) if has_numbers else Sql("NULL::float8")
    is_date = column.kind is Kind.DATE
    has_truths = column.kind is Kind.LOGICAL or (column.low, column.high) == (0, 1)
    has_clocks = column.kind is Kind.NUMBER and column.low >= 0 and column.high <= 1
    spellings = {text(_stored_key(spelling)): number(value) for spelling, value in column.spellings}
    bare = key
    if column.unit:
        unit = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", _stored_key(column.unit))
        bare = Sql(f"REGEXP_REPLACE({key}, {text(f' ?{unit}$')}, '')")
    return first_of(spellings, f"{_number_from(bare, is_date, has_truths, has_clocks)}", of=key)


def _number_from(key: Sql, has_dates: bool, has_truths: bool, has_clocks: bool = False) -> Sql:
    def matches(pattern: str) -> str:
        return f"{key} ~ '^({pattern})$'"

    def days(moment: str) -> str:
        return f"EXTRACT(EPOCH FROM {moment})::float8 / {SECONDS_A_DAY}"

    cases = {matches(_NUMBER): f"{key}::float8"}
    if has_dates:
        # As in Python, a time is taken as its clock shows it, whatever the zone.
        moment = f"UPPER(REGEXP_REPLACE({key}, '(:[0-9.]+){_ZONE}$', {text(_FIRST_GROUP)}))::timestamp"
        cases[matches(f"({_DAY})([ t]{_CLOCK}{_ZONE}?)?")] = f"{days(moment)} - {days(DAY_0)}"
        cases[matches(_MONTH)] = f"(({key} || '-01')::date - {DAY_0})::float8"
    if has_truths:
        cases |= {f"{key} = 'true'": "1", f"{key} = 'false'": "0"}
    if has_clocks:
        cases[matches(_CLOCK)] = days(f"{key}::time")
    return first_of(cases)


def _codes(column: InputColumn) -> list[float]:
    return [mark for mark in column.missing if isinstance(mark, float)]


def _marks(column: InputColumn) -> list[str]:
    """The keys of the texts that mean a blank."""
    stored = {_stored_key(mark) for mark in column.missing if not isinstance(mark, float)}
    return sorted({"", *stored, *(MISSING_WORDS if isinstance(column, NumberColumn) else ())})


def _is_blank(column: InputColumn, key: Sql, value: Sql) -> Sql:
    is_blank = _among(key, map(text, _marks(column)))
    if codes := _codes(column):
        is_blank += f" OR COALESCE({_among(value, map(number, codes))}, FALSE)"
    return Sql(is_blank)


def _among(term: Sql, literals: Iterable[str]) -> str:
    return f"{term} IN ({', '.join(literals)})"


def _found(column: InputColumn, key: Sql, value: Sql, is_blank: Sql) -> Sql:
    if isinstance(column, CategoryColumn):
        index_of = {_stored_key(label): index for index, label in enumerate(column.labels)}
        by_value = {
            number(amount): str(index_of[_stored_key(label)])
            for amount, label in labels_by_value(column.labels).items()
        }
        index_of |= {_stored_key(spelling): int(index) for spelling, index in column.spellings}
        by_key = {text(label): str(index) for label, index in index_of.items()}
        index = first_of(by_key, f"{first_of(by_value, of=value)}", of=key)
        return first_of({f"NOT {is_blank}": f"{index}"})
    fits = f"{is_too_large(value, column.kind is Kind.DATE)} = 0"
    if column.kind is Kind.LOGICAL:
        fits = _among(value, "01")
    return first_of({f"NOT {is_blank} AND {fits}": f"{value}"})
