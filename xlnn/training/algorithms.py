"""Fits a network to arrays, by the algorithm of the recipe that the options name."""

from collections.abc import Sequence
from typing import Any

from threadpoolctl import threadpool_limits

from xlnn.errors import OptionError
from xlnn.messages import Option
from xlnn.model import Network
from xlnn.options import TrainOptions
from xlnn.training import auto, classic, n42
from xlnn.training.control import Control
from xlnn.training.problem import Algorithm, Fit, Problem
from xlnn.training.stack import weight_count
from xlnn.values import SHEET_COLUMNS

_ALGORITHMS: dict[str, Algorithm] = {"auto": auto, "classic": classic, "n42": n42}

_LABEL_COLUMNS = 1
"""The columns of a sheet that hold labels, beside a layer's weights."""
_MOST_WEIGHTS = 10_000_000
"""Writing a workbook takes some hundred bytes of memory for each cell."""


def fit_network(
    problem: Problem,
    options: TrainOptions,
    control: Control,
    *,
    start: Network | None = None,
) -> Fit:
    """Train a network. `start` is a saved one to continue."""
    control.begin_fit(options)
    if options.hidden is not None:
        _check_hidden(options.hidden, problem, start)
    # How BLAS splits a product among threads changes its last digits, and so the network.
    with threadpool_limits(1, user_api="blas"):
        return _ALGORITHMS[options.recipe].fit(problem, options, control, start)


def recipe_defaults(recipe: str) -> dict[str, Any]:
    """The values that a recipe gives to options left out. It chooses any others from the data."""
    return dict(getattr(_ALGORITHMS[recipe], "DEFAULTS", {}))


def _check_hidden(hidden: tuple[int, ...], problem: Problem, start: Network | None) -> None:
    if start and hidden != start.hidden:
        raise OptionError(
            Option("resume"),
            " continues a network with ",
            Option("hidden", start.hidden),
            ", which cannot be changed. Leave out ",
            Option("hidden"),
            ", or train afresh without ",
            Option("resume"),
            ".",
        )
    _check_size((problem.inputs.shape[1], *hidden, problem.targets.shape[1]))


def _check_size(sizes: Sequence[int]) -> None:
    """Refuse a network that is too large for a sheet, before any memory is taken for it."""
    asked = Option("hidden", tuple(sizes[1:-1]))
    if max(sizes) > SHEET_COLUMNS - _LABEL_COLUMNS:
        raise OptionError(
            asked,
            f" does not fit a sheet: a layer of {max(sizes):,} neurons needs a column for each, and "
            f"there is room for {SHEET_COLUMNS - _LABEL_COLUMNS:,}. Ask for smaller layers.",
        )
    if weight_count(sizes) > _MOST_WEIGHTS:
        raise OptionError(
            asked,
            f" gives {weight_count(sizes):,} weights with {sizes[0]:,} inputs, and a sheet can be "
            f"given at most {_MOST_WEIGHTS:,}. Ask for smaller layers.",
        )
