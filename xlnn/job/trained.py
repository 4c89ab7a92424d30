"""A finished network, and what is known about how it was made."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from xlnn import __version__
from xlnn.evaluation import Assessment
from xlnn.job import sentences
from xlnn.job.directions import direction_sentence
from xlnn.job.outlook import Outlook
from xlnn.job.rounding import rounding_margins
from xlnn.job.run import Result, run_job
from xlnn.job.series_scores import SeriesScores, earlier_scores, tested_scores
from xlnn.job.verdicts import Verdict, how_wrong, verdicts_of
from xlnn.model import Domain, Predictor, Task
from xlnn.options import TrainOptions
from xlnn.plan import (
    HeldOutRows,
    JobKind,
    Plan,
    make_plan,
    plan_afresh,
    plan_to_resume,
    refuse_open_questions,
)
from xlnn.tables import Location, Table
from xlnn.training import Control, Epoch
from xlnn.values import cell_precision, match_key


@dataclass(frozen=True)
class Score:
    target: str
    name: str
    """As the JSON summary spells it, such as rmse or accuracy."""
    value: float


@dataclass(frozen=True)
class Scoring:
    """The test that the scores come from."""

    held_out: HeldOutRows
    column: str
    """The one whose groups or latest dates were held out, or else empty."""
    parts: int
    """1 for a holdout."""
    periods_ahead: int
    """How far a test on the future went. Otherwise 0."""
    is_resumed: bool
    """Whether the rows were those that a resumed network had not seen."""
    rows: int

    @classmethod
    def of(cls, result: Result) -> Self:
        plan = result.plan
        holdout = plan.holdout.value
        return cls(
            held_out=holdout.rows,
            column=holdout.column.name if holdout.column else "",
            parts=result.assessment.folds,
            periods_ahead=round(result.reach / plan.future.step) if plan.future else 0,
            is_resumed=plan.is_resumed,
            rows=result.assessment.rows,
        )

    @property
    def method(self) -> str:
        if self.parts == 1:
            return "holdout"
        return "rolling origin" if self.held_out is HeldOutRows.FUTURE else "cross-validation"


@dataclass(frozen=True)
class Provenance:
    """Where a network came from. No folder or user is named."""

    date: str
    """As 2026-12-31. It is text, which no workbook's date system can shift."""
    version: str
    table: Location

    @classmethod
    def today(cls, table: Location) -> Self:
        return cls(dt.date.today().isoformat(), __version__, table)

    @property
    def sentence(self) -> str:
        file, sheet, cells = self.table
        parts = [file, sheet and f"sheet {sheet}", cells]
        source = ", ".join(filter(None, parts)) or "data in Python"
        return f"Trained on {self.date} by xlnn {self.version}, from {source}."


@dataclass(frozen=True)
class Record:
    """What the network's cells keep of its training. Its sentences are only ever shown."""

    options: TrainOptions
    """As the user gave them, with any changes made while paused."""
    job: JobKind
    rows: int
    epochs: int
    """In all, earlier trainings that this one resumed included."""
    summary: str
    """A sentence on what was trained."""
    testing: str
    """A sentence on which rows the scores come from, or on why there are none."""
    verdicts: tuple[Verdict, ...]
    """How the network compares with the baselines, by target; none without scores."""
    scores: tuple[Score, ...]
    scoring: Scoring | None
    """None without scores, and for those of a file from before format 3."""
    row_digest: str
    """A digest from which resuming can prove which rows the network has not seen."""
    domain: Domain = field(default_factory=Domain)
    provenance: Provenance | None = None
    """Of the latest training. None in a file from before format 3."""
    direction_cost: float | None = None
    """The share by which rising and falling inputs raised the held-out error. None without a test."""
    errors: tuple[str, ...] = ()
    """Sentences on how wrong it is, by target. None without scores, or in a file from before format 3."""

    @property
    def verdict(self) -> str:
        """All the verdicts as one text."""
        return " ".join(verdict.text for verdict in self.verdicts)


