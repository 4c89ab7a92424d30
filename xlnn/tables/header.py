"""Finding the row that names the columns."""

from collections.abc import Sequence
from itertools import pairwise

from xlnn.errors import DataError
from xlnn.tables.cells import Cell, Row, is_blank, shown
from xlnn.tables.meaning import Sort, meaning_of
from xlnn.tables.table import Origin
from xlnn.values import match_key

ROWS_TO_SEARCH = 60
_ROWS_AS_EVIDENCE = 20
_MOST_CAPTIONS = 8
_DATA = (Sort.NUMBER, Sort.DATE, Sort.LOGICAL)

_Shape = dict[int, Sort]
"""The sort of each cell that a row fills, by its place."""


def name_in(cell: Cell) -> str:
    return shown(cell).lstrip("\ufeff").strip()


def find_header(rows: Sequence[Row]) -> int:
    """The header's place among a table's first rows that are not empty. Titles may stand above it."""
    shapes = [_shape(row) for row in rows[:ROWS_TO_SEARCH]]
    width = sorted(map(len, shapes))[len(shapes) * 3 // 4]
    header = next(place for place, shape in enumerate(shapes) if 2 * len(shape) > width)
    for place in range(header + 1, len(shapes) - 1):
        if _outranks(rows, shapes, place):
            header = place
    if header and _is_sparse_header(shapes[header - 1], shapes[header], rows[header - 1 : header + 1]):
        return header - 1
    return header


def check_header(origin: Origin, rows: Sequence[Row]) -> None:
    """Refuse a first row that is data like the rows under it, rather than use it as names."""
    header, *body = rows[:_ROWS_AS_EVIDENCE]
    shape, below = _shape(header), [_shape(row) for row in body]
    data = [place for place, sort in shape.items() if sort in _DATA]
    if not data or _names_amounts(shape, below):
        return
    words = [place for place, sort in shape.items() if sort is Sort.WORD]
    recurs = any(_cell(row, place) == header.cells[place] for place in words for row in body)
    if words and not recurs and _is_a_scale([header.cells[place] for place in data]):
        return
    raise DataError(
        f"{origin.line(header.number)} holds numbers or dates where the names of the columns should be. "
        "Add a row above the data that names each column in words."
    )


def check_unique(origin: Origin, row_number: int, names: dict[int, str]) -> None:
    """`names` is keyed by the columns' numbers."""
    first_with: dict[str, int] = {}
    for number, name in names.items():
        first = first_with.setdefault(match_key(name), number)
        if name and first != number:
            raise DataError(
                f'{origin.address(row_number, number)} repeats the name "{name}" of '
                f"{origin.address(row_number, first)}. Give each column a name of its own."
            )


def _shape(row: Row) -> _Shape:
    return {place: meaning_of(cell).sort for place, cell in enumerate(row.cells) if not is_blank(cell)}


def _cell(row: Row, place: int) -> Cell:
    return row.cells[place] if place < len(row.cells) else None


def _outranks(rows: Sequence[Row], shapes: Sequence[_Shape], place: int) -> bool:
    """Whether this row is the header, and the rows above it are captions such as "Exported: | Monday"."""
    shape, above = shapes[place], shapes[:place]
    widest = max(map(len, above))
    if len(shape) < widest or any(sort is not Sort.WORD for sort in shape.values()):
        return False
    stands_apart = rows[place].number > rows[place - 1].number + 1
    names_amounts = _names_amounts(shape, shapes[place + 1 : place + _ROWS_AS_EVIDENCE])
    if len(shape) > widest:
        return names_amounts or (stands_apart and widest <= 2)
    are_captions = all(caption[min(caption)] is Sort.WORD for caption in above)
    return widest == 2 and place <= _MOST_CAPTIONS and are_captions and stands_apart and names_amounts


def _is_sparse_header(shape: _Shape, next_shape: _Shape, rows: Sequence[Row]) -> bool:
    """Whether a row that names only some columns stands right on top of the data."""
    is_adjacent = rows[1].number == rows[0].number + 1
    is_title = list(shape) == [min(next_shape)]
    return is_adjacent and not is_title and _names_amounts(shape, [next_shape])


def _names_amounts(shape: _Shape, below: Sequence[_Shape]) -> bool:
    """Whether a word stands above a column that is mostly numbers or dates."""
    for place, sort in shape.items():
        sorts = [row[place] in _DATA for row in below if place in row]
        if sort is Sort.WORD and 2 * sum(sorts) > len(sorts):
            return True
    return False


def _is_a_scale(cells: Sequence[Cell]) -> bool:
    """Whether numbers rise evenly, as the years or wavelengths in a header do."""
    amounts = [meaning_of(cell).american for cell in cells]
    steps = [after - before for before, after in pairwise(amounts)]
    is_long_enough = len(steps) >= 2 or (steps == [1] and 1900 < amounts[0] < 2100)
    return is_long_enough and min(steps) > 0 and max(steps) < 1.2 * min(steps)
