"""Training again: starting from the options that an earlier network stores. No Tk."""

from dataclasses import replace

from xlnn.columns.dataset import Task
from xlnn.job.trained import Trained
from xlnn.options import TrainOptions
from xlnn.tables.table import Table
from xlnn.values import as_text

ABOUT_THE_TARGET = ("task", "positive", "threshold")
"""Options that no longer hold once another column is the target."""


def stored_options(earlier: Trained, table: Table) -> TrainOptions:
    """Its options, without columns that have gone, and with what the data decided then made explicit.

    New rows could make the other class the rarer, and every NNPROBA would then mean its opposite.
    """
    coding, options = earlier.predictor.coding, earlier.record.options

    def present(*names: str | None) -> tuple[str, ...]:
        return tuple(column.name for name in names if name and (column := table.find(name)))

    has_one_positive = coding.task is Task.TWO_CLASSES and len(coding.targets) == 1
    return replace(
        options,
        target=present(*(target.name for target in coding.targets)),
        input=present(*options.input),
        ignore=present(*options.ignore),
        category=present(*options.category),
        holdout_by=next(iter(present(options.holdout_by)), None),
        show_rows=False,  # it puts single rows in the Report, so it is asked for each time
        positive=as_text(coding.targets[0].labels[-1]) if has_one_positive else options.positive,
    )
