"""Reading goals and conditions from text. Nothing is ever evaluated.

A name may hold any character, a + or an = too, so the longest name of a column is matched at each point.
"""

import datetime as dt
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias

from xlnn.errors import OptionError
from xlnn.messages import Option, listed, quoted
from xlnn.model import Coding, Kind, Task, is_too_large
from xlnn.optimisation.aims import Aims, Condition, Goal, Quantity, Sense, Term
from xlnn.tables import loose_key, serial
from xlnn.values import Label, as_text

Texts: TypeAlias = str | Iterable[str] | Mapping[str, object]
"""One text or several. A mapping stands for texts of the form name=value."""

_MOST_TEXTS = 100
_LONGEST_TEXT = 2000
_NUMBER = re.compile(r"(\d+(?:[.,]\d*)?|[.,]\d+)(e[-+]?\d+)?( ?%)?", re.ASCII | re.IGNORECASE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?", re.ASCII)
_MAY_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_AT_MOST = ("<=", "≤")
_AT_LEAST = (">=", "≥")
_EQUALS = ("==", "=")


class _UnreadableError(Exception):
    """Its message says what is wrong with the text."""


def parse_aims(coding: Coding, given: Mapping[str, Texts], threshold: float = 0.5) -> Aims:
    """`given` holds the texts of any of the options max, min, near and where."""
    goals = []
    conditions = []
    for option, texts in given.items():
        for text in _listed(option, texts):
            reader = _Reader(coding, " ".join(text.split()))
            try:
                if option == "where":
                    conditions.append(reader.condition(threshold))
                else:
                    goals.append(reader.goal(Sense[option.upper()]))
            except _UnreadableError as problem:
                raise OptionError(Option(option), f" cannot use {quoted(text)}: {problem}.") from None
    return Aims(tuple(goals), tuple(conditions))


def goal_columns(names: Sequence[str], given: Mapping[str, Texts]) -> list[str]:
    """The columns that goals name on their own, rather than in a sum, before their kinds are known."""
    found = []
    for option in ("max", "min", "near"):
        for text in _listed(option, given.get(option, ())):
            text = " ".join(text.split())
            for start in (text, re.sub(r"^[Pp]\( ?", "", text)):
                match = _longest_name(names, start)
                if match and start[match[1] :].lstrip()[:1] in ("", "="):
                    found.append(names[match[0]])
                    break
    return list(dict.fromkeys(found))


def parse_value(text: str, what: str) -> float:
    """A number, a percentage or a date such as 2026-03-31. `what` names its field in a message."""
    reader = _Reader(Coding((), (), Task.REGRESSION), text.strip())
    try:
        sign = reader.sign() or 1
        value = reader.number()
        if value is None or reader.rest:
            raise _UnreadableError("it is not a number, or a date such as 2026-03-31")
    except _UnreadableError as problem:
        raise OptionError(f"{what} cannot be {quoted(text)}: {problem}.") from None
    return sign * value


def _listed(option: str, texts: Texts) -> list[str]:
    if isinstance(texts, Mapping):
        texts = [
            f"{name}={as_text(value) if isinstance(value, bool) else value}" for name, value in texts.items()
        ]
    found = list(texts) if isinstance(texts, Iterable) and not isinstance(texts, str) else [texts]
    are_texts = all(isinstance(text, str) and len(text) <= _LONGEST_TEXT for text in found)
    if len(found) > _MOST_TEXTS or not are_texts:
        raise OptionError(
            Option(option), f" takes up to {_MOST_TEXTS} texts of {_LONGEST_TEXT:,} characters."
        )
    return found


def _longest_name(names: Sequence[str], text: str) -> tuple[int, int] | None:
    """The index of the longest name that starts the text, and its length there. Exact spelling wins a tie."""
    matches = []
    for index, name in enumerate(names):
        name = " ".join(name.split())
        start = text[: len(name)]
        ends_in_word = start[-1:].isalnum() and text[len(name) : len(name) + 1].isalnum()
        if loose_key(start) == loose_key(name) and not ends_in_word:
            matches.append((len(name), start == name, index))
    if not matches:
        return None
    length, _, index = max(matches)
    return index, length


@dataclass
class _Reader:
    """A recursive-descent parser. `rest` is the text that it has not read yet."""

    coding: Coding
    rest: str

    def goal(self, sense: Sense) -> Goal:
        if term := self._labelled():
            return Goal(Quantity.of(self.coding, term), Sense.MAX if sense is Sense.NEAR else sense)
        terms, constant = self._sum()
        value = 0.0
        if sense is Sense.NEAR:
            if not self._take(*_EQUALS):
                raise _UnreadableError("it needs a value to be close to, as in Thickness=2.5")
            others, value = self._sum()
            terms += _negated(others)
        return Goal(self._finished(terms), sense, value - constant)

    def condition(self, threshold: float) -> Condition:
        text = self.rest
        if term := self._labelled():
            least = 1.0
            if term.is_target:  # the least probability with which the class is sure to be the predicted one
                least = threshold if self.coding.task is Task.TWO_CLASSES else 0.5
                least = (1 - least if term.label == 0 else least) + 1e-6
            return Condition(Quantity.of(self.coding, term), text, low=least)
        terms, constant = self._sum()
        relation = self._take(*_AT_MOST, *_AT_LEAST, *_EQUALS)
        if not relation:
            raise self._expected("=, <= or >=")
        others, limit = self._sum()
        limit -= constant
        low = -math.inf if relation in _AT_MOST else limit
        high = math.inf if relation in _AT_LEAST else limit
        if not terms:  # as in 15 <= Slump
            return Condition(self._finished(others), text, -high, -low)
        return Condition(self._finished(terms + _negated(others)), text, low, high)

    def sign(self) -> int | None:
        if self._take("+"):
            return 1
        return -1 if self._take("-", "−") else None

    def number(self) -> float | None:
        if date := _DATE.match(self.rest):
            with suppress(ValueError):
                moment = dt.datetime.fromisoformat(date[0])
                self._take(date[0])
                return serial(moment)
            raise _UnreadableError(f"there is no such date as {date[0]}")
        if not (match := _NUMBER.match(self.rest)):
            return None
        digits, exponent, percent = match.groups("")
        if _MAY_BE_THOUSANDS.fullmatch(digits):
            raise _UnreadableError(
                f"write {digits} as {digits.replace(',', '')} or {digits.replace(',', '.')}"
            )
        number = float(digits.replace(",", ".") + exponent) / (100 if percent else 1)
        if is_too_large(number, is_date=False):
            raise _UnreadableError(f"{match[0]} is too large")
        self._take(match[0])
        return number

    def _finished(self, terms: list[Term]) -> Quantity:
        if self.rest:
            raise self._expected("its end")
        if not terms:
            raise _UnreadableError("it names no column")
        return Quantity.of(self.coding, *terms)

    def _sum(self) -> tuple[list[Term], float]:
        """The terms, and the sum of the bare numbers among them."""
        terms = []
        constant = 0.0
        sign = self.sign() or 1
        while True:
            term, factor = self._product()
            if term:
                terms.append(term._replace(weight=sign * factor))
            else:
                constant += sign * factor
            if not (sign := self.sign() or 0):
                return terms, constant

    def _product(self) -> tuple[Term | None, float]:
        """At most one column, and the numbers that it is multiplied or divided by."""
        term = None
        factor = 1.0
        operator: str | None = "*"
        while operator:
            may_be_column = term is None and operator != "/"
            if may_be_column and (column := self._amount()):
                term = column
            elif (number := self.number()) is not None and (number or operator != "/"):
                factor = factor / number if operator == "/" else factor * number
            elif may_be_column:
                raise self._expected(f"a number or one of {listed(self._names, most=12)}")
            else:
                raise _UnreadableError("columns can only be added up, and multiplied or divided by a number")
            operator = self._take("*", "×", "/")
        return term, factor

    def _amount(self) -> Term | None:
        """A column of numbers, or a class's probability."""
        if not (term := self._column()):
            return self._probability()
        labels = self._labels(term)
        if term.is_target and len(labels) == 2:
            return term._replace(label=1)
        if labels and self._kind(term) is not Kind.LOGICAL:
            example = term._replace(label=0).name(self.coding)
            raise _UnreadableError(f"{term.name(self.coding)} holds labels, so name one, as in {example}")
        return term

    def _probability(self) -> Term | None:
        if not self._take("P(", "p("):
            return None
        term = self._column()
        if not (term and term.is_target and self._labels(term) and self._take(*_EQUALS)):
            raise _UnreadableError("P takes a target and one of its classes, as in P(Approved=yes)")
        labels = self._labels(term)
        if not (match := _longest_name([f"{as_text(label)})" for label in labels], self.rest)):
            raise self._no_such_label(term)
        self._take(self.rest[: match[1]])
        return term._replace(label=match[0])

    def _labelled(self) -> Term | None:
        """The whole text, if it is a column of labels, an = and a label."""
        ahead = _Reader(self.coding, self.rest)
        term = ahead._column()
        if not (term and self._labels(term) and ahead._take(*_EQUALS)):
            return None
        labels = list(map(loose_key, self._labels(term)))
        for text in (ahead.rest, ahead.rest.strip("\"'")):
            if loose_key(text) in labels:
                return term._replace(label=labels.index(loose_key(text)))
        raise self._no_such_label(term)

    def _column(self) -> Term | None:
        match = _longest_name(self._names, self.rest)
        number = _NUMBER.match(self.rest)
        if not match or (number and len(number[0]) > match[1]):
            return None
        index, length = match
        self._take(self.rest[:length])
        inputs = len(self.coding.inputs)
        return Term(index) if index < inputs else Term(index - inputs, is_target=True)

    @property
    def _names(self) -> list[str]:
        return [*self.coding.input_names, *self.coding.target_names]

    def _kind(self, term: Term) -> Kind:
        return (self.coding.targets if term.is_target else self.coding.inputs)[term.column].kind

    def _labels(self, term: Term) -> tuple[Label, ...]:
        if term.is_target:
            return self.coding.targets[term.column].labels
        if column := self.coding.category_columns.get(term.column):
            return column.labels
        return (False, True) if self._kind(term) is Kind.LOGICAL else ()

    def _take(self, *choices: str) -> str | None:
        """Pass over the first of these that the rest starts with, and any space after it."""
        for choice in choices:
            if self.rest.startswith(choice):
                self.rest = self.rest[len(choice) :].lstrip()
                return choice
        return None

    def _expected(self, what: str) -> _UnreadableError:
        return _UnreadableError(f"it needs {what} {f'at {quoted(self.rest)}' if self.rest else 'at its end'}")

    def _no_such_label(self, term: Term) -> _UnreadableError:
        labels = listed([quoted(as_text(label)) for label in self._labels(term)], most=12)
        return _UnreadableError(f"the labels of {term.name(self.coding)} are {labels}")


def _negated(terms: list[Term]) -> list[Term]:
    return [term._replace(weight=-term.weight) for term in terms]
