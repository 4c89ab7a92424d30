"""Telling subjects from kinds, and codes from amounts, by how a table's rows hang together.

A subject is a patient, a tree or an order: it has a few rows, and new rows will be of new subjects. A kind,
such as a product, recurs. A name decides only what the rows leave open.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from xlnn.arrays import Floats, Indices, at_most, first_rows, group_means, renumber
from xlnn.model import FEWEST_ROWS_FOR_EFFECT, Kind, Series, residuals
from xlnn.plan import words
from xlnn.plan.anova import beats_chance, effect_variance, groups_differ, roughness
from xlnn.plan.labels import FEW_LABELS, MANY_LABELS, holds_emails, holds_sentences

_MANY_ROWS = 15
"""A label with so many is a kind, or at least has enough rows to be learned."""
FEWEST_SUBJECTS = 6
"""Customer may hold New and Returning, and Student Yes and No."""
_LEAST_REPEATED = 0.1
"""The share of rows whose label another row has too."""
_LEAST_BALANCED = 0.6
"""The share of labels that have the very same number of rows, as the subjects of a study do."""
_FEWEST_PAIRS = 12
_ALWAYS = 0.98
"""The share of a label's pairs of rows in which an attribute is equal. Typing mistakes spoil a few."""
_MOST_BY_CHANCE = 0.75
_ROUGH = 0.6
"""How far neighbouring values must differ, as a share of how far any two do, to stand in no order."""
_LEAST_OWN_EFFECT = 0.1
"""As a share of the variance that the other inputs leave."""
_LEAST_FOLLOWED = 0.5
"""The share of its values' effects that a straight line must explain, for a column to be an amount."""
_LEAST_ROWS_A_CODE = 1.5
_SAMPLE_CELLS = 2_000_000
_SAMPLE_ROWS = 20_000


