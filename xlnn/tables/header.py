"""Finding the rows that name the columns."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from xlnn.errors import DataError
from xlnn.tables import limits
from xlnn.tables.cells import Cell, Row, is_blank, loose_key, name_key, shown
from xlnn.tables.meaning import CellType, meaning_of
from xlnn.tables.number_text import PADDED_CODE, split_unit
from xlnn.tables.table import Origin
from xlnn.values import YEARS, mostly

ROWS_TO_SEARCH = 60
_ROWS_AS_EVIDENCE = 20
_MOST_CAPTIONS = 8
_FEW_PERIODS = 3
_MOST_UNEVEN = 1.2
"""A scale's longest step over its shortest."""
_MOST_ROWS_OF_UNITS = 3
_UNIT_WITH_A_NUMBER = re.compile(r"(?:1 ?/|1[,. ]?000 ?)[^\d.,]\D*")
_DATA = (CellType.NUMBER, CellType.DATE, CellType.LOGICAL)

_Shape = dict[int, CellType]
"""The type of each cell that a row fills, by its column's index."""


class Head(NamedTuple):
    """The top of a table, down to the first rows of data."""

    titles: int
    """How many rows above the header are left out."""
    header: Row
    rows: Sequence[Row]
    groups: Sequence[Row] = ()
    """The header's upper rows, each with a cell over every column that it spans."""
    units: Sequence[Row] = ()
    """Rows of units, or other words, between the names and the data."""

    @property
    def names(self) -> list[str]:
        """One for each column, such as Inlet Temp for Temp under Inlet."""
        columns = zip_longest(*(map(name_in, row.cells) for row in (*self.groups, self.header)))
        return [" ".join(dict.fromkeys(filter(None, parts))) for parts in columns]

    @property
    def last_number(self) -> int:
        return [self.header, *self.units][-1].number


def find_head(origin: Origin, rows: Sequence[Row], merged: Sequence[Row] = ()) -> Head:
    """`rows` are a table's first that are not empty, and `merged` the same with merged cells filled in."""
    if not rows:
        raise DataError(f"{origin} is empty. It needs a row of column names, and the data under it.")
    for row in rows[:ROWS_TO_SEARCH]:
        limits.check_size(str(origin), 0, sum(not is_blank(cell) for cell in row.cells))
    head = likely_head(rows, origin.wanted, merged)
    if not head.groups:
        _check_not_data(origin, [head.header, *head.rows])
    return head


def likely_head(rows: Sequence[Row], wanted: Sequence[str], merged: Sequence[Row] = ()) -> Head:
    index = _header_index(rows, wanted)
    if index and (higher := _head_at(index - 1, rows, merged or rows)).groups and _has_units(higher):
        index -= 1  # the row of units was the widest
    while _is_over_names(head := _head_at(index, rows, merged or rows)):
        index += 1
    while len(head.units) < _MOST_ROWS_OF_UNITS and _has_units(head):
        head = head._replace(rows=head.rows[1:], units=[*head.units, head.rows[0]])
    return head


def _head_at(index: int, rows: Sequence[Row], merged: Sequence[Row]) -> Head:
    """The header that ends at this row, with as many rows above it as its names need."""
    head = Head(index, rows[index], rows[index + 1 :])
    while (top := head.titles) and rows[top - 1].number + 1 == rows[top].number:
        if (groups := _groups_in(merged[top - 1], head)) is None:
            break
        head = head._replace(titles=top - 1, groups=[groups, *head.groups])
    return head


def name_in(cell: Cell) -> str:
    return shown(cell).lstrip("\ufeff").strip()


def has_names(row: Row, names: Sequence[str]) -> bool:
    return {loose_key(name_in(cell)) for cell in row.cells}.issuperset(map(loose_key, names))


