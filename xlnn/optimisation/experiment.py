"""Reading a table of runs, whose targets are the columns that the goals name."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from xlnn.messages import Message, Option, listed
from xlnn.model import Coding, Encoding
from xlnn.optimisation.aims import Aims
from xlnn.optimisation.parsing import Texts, goal_columns, parse_aims
from xlnn.option_types import NONE
from xlnn.options import TrainOptions, split_options
from xlnn.plan import Plan, make_plan
from xlnn.tables import read_table


class Experiment(NamedTuple):
    plan: Plan
    coding: Coding
    """Of all the plan's rows."""
    aims: Aims


def read_experiment(data: object, keywords: Mapping[str, Any], given: Mapping[str, Texts]) -> Experiment:
    """`keywords` are the options of training, and `given` is as for `parse_aims`.

    A run that stands out is kept, as it may be the peak.
    """
    where, roles = split_options(keywords)
    options = TrainOptions.parse(roles)
    table = read_table(data, where, options.target)
    targets = options.target or tuple(goal_columns(table.names, given))
    plan = make_plan(table, replace(options, target=targets, outliers="keep", time=NONE))
    dataset = plan.dataset
    coding = Encoding.of(Coding.fit(dataset), dataset, dataset.every_row).coding
    if not options.target:
        note = Message(
            f"Took {listed(coding.target_names)} as measured, and {listed(coding.input_names, most=12)} "
            "as set. If more is measured, name each such column with ",
            Option("target"),
            ".",
        )
        plan = replace(plan, notes=(*plan.notes, note))
    return Experiment(plan, coding, parse_aims(coding, given))
