"""Numbers with something added, as in 1.04M, 166 p or <1. The rest of the column tells them from labels."""

import re
from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from xlnn.arrays import Floats, distinct
from xlnn.plan.words import unit_in
from xlnn.tables import CellType, Column, Meaning, may_multiply, meaning_of, rough_amounts, split_unit
from xlnn.values import cell_precision, has_digits

_FLAGGED = re.compile(r"(.*\d%?)(?: [pebrfu]{1,2}| ?(?:\([a-zA-Z]\)|\[[a-zA-Z]\]|[*†‡]{1,3}))")
_BEYOND_LIMIT = re.compile(r"([<≤>≥])=? ?(.+)")
_ADDITION = re.compile(r"[^\W\d]|[<≤>≥*†‡]")
_FEW = 10
"""So few different values are labels, such as 1, 2 and >2."""
_LONGEST = 40
_THOUSAND = 1_000


class Qualifier(StrEnum):
    """Each with how it is read."""

    MULTIPLE = "K, M and their like as thousands and millions"
    FLAG = "a number with a flag, such as p for provisional, as that number"
    LIMIT = "a value below a limit as half of it, and one above a limit as the limit"


class Qualified(NamedTuple):
    qualifier: Qualifier
    meaning: Meaning
    factor: float = 1


def may_be_qualified(column: Column) -> bool:
    """A quick look, which spares most columns a second reading."""
    return any(isinstance(cell, str) and _ADDITION.search(cell) for cell in column.others)


def qualified_numbers(
    column: Column, meanings: Sequence[Meaning], allowed: Collection[Qualifier] | None
) -> dict[int, Qualified]:
    """By their index among the column's `others`. Unless told what is `allowed`, the column decides."""
    found = {}
    other_words = 0
    for index, (cell, meaning) in enumerate(zip(column.others, meanings, strict=True)):
        if meaning.type is CellType.WORD and isinstance(cell, str):
            if number := _qualified(cell.strip()):
                found[index] = number
            elif has_digits(cell):  # 12A beside 12B shows both to be codes
                other_words += 1
        if allowed is None and other_words > max(_FEW, len(found)):
            return {}
    if found and allowed is None:
        if 2 * other_words > len(found):  # they are labels
            return {}
        allowed = _likely(column.name, distinct(rough_amounts(column, meanings)), [*found.values()])
    return {index: number for index, number in found.items() if number.qualifier in (allowed or ())}


def _likely(name: str, bare: Floats, found: Sequence[Qualified]) -> list[Qualifier]:
    """`bare` holds the column's different plain numbers."""
    multiples = [number for number in found if number.qualifier is Qualifier.MULTIPLE]
    likely = [Qualifier.FLAG, Qualifier.LIMIT] if len(bare) + len(multiples) > _FEW else []
    if multiples and len(bare) + len(found) > _FEW and not unit_in(name):
        factors = {number.factor for number in multiples}
        sizes = [np.fmin(abs(number.meaning.american), abs(number.meaning.european)) for number in multiples]
        largest = np.abs(bare).max(initial=0)
        # 1.2K carries on from 950, but beside 295 the text 300 K is more likely in kelvins.
        carries_on = min(sizes) / _FEW**2 < largest and (
            largest >= _THOUSAND or (largest >= _THOUSAND / _FEW and min(sizes) < _FEW * _THOUSAND)
        )
        if len(factors) > 1 or carries_on:
            likely.append(Qualifier.MULTIPLE)
    return likely


def _qualified(text: str) -> Qualified | None:
    if len(text) > _LONGEST:
        return None
    if flagged := _FLAGGED.fullmatch(text):
        return _scaled(Qualifier.FLAG, flagged[1], 1)
    if beyond := _BEYOND_LIMIT.fullmatch(text):
        return _scaled(Qualifier.LIMIT, beyond[2], 0.5 if beyond[1] in "<≤" else 1)
    parts = split_unit(text)
    is_metres = text.endswith(" m") and text[0].isdigit()
    if parts and not is_metres and (factor := may_multiply(parts[1])):
        return _scaled(Qualifier.MULTIPLE, parts[0], factor)
    return None


def _scaled(qualifier: Qualifier, text: str, factor: float) -> Qualified | None:
    meaning = meaning_of(text)
    if meaning.type is not CellType.NUMBER:
        return None
    american, european = (
        amount if np.isnan(amount) else cell_precision(amount * factor)
        for amount in (meaning.american, meaning.european)
    )
    return Qualified(qualifier, Meaning(meaning.type, american, european), factor)