def _header_index(rows: Sequence[Row], wanted: Sequence[str] = ()) -> int:
    """The header's index among a table's first rows that are not empty. Titles may stand above it."""
    shapes = [_shape(row) for row in rows[:ROWS_TO_SEARCH]]
    width = sorted(map(len, shapes))[len(shapes) * 3 // 4]
    wide = [index for index, shape in enumerate(shapes) if 2 * len(shape) > width]
    under_captions = (index for index in reversed(wide[1:]) if _is_under_captions(rows, shapes, index))
    header = next(under_captions, wide[0])
    if header and _is_sparse_header(rows, shapes, header - 1):
        header -= 1
    return next((index for index in (header, *wide) if has_names(rows[index], wanted)), header)


def _repeated(names: Mapping[int, str]) -> list[int]:
    counts = Counter(map(name_key, names.values()))
    return [index for index, name in names.items() if name and counts[name_key(name)] > 1]


def _groups_in(upper: Row, head: Head) -> Row | None:
    """What a row above the header adds to its names. None if they need nothing, or the row is a title."""
    filled = {
        index
        for row in head.rows[:ROWS_TO_SEARCH]
        for index, cell in enumerate(row.cells)
        if not is_blank(cell)
    }
    names = dict.fromkeys(filled, "") | dict(enumerate(head.names))
    # Over a column with no data, the upper cell is only a remark.
    own = [name_in(_cell(upper, index)) if index in filled else "" for index in range(max(names) + 1)]
    lacking = [index for index in filled if own[index] and not names[index]]
    if len(_shape(upper)) < 2:
        return None
    spans = _spread(["" if index in lacking else name for index, name in enumerate(own)], lacking)
    repeats = _repeated(names)
    if repeats:
        are_groups = all(spans[index] for index in repeats)
    else:
        are_groups = bool(lacking) and len(set(spans) - {""}) > 1
    if not (are_groups or lacking):
        return None
    cells = []
    for index, own_name in enumerate(own):
        if index in lacking:
            cells.append(own_name)
        elif are_groups and names.get(index):
            cells.append(spans[index])
        else:
            cells.append("")
    return Row(upper.number, cells)


def _spread(names: list[str], stops: Collection[int]) -> list[str]:
    """Each group's name over all its columns. Unless it is merged, the last is as wide as the others."""
    if any(name and name == after for name, after in pairwise(names)):
        return names
    starts = [index for index, name in enumerate(names) if name]
    spans = list(names)
    widest = 0
    for start in starts:
        end = min(
            (index for index in (*starts, *stops) if index > start),
            default=min(start + (widest or len(names)), len(names)),
        )
        spans[start:end] = [names[start]] * (end - start)
        widest = max(widest, end - start)
    return spans


def _is_over_names(head: Head) -> bool:
    """Whether the header so far names groups of columns, and the next row the columns in them."""
    if len(head.rows) < 2 or head.rows[0].number > head.header.number + 1:
        return False
    names = Row(0, head.names)
    upper = {index: name_in(_cell(names, index)) for index in _shape(head.rows[0])}
    has_gap = any(not name and any(names.cells[:index]) for index, name in upper.items())
    return (has_gap or bool(_repeated(upper))) and _names_over_data(head.rows, periods=True) > 0


def _has_units(head: Head) -> bool:
    """Whether the first row under the names has words such as m and kN over numbers."""
    names = Row(0, head.names)
    if len(head.rows) < 2 or any(is_blank(_cell(names, index)) for index in _shape(head.rows[0])):
        return False
    words = {cell for cell in head.rows[0].cells if _type_of(cell) is CellType.WORD}
    found = _names_over_data(head.rows)
    return found > 1 or found == len(words) > 0  # "Ann, absent" is data


def _names_over_data(rows: Sequence[Row], periods: bool = False) -> int:
    """How many different names the first row has over numbers or dates. 0 if any cell is like the data.

    With `periods`, several years or dates are names too.
    """
    row, *body = rows[:_ROWS_AS_EVIDENCE]
    names = set()
    years = 0
    for index, cell_type in _shape(row).items():
        cell = row.cells[index]
        below = [under for other in body if not is_blank(under := _cell(other, index))]
        is_over_data = mostly(meaning_of(under).type in _DATA for under in below)
        if periods and is_over_data and _is_period(cell) and not any(map(_is_period, below)):
            years += 1
        elif cell_type is not CellType.DASH and not _is_name(cell, below):
            return 0
        if is_over_data and cell_type is not CellType.DASH:
            names.add(cell)
    return 0 if years == 1 else len(names)


def _is_period(cell: Cell) -> bool:
    meaning = meaning_of(cell)
    return meaning.type is CellType.DATE or meaning.american in YEARS


def _is_name(cell: Cell, below: Sequence[Cell]) -> bool:
    """Whether a cell could name those below it. 16 kg cannot, but 1/min or 1000 t over bare numbers can."""
    if not isinstance(cell, str) or cell in below:
        return False
    if _UNIT_WITH_A_NUMBER.fullmatch(cell):
        return not any(letter.isalpha() for under in below if isinstance(under, str) for letter in under)
    return _type_of(cell) is CellType.WORD and not split_unit(cell)


def _check_not_data(origin: Origin, rows: Sequence[Row]) -> None:
    """Refuse a first row that is data like the rows under it, rather than use it as names."""
    if _are_amounts(rows):
        found = "numbers or dates"
    elif _are_labels(rows, _shape(rows[0])):
        found = "labels like those under it"
    else:
        return
    raise DataError(
        f"{origin.line(rows[0].number)} holds {found} where the names of the columns should be. "
        "Add a row above the data that names each column in words."
    )


def _shape(row: Row) -> _Shape:
    return {index: _type_of(cell) for index, cell in enumerate(row.cells) if not is_blank(cell)}


def _type_of(cell: Cell) -> CellType:
    """SAND is Danish for TRUE, but far more often a name."""
    return CellType.WORD if cell == "SAND" else meaning_of(cell).type


def _cell(row: Row, index: int) -> Cell:
    return row.cells[index] if index < len(row.cells) else None


def _is_under_captions(rows: Sequence[Row], shapes: Sequence[_Shape], index: int) -> bool:
    """Whether this row is the header, and the rows above it are captions such as "Exported: | Monday"."""
    shape = shapes[index]
    above = shapes[:index]
    widest = max(map(len, above))
    is_all_words = all(cell_type is CellType.WORD for cell_type in shape.values())
    if not is_all_words or len(shape) < widest or index == len(shapes) - 1:
        return False
    stands_apart = rows[index].number > rows[index - 1].number + 1
    names_amounts = _names_amounts(shape, shapes[index + 1 : index + _ROWS_AS_EVIDENCE])
    if len(shape) > widest:
        return names_amounts or (stands_apart and widest <= 2)
    are_captions = all(caption[min(caption)] is CellType.WORD for caption in above)
    return widest <= 2 and index <= _MOST_CAPTIONS and are_captions and stands_apart and names_amounts


def _is_sparse_header(rows: Sequence[Row], shapes: Sequence[_Shape], index: int) -> bool:
    """Whether this row, which names only some columns, stands right on top of the data."""
    shape, next_shape = shapes[index : index + 2]
    is_adjacent = rows[index + 1].number == rows[index].number + 1
    is_title = list(shape) == [min(next_shape)]
    is_over_data = _names_amounts(shape, [next_shape]) or _are_labels(rows[index + 1 :], shape)
    return is_adjacent and not is_title and is_over_data


def _are_labels(rows: Sequence[Row], indices: Collection[int]) -> bool:
    """Whether the first row's cell in each of these columns is one of its labels, and so no name."""
    first, *rest = rows[:ROWS_TO_SEARCH]
    body = [row for row in rest if row.cells != first.cells]  # a header may come again on each page
    for index in indices:
        labels = {cell for row in body if not is_blank(cell := _cell(row, index))}
        if _cell(first, index) not in labels or len(labels) < 2:  # a ticked box often holds its name
            return False
    return len(indices) > 1


def _are_amounts(rows: Sequence[Row]) -> bool:
    """Whether the first row has numbers or dates that are data, and not names such as years."""
    header, *body = rows[:_ROWS_AS_EVIDENCE]
    shape = _shape(header)
    words = [index for index, cell_type in shape.items() if cell_type is CellType.WORD]
    amounts = [
        meaning_of(header.cells[index]).american
        for index, cell_type in shape.items()
        if cell_type in _DATA and _blends_in(header, body, index)
    ]
    if not amounts or _are_periods_across(header, body):
        return False
    steps = [after - before for before, after in pairwise(amounts)]
    if _names_amounts(shape, list(map(_shape, body))) and (len(words) >= len(amounts) or min(steps) > 0):
        return False
    is_a_scale = len(steps) > 1 and 0 < max(steps) < _MOST_UNEVEN * min(steps)  # such as years or wavelengths
    are_two_years = steps == [1] and YEARS[0] < amounts[0] < YEARS[-1]
    a_word_recurs = any(_cell(row, index) == header.cells[index] for index in words for row in body)
    return not words or a_word_recurs or not (is_a_scale or are_two_years)


def _are_periods_across(header: Row, body: Sequence[Row]) -> bool:
    """Whether most of the row is dates or years, each another, with none of their kind under them."""
    cells = {index: header.cells[index] for index in _shape(header)}
    periods = [
        cell
        for index, cell in cells.items()
        if _is_period(cell) and 2 * sum(_is_period(_cell(row, index)) for row in body) < len(body)
    ]
    return len(set(periods)) == len(periods) > max(_FEW_PERIODS, len(cells) / 2)


def _names_amounts(shape: _Shape, below: Sequence[_Shape]) -> bool:
    """Whether a word stands above a column that is mostly numbers or dates."""
    words = (index for index, cell_type in shape.items() if cell_type is CellType.WORD)
    return any(mostly(row[index] in _DATA for row in below if index in row) for index in words)


def _blends_in(header: Row, body: Sequence[Row], index: int) -> bool:
    """Whether a number in the first row is like those under it. A name such as 007 is not."""
    cells = [_cell(row, index) for row in (header, *body)]
    is_padded = [isinstance(cell, str) and bool(PADDED_CODE.fullmatch(cell)) for cell in cells]
    return not is_padded[0] or any(is_padded[1:])
