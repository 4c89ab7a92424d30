"""The look that all sheets share."""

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
