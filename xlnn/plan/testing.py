"""Choosing the test: the splits to score a network on, or why there are none."""

import math
from enum import StrEnum

import numpy as np

from xlnn.arrays import count_distinct, random_folds, renumber
from xlnn.errors import DataError
from xlnn.messages import Option
from xlnn.model import FEWEST_ROWS_TO_SCORE, Dataset, Series, Task, hash_rows, is_designed
from xlnn.options import TrainOptions
from xlnn.plan.copies import FEWEST_PATTERNS
from xlnn.plan.decision import Decision
from xlnn.plan.seen_rows import recognise
from xlnn.plan.splits import Cut, Split, Splitter, rolling_splits
from xlnn.plan.timeline import Timeline

Splits = tuple[Split, ...]

_FOLDS = 5
_MOST_DESIGN_FOLDS = 30
_MOST_DESIGN_RUNS = 60
_FEWEST_ROWS_FOR_HOLDOUT = 1_000
_FEWEST_GROUPS_FOR_HOLDOUT = 25
_MOST_HELD_OUT_ROWS = 20_000
_RARE_CLASS_ROWS = 100
_MOST_ROWS_FOR_RARE_CLASS = 5_000
_MOST_ROWS_FOR_FOLDS = 30_000
_MOST_ROWS_FOR_LONG_TAIL = 10_000
_MANY_CASES = 500
"""With fewer groups, or rows of rare classes, a fifth of them gives rough scores."""


class WhyTest(StrEnum):
    """The evidence for a test, or for having none."""

    SHARE_ASKED_FOR = "as asked"
    ENOUGH_FOR_HOLDOUT = "one holdout has enough rows"
    NEEDS_FOLDS = "one holdout would have too few rows"
    SMALL_DESIGN = "a small experiment can spare only one run at a time"
    HAS_TIME = "the table has a time"
    UNSEEN_ROWS = "the resumed network has not seen these rows"

    NONE_WANTED = "no test was wanted"
    NOT_BY_DEFAULT = "the recipe trains on every row"
    FEW_ROWS = "there are too few rows"
    FEW_GROUPS = "there are too few different rows"
    MAY_HAVE_SEEN = "the resumed network may have seen any row"
    HAS_SEEN = "the resumed network has seen these rows"


def decide_test(
    splitter: Splitter, options: TrainOptions, future: Timeline | None, is_forecast: bool
) -> Decision[Splits]:
    """`future` is the table's timeline, if its latest rows are the ones to hold out."""
    if unwanted := _why_no_test_is_wanted(options):
        return _test((), unwanted)
    dataset = splitter.dataset
    groups = count_distinct(splitter.groups)
    has_rows = len(dataset) >= FEWEST_ROWS_TO_SCORE
    is_asked_for = options.holdout or (splitter.holdout.column and (options.holdout_column or has_rows))
    if not is_asked_for and not has_rows:
        return _test((), WhyTest.FEW_ROWS)
    if not is_asked_for and groups < FEWEST_PATTERNS:
        return _test((), WhyTest.FEW_GROUPS)
    if groups < 2:
        raise _nothing_to_hold_out(splitter.holdout.column)
    if options.holdout:
        return _by_cuts(splitter, [Cut(len(dataset), options.holdout, options.seed)], WhyTest.SHARE_ASKED_FOR)
    if future and (rolling := rolling_splits(future, overlapping=is_forecast)):
        return _test(rolling, WhyTest.HAS_TIME)
    if options.traits.searches and _is_small_design(splitter):
        return _test(_one_run_at_a_time(dataset), WhyTest.SMALL_DESIGN)
    if options.traits.searches and _needs_folds(splitter):
        cuts = [Cut(len(dataset), 1 / _FOLDS, options.seed, part) for part in range(_FOLDS)]
        return _by_cuts(splitter, cuts, WhyTest.NEEDS_FOLDS)
    cut = Cut(len(dataset), _default_share(dataset), options.seed)
    return _by_cuts(splitter, [cut], WhyTest.ENOUGH_FOR_HOLDOUT)