@dataclass(frozen=True, eq=False)
class Trained:
    """A network loaded from cells has only its predictor, its record, its outlook and any listed history."""

    predictor: Predictor
    record: Record
    history: tuple[Epoch, ...] = ()
    notes: tuple[str, ...] = ()
    """Sentences on what was done to the data."""
    warnings: tuple[str, ...] = ()
    """Sentences on how far to trust the network."""
    assessment: Assessment | None = None
    outlook: Outlook | None = None
    series_scores: tuple[SeriesScores, ...] = ()
    """For each target of a forecast, from its test."""
    earlier_scores: tuple[SeriesScores, ...] = ()
    """Those of the forecast that this one replaces, on the rows that have come in since."""

    @property
    def promise(self) -> str:
        """Sentences on the rising and falling inputs, if there are any."""
        return direction_sentence(self.predictor.coding, self.record.options, self.record.direction_cost)

    def options_again(self, given: Mapping[str, Any]) -> TrainOptions:
        """The options for training this network again: its own, where they still apply, and those given."""
        coding = self.predictor.coding
        stored = self.record.options
        inputs = set(map(match_key, coding.input_names))
        kept = stored.given() | {
            "target": coding.target_names,
            "input": [name for name in stored.input if match_key(name) in inputs],
            "show_rows": False,  # it puts single rows in the Report, so it is asked for each time
            "rising": None,
            "falling": None,
        }
        if coding.task is Task.TWO_CLASSES and len(coding.targets) == 1:
            # New rows could make the other class the rarer, and every NNPROBA would then mean its opposite.
            kept["positive"] = coding.targets[0].labels[-1]
        if TrainOptions.parse({"recipe": given.get("recipe", stored.recipe)}).recipe != stored.recipe:
            kept |= {name: None for name, spec in stored.specs().items() if spec.changeable}
        if given.keys() & {"holdout", "holdout_by"}:
            kept |= {"holdout": None, "holdout_by": None}
        options = TrainOptions.parse(kept | dict(given))
        return replace(
            options,
            ignore=tuple(dict.fromkeys(stored.ignore + options.ignore)),
            keep=tuple(dict.fromkeys(stored.keep + options.keep)),
            category=tuple(dict.fromkeys(stored.category + options.category)),
            amount=tuple(dict.fromkeys(stored.amount + options.amount)),
            rising=_promised(stored.rising, options.rising, options),
            falling=_promised(stored.falling, options.falling, options),
        )


def _promised(stored: tuple[str, ...], given: tuple[str, ...], options: TrainOptions) -> tuple[str, ...]:
    """An earlier direction holds, unless its column is given one anew."""
    anew = set(map(match_key, options.directed))
    return (*(name for name in stored if match_key(name) not in anew), *given)


def plan_for(table: Table, options: TrainOptions, earlier: Trained | None = None) -> Plan:
    """The plan for a new network, or to go on with an earlier one. New rows move a forecast's trend."""
    if earlier is None:
        return make_plan(table, options)
    if earlier.record.job is JobKind.FORECAST:
        return plan_afresh(table, earlier.predictor.coding, options)
    return plan_to_resume(table, earlier.predictor.coding, earlier.record.row_digest, options)


def train_by_plan(plan: Plan, control: Control, earlier: Trained | None = None) -> Trained:
    """Run the job, and keep of its result what needs none of the table's rows."""
    refuse_open_questions(plan.columns)
    resumed = earlier if plan.is_resumed else None
    result = run_job(plan, control, resumed.predictor if resumed else None)
    fitted = result.fitted
    epochs_before = resumed.record.epochs if resumed else 0
    epochs = fitted.fit.history if fitted.fit else ()
    history = tuple(replace(epoch, number=epochs_before + epoch.number) for epoch in epochs)
    margins = rounding_margins(fitted.predictor.coding, plan.dataset)
    record = Record(
        options=replace(plan.options, **result.changes),
        job=plan.job.value,
        rows=len(plan.dataset),
        epochs=history[-1].number if history else epochs_before,
        summary=sentences.summary(result),
        testing=sentences.testing(result),
        verdicts=verdicts_of(result.assessment, result.leaks),
        errors=how_wrong(result.assessment),
        scores=_scores(result.assessment),
        scoring=Scoring.of(result) if result.assessment.folds else None,
        row_digest=plan.row_digest(fitted.split),
        domain=resumed.record.domain if resumed else Domain.of(plan.dataset.inputs, margins),
        provenance=Provenance.today(plan.location),
        direction_cost=result.direction_cost,
    )
    return Trained(
        fitted.predictor,
        record,
        history=(*resumed.history, *history) if resumed else history,
        notes=tuple(sentences.notes(result)),
        warnings=tuple(sentences.warnings(result)),
        assessment=result.assessment,
        outlook=result.outlook,
        series_scores=tested_scores(plan, fitted.predictor.coding, result.assessment),
        earlier_scores=earlier_scores(plan, fitted.predictor.coding, earlier.predictor) if earlier else (),
    )


def _scores(assessment: Assessment) -> tuple[Score, ...]:
    return tuple(
        Score(target.name, name, cell_precision(value))
        for target in assessment.targets
        if target.tested
        for name, value in target.tested.scores.items()
        if value is not None
    )
