"""The plan: all that is decided about a table before any network is trained."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

from xlnn.arrays import Indices, at_most
from xlnn.model import Bounds, Coding, Dataset, Encoding, Kind, Task
from xlnn.options import TrainOptions
from xlnn.plan.calendar import components_that_matter, moves_with_another_date
from xlnn.plan.decision import Decision
from xlnn.plan.reshaping import Layout
from xlnn.plan.roles import ColumnProfile
from xlnn.plan.seen_rows import UNKNOWN_ROWS, recognise, row_digest
from xlnn.plan.set_aside import SetAside
from xlnn.plan.splits import HeldOutRows, Holdout, Split, Splitter
from xlnn.plan.testing import Splits, decide_resumed_test, decide_test
from xlnn.plan.time_columns import NO_TIME, is_attribute
from xlnn.plan.timeline import Timeline
from xlnn.tables import Location, Table

_SAMPLE_ROWS = 20_000


class JobKind(StrEnum):
    PLAIN = "plain table"
    DATED = "dated table"
    """The network learns from the calendar as from any other input."""
    FORECAST = "forecast"
    """A trend and a season are fitted, and carried on."""


class WhyJob(StrEnum):
    NO_TIME = "the table has no time"
    RESUMED = "a saved network goes on training"
    CLASSES = "the target has classes"
    OWN_LAYERS = "its layers were given"
    ANOTHER_DATE = "another date moves with the time"
    TIME_IS_IDLE = "the time bears on nothing"
    TIME_MATTERS = "the target moves with the time"
    ONLY_TIME = "the time is all that changes within a series"


class WhyHoldout(StrEnum):
    AS_ASKED = "as asked"
    UNRELATED_ROWS = "the rows have no time and no subject"
    SUBJECT = "a subject has several rows"
    TIME = "the table has a time"


SIMILAR_ROWS = Decision(Holdout(), WhyHoldout.UNRELATED_ROWS, "holdout_by")


@dataclass(frozen=True, eq=False)
class Plan:
    """`dataset` is the table as the decisions leave it. The job and the test are decided on first use."""

    options: TrainOptions
    dataset: Dataset
    columns: tuple[ColumnProfile, ...] = ()
    """Each column's kind and role, with no cells. A subject is a column that is left out as one."""
    layouts: tuple[Decision[Layout], ...] = ()
    """How the table was reshaped, if it was."""
    set_aside: SetAside = field(default_factory=SetAside)
    bounds: tuple[Decision[Bounds], ...] = ()
    """For each target."""
    time: Decision[Timeline | None] = NO_TIME
    """It also holds the series."""
    holdout: Decision[Holdout] = SIMILAR_ROWS
    directions: Mapping[int, float] = field(default_factory=dict)
    """By an input's index: 1 if the prediction may only rise with it, and -1 if it may only fall."""
    saved_digest: str | None = None
    """The row digest of a saved network that goes on training."""
    notes: tuple[str, ...] = ()
    """Sentences on what was done to the data. They name no single row's values, as the Report shows them."""
    unanswered: Table | None = None
    """The rows to predict: those whose target is blank, or only holds a place for a period to come."""
    location: Location = field(default_factory=Location)
    """Of the table as it was read."""

    @property
    def is_resumed(self) -> bool:
        return self.saved_digest is not None

    @property
    def is_forecast(self) -> bool:
        return self.job.value is JobKind.FORECAST

    @property
    def timeline(self) -> Timeline | None:
        return self.time.value

    @property
    def future(self) -> Timeline | None:
        """The timeline, if the test is on its latest rows."""
        return self.timeline if self.holdout.value.rows is HeldOutRows.FUTURE else None

    @cached_property
    def splitter(self) -> Splitter:
        return Splitter(self.dataset, self.holdout.value)

    @cached_property
    def job(self) -> Decision[JobKind]:
        if self.timeline is None:
            return Decision(JobKind.PLAIN, WhyJob.NO_TIME, "time")
        evidence = self._case_for_forecast(self.timeline)
        is_forecast = evidence in (WhyJob.TIME_MATTERS, WhyJob.ONLY_TIME)
        return Decision(JobKind.FORECAST if is_forecast else JobKind.DATED, evidence, "time")

    @cached_property
    def test(self) -> Decision[Splits]:
        if self.saved_digest is not None:
            return decide_resumed_test(self.splitter, self.options, self.saved_digest)
        return decide_test(self.splitter, self.options, self.future, self.is_forecast)

    @property
    def brought_back(self) -> list[str]:
        """The categories that are inputs only because the user asked. All of their labels are stored."""
        unsuitable = {profile.name for profile in self.columns if profile.unsuitable}
        return [series.name for series in self.dataset.inputs if series.labels and series.name in unsuitable]

    @property
    def untested_dates(self) -> list[str]:
        """The inputs with dates that later rows could follow, where the test is on similar rows."""
        if self.holdout.value.column:
            return []
        dates = (series for series in self.dataset.inputs if series.kind is Kind.DATE)
        return [series.name for series in dates if not is_attribute(series)]

    def validation_groups(self, rows: Indices, coding: Coding) -> Indices:
        """Where the network gets nothing of the time, rows that differ only in that are replicates again."""
        if self.timeline and not coding.spans[self.timeline.index]:
            return self._splitter_without_time.validation_groups(rows)
        return self.splitter.validation_groups(rows)

    def row_digest(self, split: Split) -> str:
        """What a network that is fitted on this split has seen, an earlier training included."""
        digest = self.saved_digest
        if digest is not None and not recognise(digest, self.dataset, self.holdout.value):
            return UNKNOWN_ROWS
        return row_digest(self.dataset, split)

    @cached_property
    def _splitter_without_time(self) -> Splitter:
        times = self.timeline.indices if self.timeline else ()
        inputs = tuple(series for index, series in enumerate(self.dataset.inputs) if index not in times)
        return Splitter(
            replace(self.dataset, inputs=inputs), Holdout() if self.future else self.holdout.value
        )

    def _case_for_forecast(self, timeline: Timeline) -> WhyJob:
        dataset = self.dataset
        if self.is_resumed:
            return WhyJob.RESUMED
        if dataset.task is not Task.REGRESSION:
            return WhyJob.CLASSES
        if self.options.hidden is not None:
            return WhyJob.OWN_LAYERS
        if moves_with_another_date(dataset, timeline):
            return WhyJob.ANOTHER_DATE
        rows = at_most(_SAMPLE_ROWS, dataset.every_row)
        coding = Encoding.of(timeline.in_coding(Coding.fit(dataset, rows)), dataset, rows).coding
        if components_that_matter(coding, dataset, timeline, rows):
            return WhyJob.TIME_MATTERS
        return WhyJob.TIME_IS_IDLE if timeline.other_inputs(coding).any() else WhyJob.ONLY_TIME