class Structure:
    """What a sample of the rows shows of each input: which columns describe it, and what effect it has."""

    def __init__(self, inputs: Sequence[Series], target: Series) -> None:
        known = np.flatnonzero(~np.isnan(target.numbers))
        self._rows = at_most(min(_SAMPLE_ROWS, _SAMPLE_CELLS // (1 + len(inputs))), known)
        self._inputs = {series.name: series.take(self._rows) for series in inputs}
        self._attribute_names: set[str] = set()
        answers = target.numbers[self._rows]
        if target.labels:
            answers = answers == target.label_counts().argmax()
        # Ranks, so that a long tail does not decide.
        self._answers = _ranks(answers)

    def attributes(self, series: Series) -> list[Series]:
        """The other inputs that stay the same within each of its values, as a patient's height does.

        Labels that match its own one for one are only another name for it.
        """
        first, second = _pairs(series.numbers[self._rows])
        if len(first) < _FEWEST_PAIRS:
            return []
        found = []
        for other in self._inputs.values():
            is_constant = np.mean(other.numbers[first] == other.numbers[second]) >= _ALWAYS
            if is_constant and other.name != series.name:
                shares = np.bincount(other.groups()) / len(other.numbers)
                is_alias = other.labels and len(shares) >= len(np.unique(series.numbers[self._rows]))
                if shares @ shares <= _MOST_BY_CHANCE and not is_alias:
                    found.append(other)
        return found

    def matters(self, series: Series) -> bool:
        """Whether its labels explain more than chance would of what the other inputs leave."""
        return groups_differ(*self._left_for(series))

    def holds_codes(self, series: Series) -> bool:
        """Whether whole numbers stand in no order, as those of stores or patients do.

        Each value then has an effect on the target, or attributes, that its neighbours do not share.
        """
        if series.name in self._attribute_names or not _run_like_codes(series):
            return False
        numbers = series.numbers[self._rows]
        is_known = ~np.isnan(numbers)
        groups = renumber(numbers[is_known])
        for attribute in self.attributes(series):
            of_each_value = attribute.groups()[is_known][first_rows(groups)]
            if np.mean(np.diff(of_each_value) ** 2) > _ROUGH * 2 * of_each_value.var():
                return True
        if not groups_differ(self._unexplained[is_known], groups):  # this rules most columns out quickly
            return False
        left, groups = self._left_for(series)
        has_own_effects = effect_variance(left, groups) > _LEAST_OWN_EFFECT * left.var()
        return has_own_effects and roughness(left, groups) > _ROUGH

    def follows(self, series: Series) -> bool:
        """Whether the target rises or falls with the numbers, as it would with a count."""
        left, groups = self._left_for(series)
        means = group_means(left, groups)
        if len(means) < 4 or not np.ptp(means):
            return False
        explained = np.corrcoef(means, np.arange(len(means)))[0, 1] ** 2
        return explained > _LEAST_FOLLOWED and beats_chance(explained, 1, 1 - explained, len(means) - 2)

    def add_labels(self, series: Series) -> None:
        """Take note of labels or codes. Their attributes go with their own effects, so are no codes."""
        if series.name in self._inputs:
            self._inputs[series.name] = series.take(self._rows)
        self._attribute_names.update(attribute.name for attribute in self.attributes(series))

    @cached_property
    def _unexplained(self) -> Floats:
        return residuals(list(self._inputs.values()), self._answers)

    def _left_for(self, series: Series) -> tuple[Floats, Indices]:
        """What the other inputs leave of the target, and the series' values in order, where it has one."""
        others = [other for other in self._inputs.values() if other.name != series.name]
        numbers = series.numbers[self._rows]
        is_known = ~np.isnan(numbers)
        return residuals(others, self._answers)[is_known], renumber(numbers[is_known])


def why_codes(series: Series, structure: Structure) -> str | None:
    """The evidence that a column of numbers names things and measures nothing, if there is any."""
    if series.kind is not Kind.NUMBER or series.unit or not series.is_whole or series.observed.min() < 0:
        return None
    if structure.holds_codes(series):
        return "neighbouring numbers are no more alike than distant ones"
    if words.TIME.occur_in(series.name):
        return None
    values = np.unique(series.observed)
    if words.CODE.spell(series.name) and len(values) > 1:
        return "it is named as an ID"
    is_named = (
        (words.KIND.spell(series.name) and len(values) > 2)
        or (words.PERSON.spell(series.name) and len(values) >= FEWEST_SUBJECTS)
        or (words.RECORD.spell(series.name) and _run_like_codes(series))  # an Invoice may be an amount
    )
    if is_named and not structure.follows(series):
        return "it is named for a thing, and the target does not follow it"
    return None


def _run_like_codes(series: Series) -> bool:
    """Whether many whole numbers repeat, and are sorted, lie in a narrow band, or run from about 1 or 100.

    Ages and years of schooling start in between, and counts at 0.
    """
    numbers = series.observed
    values = np.unique(numbers)
    if not FEW_LABELS < len(values) <= len(numbers) / _LEAST_ROWS_A_CODE:
        return False
    low, high = values[[0, -1]]
    is_run = 2 * len(values) > high - low and (0 < low <= high / 10 or low >= 100)
    is_narrow_band = low >= max(1000, 0.8 * high)
    is_sorted = (np.diff(numbers) >= 0).all()
    return bool(is_run or is_narrow_band or is_sorted)


def is_subject(series: Series, structure: Structure) -> bool:
    """Whether the labels are people or records with a few rows each, which new rows will not share."""
    counts = series.label_counts()
    if len(counts) < 2 or counts[counts > 1].sum() < _LEAST_REPEATED * len(series.numbers):
        return False
    if holds_emails(series):
        return True
    if _usual_rows(series) >= _MANY_ROWS or len(counts) < FEWEST_SUBJECTS or holds_sentences(series):
        return False
    if names_subjects(series) and (len(counts) > FEW_LABELS or words.ID.spell(series.name)):
        return True
    if words.KIND.spell(series.name):
        return False
    is_balanced = np.bincount(counts.astype(np.intp)).max() >= _LEAST_BALANCED * len(counts)
    return bool(is_balanced and structure.attributes(series)) or are_rare(series)


def are_rare(series: Series) -> bool:
    """Whether the labels are many, and most rows' own has too few rows to be stored."""
    return len(series.labels) > MANY_LABELS and _usual_rows(series) < FEWEST_ROWS_FOR_EFFECT


def _usual_rows(series: Series) -> float:
    """How many rows have the label of the median row."""
    return float(np.nanmedian(series.by_label(series.label_counts())))


def names_subjects(series: Series) -> bool:
    return words.PERSON.spell(series.name) or words.RECORD.spell(series.name)


def main_subject(subjects: Sequence[Series]) -> Series | None:
    """The one to hold out: a customer rather than the customer's orders, and an ID rather than a surname."""

    def rank(series: Series) -> tuple[bool, int]:
        return words.PART_OF_NAME.spell(series.name), len(series.labels)

    return min(subjects, key=rank, default=None)


def _ranks(values: Floats) -> Floats:
    """From 0 to 1. Equal values share their mean rank."""
    order = renumber(values)
    counts = np.bincount(order)
    return np.asarray((np.cumsum(counts) - counts / 2)[order] / max(1, len(values)))


def _pairs(numbers: Floats) -> tuple[Indices, Indices]:
    """Each row that has the value of an earlier one, with the latest such row."""
    order = np.argsort(numbers, kind="stable")
    is_pair = numbers[order[1:]] == numbers[order[:-1]]
    return order[1:][is_pair], order[:-1][is_pair]
