"""Finding the row that names the columns."""

from collections.abc import Collection, Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from xlnn.errors import DataError
from xlnn.tables import limits
from xlnn.tables.cells import Cell, Row, is_blank, loose_key, shown
from xlnn.tables.meaning import CellType, meaning_of
from xlnn.tables.number_text import PADDED_CODE
from xlnn.tables.table import Origin

ROWS_TO_SEARCH = 60
_ROWS_AS_EVIDENCE = 20
_MOST_CAPTIONS = 8
_DATA = (CellType.NUMBER, CellType.DATE, CellType.LOGICAL)

_Shape = dict[int, CellType]
"""The type of each cell that a row fills, by its place."""


class Head(NamedTuple):
    """A table's header, the number of title rows above it, and the first rows under it."""

    titles: int
    header: Row
    rows: Sequence[Row]


def find_head(origin: Origin, rows: Sequence[Row]) -> Head:
    if not rows:
        raise DataError(f"{origin} is empty. It needs a row of column names, and the data under it.")
    for row in rows[:ROWS_TO_SEARCH]:
        limits.check_size(str(origin), 0, sum(not is_blank(cell) for cell in row.cells))
    place = header_place(rows, origin.wanted)
    _check_not_data(origin, rows[place:])
    header = _with_merged_names(rows[place - 1 : ROWS_TO_SEARCH]) if place else rows[0]
    return Head(place, header, rows[place + 1 :])


def name_in(cell: Cell) -> str:
    return shown(cell).lstrip("\ufeff").strip()


def has_names(row: Row, names: Sequence[str]) -> bool:
    return {loose_key(name_in(cell)) for cell in row.cells}.issuperset(map(loose_key, names))


def header_place(rows: Sequence[Row], wanted: Sequence[str] = ()) -> int:
    """The header's place among a table's first rows that are not empty. Titles may stand above it."""
    shapes = [_shape(row) for row in rows[:ROWS_TO_SEARCH]]
    width = sorted(map(len, shapes))[len(shapes) * 3 // 4]
    wide = [place for place, shape in enumerate(shapes) if 2 * len(shape) > width]
    under_captions = (place for place in reversed(wide[1:]) if _is_under_captions(rows, shapes, place))
    header = next(under_captions, wide[0])
    if header and _is_sparse_header(rows, shapes, header - 1):
        header -= 1
    return next((place for place in (header, *wide) if has_names(rows[place], wanted)), header)


def _with_merged_names(rows: Sequence[Row]) -> Row:
    """In a header of two rows, a name that is merged across both is stored in the upper one."""
    above, header, *body = rows
    if above.number + 1 < header.number or len(_shape(above)) < 2:
        return header
    # Over a column with no data, the upper cell is only a remark.
    filled = {place for row in body for place, cell in enumerate(row.cells) if not is_blank(cell)}
    names = [cell if place in filled else None for place, cell in enumerate(above.cells)]
    pairs = zip_longest(header.cells, names)
    return Row(header.number, [upper if is_blank(cell) else cell for cell, upper in pairs])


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


def check_unique(origin: Origin, row_number: int, names: dict[int, str]) -> None:
    """Refuse a repeated name. `names` is keyed by the columns' numbers."""
    first_with: dict[str, int] = {}
    for number, name in names.items():
        first = first_with.setdefault(loose_key(name), number)
        if name and first != number:
            raise DataError(
                f'{origin.address(row_number, number)} repeats the name "{name}" of '
                f"{origin.address(row_number, first)}. Give each column a name of its own."
            )


def _shape(row: Row) -> _Shape:
    return {place: meaning_of(cell).type for place, cell in enumerate(row.cells) if not is_blank(cell)}


def _cell(row: Row, place: int) -> Cell:
    return row.cells[place] if place < len(row.cells) else None


def _is_under_captions(rows: Sequence[Row], shapes: Sequence[_Shape], place: int) -> bool:
    """Whether this row is the header, and the rows above it are captions such as "Exported: | Monday"."""
    shape, above = shapes[place], shapes[:place]
    widest = max(map(len, above))
    is_all_words = all(cell_type is CellType.WORD for cell_type in shape.values())
    if not is_all_words or len(shape) < widest or place == len(shapes) - 1:
        return False
    stands_apart = rows[place].number > rows[place - 1].number + 1
    names_amounts = _names_amounts(shape, shapes[place + 1 : place + _ROWS_AS_EVIDENCE])
    if len(shape) > widest:
        return names_amounts or (stands_apart and widest <= 2)
    are_captions = all(caption[min(caption)] is CellType.WORD for caption in above)
    return widest <= 2 and place <= _MOST_CAPTIONS and are_captions and stands_apart and names_amounts


def _is_sparse_header(rows: Sequence[Row], shapes: Sequence[_Shape], place: int) -> bool:
    """Whether this row, which names only some columns, stands right on top of the data."""
    shape, next_shape = shapes[place : place + 2]
    is_adjacent = rows[place + 1].number == rows[place].number + 1
    is_title = list(shape) == [min(next_shape)]
    is_over_data = _names_amounts(shape, [next_shape]) or _are_labels(rows[place + 1 :], shape)
    return is_adjacent and not is_title and is_over_data


def _are_labels(rows: Sequence[Row], places: Collection[int]) -> bool:
    """Whether the first row's cell at each place is one of its column's labels, and so no name."""
    first, *rest = rows[:ROWS_TO_SEARCH]
    body = [row for row in rest if row.cells != first.cells]  # a header may come again on each page
    for place in places:
        labels = {cell for row in body if not is_blank(cell := _cell(row, place))}
        if _cell(first, place) not in labels or len(labels) < 2:  # a ticked box often holds its name
            return False
    return len(places) > 1


def _are_amounts(rows: Sequence[Row]) -> bool:
    """Whether the first row has numbers or dates that are data, and not names such as years."""
    header, *body = rows[:_ROWS_AS_EVIDENCE]
    shape = _shape(header)
    words = [place for place, cell_type in shape.items() if cell_type is CellType.WORD]
    amounts = [
        meaning_of(header.cells[place]).american
        for place, cell_type in shape.items()
        if cell_type in _DATA and _blends_in(header, body, place)
    ]
    if not amounts:
        return False
    steps = [after - before for before, after in pairwise(amounts)]
    if _names_amounts(shape, list(map(_shape, body))) and (len(words) >= len(amounts) or min(steps) > 0):
        return False
    is_a_scale = len(steps) > 1 and 0 < max(steps) < 1.2 * min(steps)  # such as years or wavelengths
    are_two_years = steps == [1] and 1900 < amounts[0] < 2100
    a_word_recurs = any(_cell(row, place) == header.cells[place] for place in words for row in body)
    return not words or a_word_recurs or not (is_a_scale or are_two_years)


def _names_amounts(shape: _Shape, below: Sequence[_Shape]) -> bool:
    """Whether a word stands above a column that is mostly numbers or dates."""
    for place, cell_type in shape.items():
        cell_types = [row[place] in _DATA for row in below if place in row]
        if cell_type is CellType.WORD and 2 * sum(cell_types) > len(cell_types):
            return True
    return False


def _blends_in(header: Row, body: Sequence[Row], place: int) -> bool:
    """Whether a number in the first row is like those under it. A name such as 007 is not."""
    cells = [_cell(row, place) for row in (header, *body)]
    is_padded = [isinstance(cell, str) and bool(PADDED_CODE.fullmatch(cell)) for cell in cells]
    return not is_padded[0] or any(is_padded[1:])
