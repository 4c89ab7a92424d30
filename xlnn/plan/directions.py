"""The inputs with which the prediction must only rise, or only fall."""

from xlnn.errors import OptionError
from xlnn.messages import Message, Option
from xlnn.model import Dataset, Kind, Task
from xlnn.option_types import NONE
from xlnn.options import TrainOptions
from xlnn.plan.timeline import Timeline
from xlnn.tables import Table

_DIRECTIONS = {"rising": 1.0, "falling": -1.0}


def decide_directions(
    table: Table, dataset: Dataset, timeline: Timeline | None, options: TrainOptions
) -> dict[int, float]:
    """1 or -1, by the input's index. A promise that could not be kept is refused."""
    columns = [table.find(series.name) for series in dataset.inputs]
    directions: dict[int, float] = {}
    for option, direction in _DIRECTIONS.items():
        for column in map(table.column, getattr(options, option)):
            name = column.name
            index = columns.index(column) if column in columns else None
            problem = _problem_with(name, index, dataset, timeline)
            if index is not None and not problem and directions.setdefault(index, direction) != direction:
                problem = Message(" and ", Option("rising"), f" both name {name}. Choose one.")
            if problem:
                raise OptionError(Option(option), problem, column=name)
    return directions


def _problem_with(name: str, index: int | None, dataset: Dataset, timeline: Timeline | None) -> str:
    """Why a column can have no direction, worded to follow the option. Empty if it can."""
    if dataset.task is Task.MANY_CLASSES:
        [target] = dataset.targets
        return (
            f" needs an amount or two classes to predict, but {target.name} has "
            f"{len(target.labels):,} classes. Leave it out, or predict one class against the rest."
        )
    if index is None:
        return f" names {name}, which is not an input. Name another column."
    if dataset.inputs[index].kind is Kind.CATEGORY:
        return (
            f" needs numbers, but {name} holds labels, which have no order. "
            "Write them as numbers such as 1, 2 and 3, or leave it out."
        )
    if timeline and index in timeline.indices:
        return Message(
            f" names {name}, the table's time, whose seasons go both ways. Leave it out, "
            "or make the column a plain input with ",
            Option("time", NONE),
            ".",
        )
    return ""
