"""The parts of formulas that the calculator, the row formulas and the worksheet functions have in common."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from openpyxl.utils import quote_sheetname

from xlnn.expressions import Operand, Term, clipped
from xlnn.model import (
    DAYS_TO_1900,
    PACKED_YEAR,
    CategoryColumn,
    Coding,
    DateParts,
    Join,
    Kind,
    PackedPeriod,
    Predictor,
    TargetColumn,
    hidden_cell,
    serial_of,
)
from xlnn.sheets.block import Block, Extra, Line, predicting_part
from xlnn.sheets.sheet import Area
from xlnn.values import LOOK_ALIKES, Label


def plain_text(cells: Term, look_alikes: str) -> Term:
    """The cells as trimmed text, with those of `LOOK_ALIKES` that are given made plain."""
    text = f'{cells}&""'
    for letter in look_alikes:
        text = f"SUBSTITUTE({text},{_literal(letter)},{_literal(LOOK_ALIKES[letter])})"
    return Term(f"TRIM({text})")


def key_of(cells: Term, look_alikes: str) -> Term:
    """`formula_key` as a formula."""
    return plain_text(cells, look_alikes).within("LOWER")


def as_array(cells: Term) -> Operand:
    """Given a plain range in an ordinary formula, IronCalc's ABS takes only one of its cells."""
    return cells + 0


def _literal(text: str) -> str:
    if text and not text.isprintable():
        return f"CHAR({ord(text)})" if text.isascii() else f'"{text}"'
    return '"' + text.replace('"', '""') + '"'


def look_alikes_in(coding: Coding) -> str:
    """The look-alike characters that a stored label or spelling has."""
    letters = _stored_letters(coding)
    return "".join(letter for letter in LOOK_ALIKES if letter in letters)


def look_alikes_for(coding: Coding) -> str:
    """The look-alike characters that could hide a blank, or a stored text, in a user's cell."""
    letters = {"", " ", *(LOOK_ALIKES.get(letter, letter) for letter in _stored_letters(coding))}
    return "".join(letter for letter, plain in LOOK_ALIKES.items() if plain in letters)


def _stored_letters(coding: Coding) -> set[str]:
    texts: list[Label] = []
    for column in coding.inputs:
        if isinstance(column, CategoryColumn):
            texts += column.labels
        texts += column.missing
        texts += [text for text, _ in column.spellings]
    return {letter for text in texts if isinstance(text, str) for letter in text}


def first_label(block: Block, coding: Coding, index: int) -> int:
    """The number that an input's first label is read as. Its others follow."""
    labels = block.labels(coding, index)
    assert labels
    if coding.category_columns[index].target_codes:
        return labels.row - block.line(Extra.TEXT).row + 1
    return labels.column - block.corner.column


def joined_number(
    join: Join, own: Term, cell: Callable[[Extra], Term], number_of: Callable[[int], Term]
) -> Operand:
    """A serial number or a count of periods, from a time's own number, its cells, and any input's number."""
    if isinstance(join, DateParts):
        (_, leading), *finer = join.parts
        return serial_of([(leading, own), *((part, number_of(index)) for index, part in finer)])
    multiple = cell(Extra.TIMES)
    if isinstance(join, PackedPeriod):
        return np.floor(own / PACKED_YEAR) * multiple + own
    return own * multiple + number_of(join.period_index)


def shown_amount(amount: Operand, target: TargetColumn, cell: Callable[[Extra], Term]) -> Term:
    """An amount within its target's bounds, whose cells `cell` gives, and as the workbook counts dates."""
    low = cell(Extra.FLOOR) if math.isfinite(target.low) else None
    high = cell(Extra.CEILING) if math.isfinite(target.high) else None
    amount = clipped(amount, low, high)
    shown: Term = amount - DAYS_TO_1900 if target.kind is Kind.DATE else amount
    return shown


class BlockTerms:
    """Terms for formulas on another sheet than that of the block, which starts at `corner`."""

    def __init__(self, predictor: Predictor, sheet_name: str, corner: Area) -> None:
        self.predictor = predictor
        self.coding = predictor.coding
        self.sheet_name = sheet_name
        self.block = replace(predicting_part(predictor), corner=corner.cell(0))
        self.look_alikes = look_alikes_for(self.coding)
        self.stored_look_alikes = look_alikes_in(self.coding)

    def reference(self, area: Area) -> Term:
        """Cells of the block's sheet."""
        sheet = self.sheet_name if self.sheet_name == "Network" else quote_sheetname(self.sheet_name)
        return Term(f"{sheet}!{area.a1(absolute=True)}", is_lone=area.rows * area.columns == 1)

    def line(self, line: Line | Extra, indices: int | range | None = None) -> Term:
        """All of a line's values, or some."""
        if isinstance(indices, range):
            return self.reference(self.block.line(line, indices.start, len(indices)))
        return self.reference(self.block.line(line, indices or 0, None if indices is None else 1))

    def says(self, line: Line | Extra, word: str, indices: int | range | None = None) -> Operand:
        """Whether the line's cells hold this word."""
        return self.line(line, indices) == Term(f'"{word}"')

    def positions(self, line: Line, indices: range | None = None) -> Term:
        """The positions of a line's values, counted from 1."""
        return Term(f"(COLUMN({self.line(line, indices)})-COLUMN({self.reference(self.block.corner)}))")

    def texts(self, part: int, count: int = 1, rows: int = 0) -> Term:
        """Columns of the `Extra.TEXT` lines."""
        first = self.block.extra_rows[Extra.TEXT].start
        return self.reference(self.block.area(first, part, count, rows or self.block.distinct_texts))

    def widened(self, values: str, span: range | None = None) -> str:
        """The values, spread from a column for each input to one for each coded input, or those of `span`."""
        is_whole = span is None or len(span) == len(self.coding.inputs)
        if is_whole and all(len(column.coded) == 1 for column in self.coding.inputs):
            return f"({values})"
        return f"MMULT({values},1*(TRANSPOSE({self.positions(Line.INPUT)})={self.line(Line.SOURCE, span)}))"

    def output_sums(self, scaled: Term, weights: Term, biases: Term) -> Term:
        """A column of sums for each row of the input layer, with these for the output layer's own."""
        first = self.reference(self.block.weights(0)) if self.predictor.network.hidden else weights
        return self.sums_after(Term(f"MMULT({first},TRANSPOSE({scaled}))"), weights, biases)

    def sums_after(self, totals: Term, weights: Term, biases: Term) -> Term:
        """The same, from the input layer's totals by the first layer's weights."""
        sizes = self.predictor.network.sizes
        hidden = range(len(sizes) - 2)
        for layer in hidden:
            values = hidden_cell(_sums(totals, self.reference(self.block.biases(layer)), sizes[layer]))
            following = weights if layer == hidden[-1] else self.reference(self.block.weights(layer + 1))
            totals = Term(f"MMULT({following},{values})")
        return _sums(totals, biases, sizes[-2])


def _sums(totals: Term, biases: Term, count: int) -> Term:
    sums: Term = totals / count + (biases if biases.is_lone else biases.within("TRANSPOSE"))
    return sums
