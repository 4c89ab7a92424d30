"""Training, loading and using a network from Python."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from xlnn import optimisation
from xlnn.arrays import Floats
from xlnn.errors import DataError, OptionError
from xlnn.files import (
    NETWORK_SUFFIXES,
    PREDICTION_SUFFIXES,
    SQL_SUFFIX,
    ColumnsTable,
    ForecastTable,
    OutputFile,
    PredictedTable,
    load_network,
    network_sql,
    reason_count,
    reasons_for,
    save_network,
)
from xlnn.job import Trained, evaluate_table, plan_for, summarise, train_by_plan
from xlnn.messages import Option, listed, quoted
from xlnn.model import Predictions, Predictor, Task, explain
from xlnn.optimisation import DEFAULT_RUNS, Texts, best_settings, parse_aims, read_experiment
from xlnn.options import (
    PREDICTING,
    Names,
    PredictKeywords,
    ReadKeywords,
    ReadOptions,
    TrainKeywords,
    TrainOptions,
    split_options,
)
from xlnn.plan import (
    Plan,
    check_two_class_options,
    read_inputs,
    reshape_to_predict,
)
from xlnn.sheets import best_columns, run_columns
from xlnn.tables import Table, loose_key, read_table
from xlnn.training import Control
from xlnn.values import Label, as_text

FilePath = str | os.PathLike[str]

NOTHING_TO_FILL = "There is no row with a blank target to fill, so no file of predictions was written."
NO_INTERVALS = (
    "This network has no prediction intervals. They need amounts as targets, and enough held-out rows "
    "to calibrate on."
)


@dataclass(frozen=True, eq=False)
class Model:
    """A trained network.

    `data` is a path, a dict of columns, rows with a header first, or a DataFrame; columns are matched by
    name. `where` takes the options that say where a table is and how to read it, such as `sheet`.
    Predicting also takes `unknown` and `threshold`, in place of the network's own.
    """

    trained: Trained
    sources: tuple[Path, ...] = ()
    """The files that it was trained on or loaded from, which `save` never replaces."""
    unanswered: Table | None = None
    """The training table's rows with a blank target. A network file never holds them."""

    def __repr__(self) -> str:
        return f"<xlnn.Model for {', '.join(self.targets)}: {self.trained.record.summary}>"

    @property
    def inputs(self) -> list[str]:
        return self.trained.predictor.coding.input_names

    @property
    def targets(self) -> list[str]:
        return self.trained.predictor.coding.target_names

    @property
    def classes(self) -> list[Any]:
        """The first target's classes, in the order of `predict_proba`. Of two, the positive one is last."""
        return list(map(_plain, self.trained.predictor.coding.targets[0].labels))

    def summary(self) -> dict[str, Any]:
        """What `xlnn train --json` prints."""
        return summarise(self.trained)

    def predict(self, data: object, **where: Unpack[PredictKeywords]) -> NDArray[Any]:
        """(rows,), or (rows, targets) for several. NaN or None where a row is refused; `check` says why."""
        predictions = self._predictions(data, where)
        values: NDArray[Any] = predictions.outputs
        if self.trained.predictor.coding.task is not Task.REGRESSION:
            labels = [list(map(_plain, row)) for row in predictions.values]
            is_uniform = len({type(label) for row in labels for label in row}) == 1
            values = np.array(labels, dtype=None if is_uniform else object).reshape(-1, len(self.targets))
        return values[:, 0] if len(self.targets) == 1 else values

    def predict_proba(self, data: object, **where: Unpack[PredictKeywords]) -> Floats:
        """(rows, classes) in the order of `classes`; for several targets, each one's positive class."""
        if not self.classes:
            raise OptionError("This network predicts amounts, which have no probabilities. Use predict.")
        outputs = self._predictions(data, where).outputs
        return np.hstack([1 - outputs, outputs]) if outputs.shape[1] == 1 else outputs

    def predict_interval(self, data: object, **where: Unpack[PredictKeywords]) -> Floats:
        """(rows, 2 * targets): the low and high end of a 90% prediction interval, for each target in turn."""
        intervals = self._predictions(data, where).intervals
        if intervals is None:
            raise OptionError(NO_INTERVALS)
        return intervals

    def check(self, data: object, **where: Unpack[PredictKeywords]) -> list[str]:
        """For each row: empty text, or what is unusable, outside the training range or unusual."""
        return self._predictions(data, where).notes

    def explain(self, data: object, target: str | None = None, **where: Unpack[PredictKeywords]) -> Floats:
        """(rows, 1 + inputs): the prediction for the typical row, and then what each of `inputs` adds to it.

        For classes it is the probability of the positive one, or of more than two the predicted one.
        """
        predictor, table = self._to_predict(data, dict(where))
        return explain(
            predictor, predictor.checks(read_inputs(table, predictor.coding)), self.target_index(target)
        )

    def reasons(
        self, data: object, count: int = 3, target: str | None = None, **where: Unpack[PredictKeywords]
    ) -> list[list[str]]:
        """For each row, up to `count` inputs with their values that push most towards its answer."""
        predictor, table = self._to_predict(data, dict(where))
        count = reason_count(predictor, count)
        index = self.target_index(target)
        predictions = predictor.predict(read_inputs(table, predictor.coding))
        explained = explain(predictor, predictions.checks, index)
        return list(reasons_for(predictor, table, predictions, explained, index, count))

    def best(
        self, *, max: Texts = (), min: Texts = (), near: Texts = (), where: Texts = ()
    ) -> dict[str, list[Any]]:
        """A few distinct settings that best meet the goals and conditions, as `xlnn best` takes them.

        The result has a list for each column of that command's table, with the best setting first.
        """
        predictor = self.trained.predictor
        given = {"max": max, "min": min, "near": near, "where": where}
        aims = parse_aims(predictor.coding, given, predictor.threshold)
        return ColumnsTable(best_columns(best_settings(self.trained, aims))).columns

    def target_index(self, target: str | None) -> int:
        """Which of `targets` has this name; without one, the first."""
        keys = list(map(loose_key, self.targets))
        if target is not None and loose_key(target) not in keys:
            raise OptionError(
                Option("target"), f" takes one of {listed(self.targets)}, not {quoted(target)}."
            )
        return 0 if target is None else keys.index(loose_key(target))

    def evaluate(
        self, data: object, by: Label | None = None, **where: Unpack[ReadKeywords]
    ) -> dict[str, Any]:
        """Scores on rows with known answers, as `xlnn evaluate --json` prints them.

        `by` names any column of the table, and adds the scores of each of its labels under "groups".
        """
        table = read_table(data, ReadOptions.parse(where), [*self.inputs, *self.targets])
        return evaluate_table(self.trained, table, None if by is None else as_text(by))

    def forecast(self, horizon: int | None = None, by: str | None = None) -> dict[str, list[Any]]:
        """The next periods or the planned rows, as a dict of the columns that `xlnn forecast` writes.

        `by` names a column to give totals for, such as a region, or is "none" for the grand total.
        """
        return ForecastTable(self.trained, horizon, by).columns

    def save(
        self, path: FilePath, *, force: bool = False, table: str | None = None, interval: bool = False
    ) -> None:
        """Write the network as .xlsx, .txt or .sql. An existing file is replaced only with `force`.

        `table` and `interval` are those of `sql`.
        """
        output = OutputFile(Path(path), force, self.sources)
        if output.suffix_among(*NETWORK_SUFFIXES, SQL_SUFFIX) == SQL_SUFFIX:
            output.write(self.sql(table, interval).encode())
        elif table is not None or interval:
            raise OptionError(
                Option("interval" if interval else "table"), " is for a .sql file. Leave it out."
            )
        else:
            save_network(self.trained, output)

    def sql(self, table: str | None = None, interval: bool = False) -> str:
        """One SELECT that gives the columns of `table`, by default data, and then those of `xlnn predict`."""
        if interval and self.trained.predictor.intervals is None:
            raise OptionError(NO_INTERVALS)
        return network_sql(self.trained.predictor, table, interval)

    def fill(self, path: FilePath, *, force: bool = False) -> None:
        """Write the training table's rows with a blank target as .csv or .xlsx, with their predictions."""
        if self.unanswered is None:
            raise DataError(NOTHING_TO_FILL)
        predictor = self.trained.predictor
        predicted = PredictedTable(predictor, self.unanswered, intervals=predictor.intervals is not None)
        predicted.save(OutputFile(Path(path), force, self.sources))

    def predictor(self, unknown: str | None = None, threshold: object = None) -> Predictor:
        """The network's predictor, with any of these options in place of its own."""
        predictor = self.trained.predictor
        options = TrainOptions.parse({"unknown": unknown, "threshold": threshold})
        check_two_class_options(predictor.coding.task, options)
        return replace(
            predictor,
            unknown_is_typical=options.unknown == "typical" if unknown else predictor.unknown_is_typical,
            threshold=options.threshold or predictor.threshold,
        )

    def rows_to_predict(self, data: object, where: ReadOptions) -> Table:
        """Every row. A table that is laid out as the one for training was is reshaped in the same way."""
        table = read_table(data, where, self.inputs, every_row=True)
        return reshape_to_predict(table, self.trained.predictor.coding, self.trained.record.options)

    def _predictions(self, data: object, where: PredictKeywords) -> Predictions:
        predictor, table = self._to_predict(data, dict(where))
        return predictor.predict(read_inputs(table, predictor.coding))

    def _to_predict(self, data: object, where: dict[str, Any]) -> tuple[Predictor, Table]:
        predictor = self.predictor(*(where.pop(name, None) for name in PREDICTING))
        return predictor, self.rows_to_predict(data, ReadOptions.parse(where))


