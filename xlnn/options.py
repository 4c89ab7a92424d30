"""Every option, declared once. The command line, Python, the window and NNTRAIN all build on this."""

import difflib
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from enum import StrEnum
from functools import partial
from typing import Any, Literal, Self, TypedDict

from xlnn import option_types as types
from xlnn.errors import OptionError
from xlnn.messages import Option
from xlnn.values import Label


@dataclass(frozen=True)
class RecipeTraits:
    """What the data rules and the job need to know of a recipe. Its training is in `training.algorithms`."""

    searches: bool = False
    """Whether it chooses its own network. Such a recipe is tested by default, and refitted on all rows."""
    predicts_amounts: bool = True
    needs_clean_numbers: bool = False
    """Whether it refuses blanks, labels and constant inputs."""
    duplicates: str = "count"


RECIPES = {
    "auto": RecipeTraits(searches=True),
    "classic": RecipeTraits(needs_clean_numbers=True, duplicates="ignore"),
    "n42": RecipeTraits(predicts_amounts=False),
}
PERIODS = ("day", "week", "month", "quarter", "year")
_TUNABLE = ("auto", "classic")
_ABOVE_ZERO = sys.float_info.min
_SHARE = types.Number("a share from 0 to below 1", below=1)
_PENALTY = types.Number("a number from 0")


class Section(StrEnum):
    """Where the help and the window list an option."""

    COLUMNS = "Columns"
    READING = "Reading the table"
    TESTING = "Testing"
    TUNING = "Tuning (rarely needed, as xlnn chooses these)"
    OUTPUT = "The network file"


@dataclass(frozen=True)
class Spec:
    """How an option is read and described."""

    section: Section
    parse: Callable[[Any], Any]
    help: str
    metavar: str | None = None
    recipes: tuple[str, ...] = tuple(RECIPES)
    changeable: bool = False
    """Whether it can be changed while training is paused."""


def _option(section: Section, default: Any, *spec: Any, **more: Any) -> Any:
    return field(default=default, metadata={"spec": Spec(section, *spec, **more)})


_reading = partial(_option, Section.READING)
_columns = partial(_option, Section.COLUMNS)
_testing = partial(_option, Section.TESTING)
_tuning = partial(_option, Section.TUNING)
_output = partial(_option, Section.OUTPUT)


@dataclass(frozen=True)
class OptionSet:
    """A dataclass whose fields are options, each with its `Spec`."""

    @classmethod
    def specs(cls) -> dict[str, Spec]:
        return {option.name: option.metadata["spec"] for option in fields(cls)}

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Check options from any source. None and empty text mean "not given"."""
        return cls(**cls.parse_each(given))

    @classmethod
    def parse_each(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """The given options' values, each checked without regard to the others."""
        specs = cls.specs()
        parsed = {}
        for spelling, value in given.items():
            name = spelling.strip().lstrip("-").lower().replace("-", "_").replace(" ", "_")
            if name not in specs:
                close = difflib.get_close_matches(name, specs, n=1)
                remedy = f'Did you mean "{close[0]}"?' if close else f"The options are {', '.join(specs)}."
                raise OptionError(f'There is no option "{spelling}". {remedy}')
            if value is None or (isinstance(value, str) and not value):
                continue
            try:
                parsed[name] = specs[name].parse(value)
            except ValueError as wanted:
                raise OptionError(Option(name), f' takes {wanted}, not "{value}".') from None
        return parsed

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        return {
            option.name: getattr(self, option.name)
            for option in fields(self)
            if getattr(self, option.name) != option.default
        }


@dataclass(frozen=True)
class ReadOptions(OptionSet):
    """Where a table is, and what its file cannot settle by itself."""

    sheet: str | None = _reading(None, types.text, "The sheet that holds the table.", "NAME")
    range: str | None = _reading(None, types.text, "An address, Excel Table or defined name.", "RANGE")
    decimal: str | None = _reading(
        None,
        types.Choice(("point", "comma")),
        "Whether the decimal mark is a point or a comma, where 1,234 could be read two ways.",
    )
    dates: str | None = _reading(
        None,
        types.Choice(("dmy", "mdy")),
        "Whether 01/02/2026 is 1 February (dmy) or January 2 (mdy), if the table does not show it.",
    )
    dash: str | None = _reading(
        None, types.Choice(("zero", "blank")), "Whether a bare - among numbers means zero or a blank."
    )
    missing: tuple[str, ...] = _reading(
        (), types.names, "A word that means a blank, such as unknown.", "WORD"
    )
    encoding: str | None = _reading(
        None, types.encoding, "A text file's encoding, such as cp1251, if its letters come out wrong.", "NAME"
    )


