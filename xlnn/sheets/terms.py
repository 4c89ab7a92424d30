"""The parts of formulas that the calculator, the row formulas and the worksheet functions have in common."""

import math
from collections.abc import Callable

from xlnn.columns.coding import Coding, TargetColumn
from xlnn.columns.dataset import Kind
from xlnn.columns.features import DAYS_TO_1900
from xlnn.expressions import Operand, Term, clipped
from xlnn.sheets.block import Extra
from xlnn.values import LOOK_ALIKES


def plain_text(cells: Term, look_alikes: str) -> Term:
    """The cells as trimmed text, with those of `LOOK_ALIKES` that are given made plain."""
    text = f'{cells}&""'
    for letter in look_alikes:
        text = f"SUBSTITUTE({text},{_literal(letter)},{_literal(LOOK_ALIKES[letter])})"
    return Term(f"TRIM({text})")


def key_of(cells: Term, look_alikes: str) -> Term:
    """`formula_key` as a formula."""
    return plain_text(cells, look_alikes).within("LOWER")


def _literal(text: str) -> str:
    if text and not text.isprintable():
        return f"CHAR({ord(text)})" if text.isascii() else f'"{text}"'
    return '"' + text.replace('"', '""') + '"'


def look_alikes_in(coding: Coding) -> str:
    """Those that a stored label or spelling has."""
    letters = _stored_letters(coding)
    return "".join(letter for letter in LOOK_ALIKES if letter in letters)


def look_alikes_for(coding: Coding) -> str:
    """Those that could hide a blank, or a stored text, in a user's cell."""
    letters = {"", " ", *(LOOK_ALIKES.get(letter, letter) for letter in _stored_letters(coding))}
    return "".join(letter for letter, plain in LOOK_ALIKES.items() if plain in letters)


def _stored_letters(coding: Coding) -> set[str]:
    return {
        letter
        for column in coding.inputs
        for text in (*column.labels, *column.missing, *dict(column.spellings))
        if isinstance(text, str)
        for letter in text
    }


def shown_amount(amount: Operand, target: TargetColumn, cell: Callable[[Extra], Term]) -> Term:
    """An amount within its target's bounds, whose cells `cell` gives, and as the workbook counts dates."""
    low = cell(Extra.FLOOR) if math.isfinite(target.low) else None
    amount = clipped(amount, low, cell(Extra.CEILING) if math.isfinite(target.high) else None)
    shown: Term = amount - DAYS_TO_1900 if target.kind is Kind.DATE else amount
    return shown
