"""Goals and conditions, the best settings of a network, and the next runs of an experiment."""

from xlnn.optimisation.aims import Aims, Condition, Goal, Quantity, Sense, Term
from xlnn.optimisation.best import Best, best_settings
from xlnn.optimisation.experiment import read_experiment
from xlnn.optimisation.maps import Map
from xlnn.optimisation.next_runs import DEFAULT_RUNS, Runs, next_runs
from xlnn.optimisation.parsing import Texts, parse_aims, parse_value

__all__ = [
    "DEFAULT_RUNS",
    "Aims",
    "Best",
    "Condition",
    "Goal",
    "Map",
    "Quantity",
    "Runs",
    "Sense",
    "Term",
    "Texts",
    "best_settings",
    "next_runs",
    "parse_aims",
    "parse_value",
    "read_experiment",
]