@dataclass(frozen=True)
class TrainOptions(OptionSet):
    """What to learn and how. None leaves the choice to the data or the recipe."""

    target: tuple[str, ...] = _columns((), types.names, "A column to predict, if not the last.", "COLUMN")
    input: tuple[str, ...] = _columns(
        (), types.names, "A column to learn from, if not all that suit.", "COLUMN"
    )
    keep: tuple[str, ...] = _columns(
        (), types.names, "A column that would be left out, to learn from beside the others.", "COLUMN"
    )
    ignore: tuple[str, ...] = _columns((), types.names, "A column to leave out.", "COLUMN")
    category: tuple[str, ...] = _columns(
        (), types.names, "A column whose values are labels, not amounts.", "COLUMN"
    )
    amount: tuple[str, ...] = _columns(
        (), types.names, "A column whose whole numbers are amounts, not codes.", "COLUMN"
    )
    rising: tuple[str, ...] = _columns(
        (), types.names, "An input whose growth never lowers the prediction.", "COLUMN", recipes=("auto",)
    )
    falling: tuple[str, ...] = _columns(
        (), types.names, "An input whose growth never raises the prediction.", "COLUMN", recipes=("auto",)
    )
    total: str | None = _columns(
        None,
        types.Choice(PERIODS),
        "Add up a log, such as orders, by day, week, month, quarter or year, and forecast the totals.",
    )
    by: tuple[str, ...] = _columns(
        (), types.names, "A column, such as Region, whose labels each get their own totals.", "COLUMN"
    )
    task: str | None = _columns(
        None,
        types.Choice(("regression", "classification")),
        "Predict an amount (regression) or a class (classification). Text, or 0 and 1, is taken for classes.",
    )
    positive: str | None = _columns(
        None,
        types.text,
        "Of two classes, the one whose chance is given. xlnn takes 1, TRUE or yes, or else the rarer.",
        "LABEL",
    )
    bounds: str | None = _columns(
        None,
        types.bounds,
        'The lowest and highest prediction, such as "0,100". "0," sets only the lowest, and "none" '
        "lifts the limits that xlnn finds.",
        "LOW,HIGH",
    )
    outliers: str = _columns(
        "omit",
        types.Choice(("omit", "keep")),
        "Whether to omit typing mistakes and codes such as -999, as xlnn usually does, or keep them.",
    )

    duplicates: str | None = _testing(
        None,
        types.Choice(("count", "ignore")),
        "Whether to count repeated rows, as xlnn usually does, or ignore the repeats, as recipe "
        "classic does.",
    )
    holdout: float | None = _testing(
        None, _SHARE, "The share of rows to test on, such as 20%. With 0 there is no test.", "SHARE"
    )
    holdout_by: str | None = _testing(
        None,
        types.text,
        'Test on the latest dates of this column, or on whole groups of it. "none" tests on random rows.',
        "COLUMN",
    )

    time: str | None = _testing(
        None,
        types.text,
        'The column of dates or periods to forecast along. With "none" there is no forecast.',
        "COLUMN",
    )

    recipe: str = _tuning(
        "auto",
        types.Choice(tuple(RECIPES)),
        "Recipe auto chooses what suits the data; classic and n42 are plain gradient descent.",
    )
    hidden: tuple[int, ...] | None = _tuning(
        None,
        types.layer_sizes,
        "Neurons in each hidden layer, such as 16,8, or 0 for none.",
        "16,8",
    )
    epochs: int | None = _tuning(
        None,
        types.Whole("a whole number from 1", low=1),
        "How often to go through the rows.",
        "N",
        changeable=True,
    )
    step: float | None = _tuning(
        None,
        types.Number("a number above 0", low=_ABOVE_ZERO),
        "How far each update moves the weights.",
        "SIZE",
        changeable=True,
    )
    batch: int | Literal["full"] | None = _tuning(
        None,
        types.batch_size,
        'Rows for each update, or "full" for all.',
        "N|full",
        recipes=_TUNABLE,
        changeable=True,
    )
    momentum: float | None = _tuning(
        None,
        _SHARE,
        "How much of the earlier gradients each update keeps.",
        "SHARE",
        recipes=_TUNABLE,
        changeable=True,
    )
    dropout: float | None = _tuning(
        None,
        _SHARE,
        "Share of hidden neurons silenced in each update.",
        "SHARE",
        recipes=_TUNABLE,
        changeable=True,
    )
    l1: float | None = _tuning(
        None, _PENALTY, "A penalty that drives weights to zero.", "SIZE", recipes=_TUNABLE, changeable=True
    )
    l2: float | None = _tuning(
        None, _PENALTY, "A penalty that keeps weights small.", "SIZE", recipes=_TUNABLE, changeable=True
    )
    batch_norm: bool = _tuning(
        False,
        types.flag,
        "Scale each batch by its own largest values.",
        recipes=("classic",),
        changeable=True,
    )
    seed: int = _testing(
        0, types.Whole("a whole number from 0"), "The same seed gives the same test and network.", "N"
    )

    name: str = _output(
        "net", types.defined_name, "The name by which formulas call the network, if not net.", "NAME"
    )
    unknown: str = _output(
        "error",
        types.Choice(("error", "typical")),
        "Whether a blank or label that training never saw gives an error (#N/A), as it usually does, "
        "or counts as typical.",
    )
    threshold: float | None = _output(
        None,
        types.Number("a probability between 0 and 1", low=_ABOVE_ZERO, below=1),
        "The chance from which the positive class is predicted, if not 0.5.",
        "P",
    )
    horizon: int | None = _output(
        None,
        types.Whole("a whole number from 1 to 5,000", low=1, high=5_000),
        "How many periods to forecast. xlnn otherwise goes as far ahead as it has tested.",
        "N",
    )
    history: bool = _output(False, types.flag, "List the training history under the network.")
    show_rows: bool = _output(
        False, types.flag, "Show single test rows in the Report, for anyone who gets the file to see."
    )

    @property
    def traits(self) -> RecipeTraits:
        return RECIPES[self.recipe]

    @property
    def directed(self) -> tuple[str, ...]:
        """The inputs with which the prediction may only rise, or only fall."""
        return self.rising + self.falling

    @property
    def holdout_column(self) -> str | None:
        """The column that `holdout_by` names, if it names one."""
        if not self.holdout_by or self.holdout_by.strip().lower() == types.NONE:
            return None
        return self.holdout_by

    def __post_init__(self) -> None:
        specs = self.specs()
        for name in self.given():
            if self.recipe not in specs[name].recipes:
                raise OptionError(
                    f"Recipe {self.recipe} has no use for ",
                    Option(name),
                    ". Leave it out, or use ",
                    Option("recipe", specs[name].recipes[0]),
                    ".",
                )
        if self.by and not self.total:
            raise OptionError(
                Option("by"),
                " divides totals, so it needs a period too, as in ",
                Option("total", "month"),
                ".",
            )
        if self.holdout == 0 and self.holdout_column:
            raise OptionError(
                Option("holdout_by"),
                " chooses rows to test on, but ",
                Option("holdout", 0),
                " asks for none. Drop one.",
            )