def load(path: FilePath, name: str | None = None) -> Model:
    """The network in an .xlsx or .txt file. `name` chooses among several in one workbook."""
    return Model(load_network(Path(path), name), (Path(path).absolute(),))


def train(
    data: object,
    target: Names | None = None,
    *,
    resume: Model | FilePath | None = None,
    control: Control | None = None,
    fill: FilePath | None = None,
    **options: Unpack[TrainKeywords],
) -> Model:
    """Train a network to predict `target`: a column's name, several, or by default the last column.

    The options are those of `xlnn train`, with _ for -. `control` watches, pauses or ends the training.
    """
    saved = resume if resume is None or isinstance(resume, Model) else load(resume)
    if fill:
        OutputFile(Path(fill), force=False).check(PREDICTION_SUFFIXES)
    plan = plan_training(data, saved, {"target": target, **options})
    trained = train_by_plan(plan, control or Control(), saved.trained if saved else None)
    sources = [Path(data).absolute()] if isinstance(data, str | os.PathLike) else []
    model = Model(trained, (*sources, *(saved.sources if saved else ())), plan.unanswered)
    if fill and model.unanswered is not None:
        model.fill(fill)
    return model


def next_runs(
    data: object,
    target: Names | None = None,
    *,
    max: Texts = (),
    min: Texts = (),
    near: Texts = (),
    where: Texts = (),
    runs: int = DEFAULT_RUNS,
    **options: Unpack[TrainKeywords],
) -> dict[str, list[Any]]:
    """The next runs of the experiment in `data`, as `xlnn next` gives them, with a list for each column."""
    given = {"max": max, "min": min, "near": near, "where": where}
    plan, coding, aims = read_experiment(data, {"target": target, **options}, given)
    return ColumnsTable(run_columns(optimisation.next_runs(coding, plan.dataset, aims, runs))).columns


def plan_training(data: object, saved: Model | None, options: Mapping[str, Any]) -> Plan:
    """All that `train` decides before it trains. The plan does not hold on to a large table's cells."""
    where, given = split_options(options)
    parsed = saved.trained.options_again(given) if saved else TrainOptions.parse(given)
    table = read_table(data, where, saved.targets if saved else parsed.target)
    return plan_for(table, parsed, saved.trained if saved else None)


def train_table(
    table: Table, options: TrainOptions, control: Control, replaced: Trained | None = None
) -> Model:
    """Train afresh on a table that has already been read, as the window and the add-in do.

    If the network that it is to replace is a forecast, that one is scored on the rows that are new.
    """
    plan = plan_for(table, options)
    return Model(train_by_plan(plan, control, replaced), unanswered=plan.unanswered)


def _plain(label: Label | None) -> Any:
    return int(label) if isinstance(label, float) and label.is_integer() else label