def decide_resumed_test(splitter: Splitter, options: TrainOptions, digest: str) -> Decision[Splits]:
    """Test on the rows that were held out before, and on a share of those added since."""
    dataset = splitter.dataset
    if unwanted := _why_no_test_is_wanted(options):
        return _test((), unwanted)
    seen = recognise(digest, dataset, splitter.holdout)
    if seen is None:
        return _test((), WhyTest.MAY_HAVE_SEEN)
    cuts, held_out, added = seen
    if len(added):
        share = options.holdout or min(0.5, _default_share(dataset) * len(dataset) / len(added))
        cuts = (*cuts, Cut(len(added), share, options.seed))
        held_out[added] = Splitter(dataset.take(added), splitter.holdout.take(added)).held_out(cuts[-1])
    split = splitter.split(held_out, cuts)
    if count_distinct(splitter.copies[split.test]) < (1 if options.holdout else FEWEST_PATTERNS):
        return _test((), WhyTest.HAS_SEEN)
    return _test((split,), WhyTest.UNSEEN_ROWS)


def _test(splits: Splits, evidence: WhyTest) -> Decision[Splits]:
    return Decision(splits, evidence, "holdout")


def _by_cuts(splitter: Splitter, cuts: list[Cut], evidence: WhyTest) -> Decision[Splits]:
    splits = (splitter.split(splitter.held_out(cut), (cut,)) for cut in cuts)
    return _test(tuple(split for split in splits if len(split.test)), evidence)


def _why_no_test_is_wanted(options: TrainOptions) -> WhyTest | None:
    if options.holdout == 0:
        return WhyTest.NONE_WANTED
    if not options.traits.searches and not (options.holdout or options.holdout_column):
        return WhyTest.NOT_BY_DEFAULT
    return None


def _nothing_to_hold_out(column: Series | None) -> DataError:
    if column:
        return DataError(
            f"{column.name} has one value in every row, so ",
            Option("holdout_by"),
            " cannot divide the rows. Name another column.",
        )
    return DataError(
        "Every row has the same inputs, so none can be held out. Add rows, or leave out ",
        Option("holdout"),
        ".",
    )


def _default_share(dataset: Dataset) -> float:
    return min(1 / _FOLDS, _MOST_HELD_OUT_ROWS / len(dataset))


def _needs_folds(splitter: Splitter) -> bool:
    """Whether one holdout would be too small to go by."""
    if splitter.holdout.rows.are_later:
        return False
    dataset = splitter.dataset
    different_rows = count_distinct(splitter.copies)
    groups = count_distinct(splitter.groups)
    if different_rows < _FEWEST_ROWS_FOR_HOLDOUT or groups < _FEWEST_GROUPS_FOR_HOLDOUT:
        return True
    if len(dataset) < _MOST_ROWS_FOR_FOLDS and min(groups, *map(_rare_rows, dataset.targets)) < _MANY_CASES:
        return True
    if dataset.task is Task.REGRESSION and len(dataset) < _MOST_ROWS_FOR_LONG_TAIL:
        return different_rows < _FEWEST_ROWS_FOR_HOLDOUT * max(map(_tail_weight, dataset.targets))
    if dataset.task is not Task.TWO_CLASSES or different_rows >= _MOST_ROWS_FOR_RARE_CLASS:
        return False
    return any(target.label_counts().min() < _RARE_CLASS_ROWS for target in dataset.targets)


def _is_small_design(splitter: Splitter) -> bool:
    """Whether a few runs set each input to a few levels, and most settings were run only once."""
    dataset = splitter.dataset
    if dataset.task is not Task.REGRESSION or len(dataset) > _MOST_DESIGN_RUNS or splitter.holdout.column:
        return False
    has_amounts = any(not series.labels for series in dataset.inputs)
    is_single = np.bincount(splitter.copies)[splitter.copies] == 1
    inputs = np.column_stack([series.numbers for series in dataset.inputs])
    return has_amounts and is_single.mean() > 0.5 and is_designed(inputs, share=1)


def _one_run_at_a_time(dataset: Dataset) -> Splits:
    """Also of the centre runs, as without any of them a design cannot show its curvature."""
    folds = random_folds(renumber(hash_rows(dataset.columns)), _MOST_DESIGN_FOLDS)
    return tuple(
        Split(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in np.unique(folds)
    )


def _tail_weight(target: Series) -> float:
    """How many times as many rows a mean square needs as with a bell curve, whose kurtosis is 3."""
    values = target.observed
    squares = ((values - values.mean()) / (values.std() or 1)) ** 2
    return float(squares.var() / 2)


def _rare_rows(target: Series) -> float:
    common = target.common_class()
    return math.inf if common is None else int(np.sum(target.observed != common))