PREDICTING = ("unknown", "threshold")
"""The options of a saved network that can be set anew for one prediction."""

Names = Label | Iterable[Label]
"""One name or word, or several. A header or a code can be a number."""

Share = float | str
"""A share or a probability, as 0.2 or "20%"."""


class ReadKeywords(TypedDict, total=False):
    """`ReadOptions` as Python callers pass them. Here and below, None means "not given"."""

    sheet: str | None
    range: str | None
    decimal: Literal["point", "comma"] | None
    dates: Literal["dmy", "mdy"] | None
    dash: Literal["zero", "blank"] | None
    missing: Names | None
    encoding: str | None


class PredictKeywords(ReadKeywords, total=False):
    """The keywords of the methods that predict: those for reading, and `PREDICTING`."""

    unknown: Literal["error", "typical"] | None
    threshold: Share | None


class TrainKeywords(PredictKeywords, total=False):
    """The keywords of `xlnn.train`: those for reading, and `TrainOptions` except for `target`."""

    input: Names | None
    keep: Names | None
    ignore: Names | None
    amount: Names | None
    category: Names | None
    rising: Names | None
    falling: Names | None
    total: Literal["day", "week", "month", "quarter", "year"] | None
    by: Names | None
    task: Literal["regression", "classification"] | None
    positive: Label | None
    bounds: str | Iterable[float | None] | None
    outliers: Literal["omit", "keep"] | None
    duplicates: Literal["count", "ignore"] | None
    holdout: Share | None
    holdout_by: str | None
    time: str | None
    recipe: Literal["auto", "classic", "n42"] | None
    hidden: int | str | Iterable[int] | None
    epochs: int | None
    step: float | None
    batch: int | Literal["full"] | None
    momentum: Share | None
    dropout: Share | None
    l1: float | None
    l2: float | None
    batch_norm: bool | None
    seed: int | None
    name: str | None
    horizon: int | None
    history: bool | None
    show_rows: bool | None


def split_options(given: Mapping[str, Any]) -> tuple[ReadOptions, dict[str, Any]]:
    """The options for reading the table, and the others that have a value."""
    reading = ReadOptions.specs()
    where = ReadOptions.parse({name: given[name] for name in reading if name in given})
    others = {name: value for name, value in given.items() if value is not None and name not in reading}
    return where, others
