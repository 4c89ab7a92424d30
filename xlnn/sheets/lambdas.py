"""The worksheet functions of functions.lambda, as defined names."""

import re
from dataclasses import dataclass
from importlib import resources

from xlnn.columns import checks
from xlnn.sheets import block_layout as layout
from xlnn.tables.date_text import DAYS_BEFORE_1904

DAYS_TO_1900 = f"{DAYS_BEFORE_1904}*(YEAR(999)>1904)"
"""What to add to a date to count it from 1900: 1,462 in a workbook that counts from 1904, else 0."""

_NEWER_FUNCTIONS = "BYROW|DROP|ISOMITTED|LAMBDA|LET|MAP|REDUCE|SEQUENCE|TAKE|XMATCH"
_DEFINITION = re.compile(r"((?:^//.*\n)+)(\w+) = (LAMBDA\((?:.|\n)*?\));$", re.MULTILINE)


@dataclass(frozen=True)
class Lambda:
    name: str
    comment: str
    formula: str
    """With its `=`, as typed into Name Manager in English."""

    @property
    def stored(self) -> str:
        """The formula as an .xlsx file stores it."""
        formula = re.sub(rf"\b({_NEWER_FUNCTIONS})\(", r"_xlfn.\1(", self.formula)
        formula = re.sub(r"\bp_\w+", r"_xlpm.\g<0>", formula)
        return re.sub(r"\[_xlpm\.(\w+)\]", r"_xlop.\1", formula)


def _read_lambdas() -> tuple[Lambda, ...]:
    placeholders = {line.name: line.row + 1 for line in layout.Line} | {
        "FORMAT_VERSION": layout.FORMAT_VERSION,
        "END": layout.END,
        "DAYS_TO_1900": DAYS_TO_1900,
        "TOO_LARGE": f"{checks.TOO_LARGE:G}",
        "RANGE_SLACK": f"{checks.RANGE_SLACK:G}",
        "LONGEST_NOTE": checks.LONGEST_NOTE,
        "TAKEN_AS_TYPICAL": checks.TAKEN_AS_TYPICAL,
        **{flaw.name: words for flaw, words in checks.WORDS.items()},
    }
    source = resources.files("xlnn.sheets").joinpath("functions.lambda").read_text("utf-8")
    return tuple(
        Lambda(name, " ".join(comment.replace("//", "").split()), "=" + _compact(body.format(**placeholders)))
        for comment, name, body in _DEFINITION.findall(source)
    )


def _compact(formula: str) -> str:
    """Drop the white space outside quotes."""
    return re.sub(r'("[^"]*")|\s+', lambda match: match[1] or "", formula)


LAMBDAS = _read_lambdas()
"""In an order in which they can be defined."""
