"""The worksheet functions of functions.lambda, as defined names.

They are LAMBDAs because those travel in the file. An add-in's function would break in a workbook that is
passed on, and xlwings' functions run only on Windows.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import resources
from typing import Any

from xlnn.expressions import Operand, Term
from xlnn.model import (
    CODED_KINDS,
    DAYS_TO_1900,
    FEATURES,
    MONTHS_AND_DAYS,
    UNUSUAL,
    Kind,
    Output,
    Task,
    checks,
    explanation,
    first_day,
    hidden_cell,
)
from xlnn.sheets import block
from xlnn.sheets.terms import plain_text
from xlnn.values import LOOK_ALIKES

_NEWER_FUNCTIONS = "BYROW|DROP|HSTACK|ISOMITTED|LAMBDA|LET|MAKEARRAY|MAP|REDUCE|SEQUENCE|TAKE|VSTACK|XMATCH"
_DEFINITION = re.compile(r"^(\w+) = (LAMBDA\((?:.|\n)*?\));$", re.MULTILINE)


@dataclass(frozen=True)
class Lambda:
    name: str
    formula: str
    """With its `=`, as typed into Name Manager in English."""

    @property
    def stored(self) -> str:
        """The formula as an .xlsx file stores it."""
        formula = re.sub(rf"\b({_NEWER_FUNCTIONS})\(", r"_xlfn.\1(", self.formula)
        formula = re.sub(r"\bp_\w+", r"_xlpm.\g<0>", formula)
        return re.sub(r"\[_xlpm\.(\w+)\]", r"_xlop.\1", formula)


def _placeholders() -> dict[str, object]:
    def terms(names: str) -> list[Term]:
        return [Term(f"p_{name}") for name in names.split()]

    features = {kind: feature(*terms("x a b")) for kind, feature in FEATURES.items()}
    parts = {"": (0, 0)} | {part: adds(*terms("own first")) for part, adds in MONTHS_AND_DAYS.items()}
    outputs = {output: output.apply(*terms("sums")) for output in Output if output is not Output.SOFTMAX}
    ends = {
        output: output.interval_end(*terms("amount centre offset"))
        for output in Output
        if output.is_regression
    }
    clippings = checks.clippings(*terms("amounts floor ceiling"))
    return {
        **{line.name: line.row + 1 for line in block.Line},
        **{extra.name: extra for extra in block.Extra},
        **{flaw.name: words for flaw, words in checks.FLAW_WORDS.items()},
        "FORMAT_VERSION": block.FORMAT_VERSION,
        "END": block.END,
        "LONGEST_NOTE": checks.LONGEST_NOTE,
        "TAKEN_AS_TYPICAL": checks.TAKEN_AS_TYPICAL,
        "UNUSUAL": UNUSUAL,
        "AT_FLOOR": checks.AT_FLOOR,
        "AT_CEILING": checks.AT_CEILING,
        "IS_AT_FLOOR": clippings[checks.AT_FLOOR],
        "IS_AT_CEILING": clippings[checks.AT_CEILING],
        "MOST_EXACT_INPUTS": explanation.MOST_EXACT_INPUTS,
        "ORDER_STEPS": explanation.ORDER_STEPS,
        "SHUFFLE_KEY": explanation.shuffle_key(*terms("order place inputs")),
        "TASKS": _column(Task),
        "FUNCTIONS": _column(Output),
        "KINDS": _column(Kind),
        "CODED_KINDS": _column(CODED_KINDS),
        "DAYS_TO_1900": DAYS_TO_1900,
        "PLAIN": plain_text(Term("p_text"), "".join(LOOK_ALIKES)),
        "IS_TOO_LARGE": checks.is_too_large(*terms("number is_date")),
        "IS_OUTSIDE": checks.is_outside(Term("p_read") + 0, *terms("low high")),
        "FEATURES": _choice("p_kinds", features),
        "MONTHS": _choice("p_parts", {part: months for part, (months, _) in parts.items()}),
        "DAYS": _choice("p_parts", {part: days for part, (_, days) in parts.items()}),
        "FIRST_DAY": first_day(*terms("months")),
        "HIDDEN": hidden_cell(*terms("sum")),
        "OUTPUTS": _choice("p_function", outputs),
        "INTERVAL_END": _choice("p_function", ends),
    }


def _column(words: Iterable[str]) -> str:
    return "{" + ";".join(f'"{word}"' for word in words) + "}"


def _choice(chosen: str, terms: Mapping[Any, Operand]) -> str:
    """The term for the word in `chosen`, or else the first. NN_WHOLE has refused any unknown word."""
    first = formula = f"{next(iter(terms.values()))}"
    for word, term in terms.items():
        if f"{term}" != first:
            formula = f'IF({chosen}="{word}",{term},{formula})'
    return formula


def _read_lambdas() -> tuple[Lambda, ...]:
    placeholders = _placeholders()
    source = resources.files("xlnn.sheets").joinpath("functions.lambda").read_text("utf-8")
    return tuple(
        Lambda(name, "=" + _compact(body.format(**placeholders)))
        for name, body in _DEFINITION.findall(source)
    )


def _compact(formula: str) -> str:
    """Drop the white space outside quotes."""
    return re.sub(r'("[^"]*")|\s+', lambda match: match[1] or "", formula)


LAMBDAS = _read_lambdas()
"""In an order in which they can be defined."""
