"""The way in to every recipe."""

from typing import Any

from threadpoolctl import threadpool_limits

from xlnn.errors import OptionError
from xlnn.messages import Option
from xlnn.network import Network
from xlnn.options import TrainOptions
from xlnn.training import classic, n42
from xlnn.training.auto.recipe import Auto
from xlnn.training.control import Control
from xlnn.training.limits import check_size
from xlnn.training.problem import Fit, Problem, Recipe

_RECIPES: dict[str, Recipe] = {"auto": Auto(), "classic": classic, "n42": n42}


def fit(
    problem: Problem,
    options: TrainOptions,
    control: Control,
    *,
    start: Network | None = None,
    plan: Recipe | None = None,
) -> Fit:
    """Train a network. `start` is a saved one to continue; `plan` comes from a fit on some of these rows."""
    if options.hidden is not None:
        _check_hidden(options.hidden, problem, start)
    # How BLAS splits a product among threads changes its last digits, and so the network.
    with threadpool_limits(1, user_api="blas"):
        return (plan or _RECIPES[options.recipe]).fit(problem, options, control, start)


def defaults(recipe: str) -> dict[str, Any]:
    """The values that a recipe gives to options left out. It chooses any others from the data."""
    return dict(getattr(_RECIPES[recipe], "DEFAULTS", {}))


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
    check_size((problem.inputs.shape[1], *hidden, problem.targets.shape[1]))
