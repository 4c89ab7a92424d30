"""The look that all sheets share."""

import math
from collections.abc import Iterable

from xlnn.sheets.cells import Style

NAVY = "#1F3864"
BLUE = "#2F6DB5"
ORANGE = "#D9730D"
GREY = "#6B7280"

TITLE = Style(bold=True, size=16, colour=NAVY)
HEADING = Style(bold=True, size=12, colour=NAVY)
HEADER = Style(bold=True, fill="#DDE5F3")
LABEL = Style(bold=True)
REMARK = Style(colour=GREY)
WARNING = Style(colour="#B42318")
ENTRY = Style(fill="#FFF8DC")
RESULT = Style(bold=True, fill="#E3F2E1")

PROBABILITY = Style(number_format="0.0%")
DATE = Style(number_format="yyyy-mm-dd")


def amounts(scale: float) -> Style:
    """Numbers that vary by about `scale`, with the decimals that tell them apart."""
    if not 1e-4 <= scale < 1e11:
        return Style(number_format="0.000E+00")
    decimals = max(0, 3 - math.floor(math.log10(scale)))
    return Style(number_format="#,##0" + ("." + "0" * decimals if decimals else ""))


def width_for(texts: Iterable[str]) -> float:
    """A column width, in characters, that shows these texts in bold unless they are very long."""
    return min(max(13, 1.1 * max(map(len, texts)) + 2), 40)
