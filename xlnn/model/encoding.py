"""Coding the rows that a network trains on, so that no input gives away a row's own target.

A rare label trains under the flag of another. Very many labels get target encoding: each becomes its mean
effect, which a training row takes from the other folds.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from xlnn.arrays import Floats, Indices, count_distinct, in_cell_precision, random_folds
from xlnn.model.coding import CategoryColumn, Coding
from xlnn.model.dataset import FEWEST_ROWS_FOR_EFFECT, Dataset, Series
from xlnn.model.effects import is_skewed_upwards, mean_effects, residuals
from xlnn.model.network import Layer, Network
from xlnn.values import match_key

_FOLDS = 10


class _Tie(NamedTuple):
    """The flag of a rare label, and the flag that its rows were trained under."""

    rare: int
    host: int


@dataclass(frozen=True, eq=False)
class Encoding:
    coding: Coding
    inputs: Floats
    """(training rows, coded inputs)"""
    ties: tuple[_Tie, ...]
    without_other: tuple[int, ...]
    """The columns whose "other" had too few rows to learn from."""

    @classmethod
    def of(cls, coding: Coding, dataset: Dataset, rows: Indices, saved: Network | None = None) -> Self:
        """`saved` is a network that goes on training, and so keeps its coding as it is."""
        subjects = dataset.subjects.groups()[rows] if dataset.subjects else rows
        out_of_fold = {}
        for index, column in coding.category_columns.items():
            if dataset.inputs[index].is_target_encoded and not saved:
                codes, out_of_fold[index] = _target_codes(coding, index, dataset, rows, subjects)
                marks = (*[0.0] * len(column.labels), 1.0)  # they give a new label a wider interval
                coding = coding.with_input(index, replace(column, target_codes=(*codes, marks)))
        inputs = coding.inputs_of(dataset, rows)
        for index, blind_codes in out_of_fold.items():
            *own, other = coding.spans[index][: blind_codes.shape[1] + 1]
            inputs[:, own] = blind_codes
            inputs[:, other] *= _are_enough(subjects[inputs[:, other] > 0])

        ties = []
        without_other = []
        for index, column in coding.category_columns.items():
            if column.target_codes:
                continue
            span = coding.spans[index][: len(column.labels)]
            flags = inputs[:, span.start : span.stop]
            if column.has_other:
                is_other = dataset.inputs[index].take(rows).indices_in(column.labels) < 0
                if not _are_enough(subjects[is_other]):
                    flags[is_other, column.typical] = 1
                    if not saved:
                        without_other.append(index)
            else:
                saved_effects = _unit_effects(saved)[span] if saved else None
                rare = _rare_indices(column, dataset.inputs[index], saved_effects)
                is_rare = flags[:, rare].any(axis=1)
                host = rare[0] if _are_enough(subjects[is_rare]) else column.typical
                flags[is_rare] = np.arange(len(span)) == host
                ties += [_Tie(span[label], span[host]) for label in rare]
        return cls(coding, inputs, tuple(ties), tuple(without_other))

    def completed(self, network: Network) -> Network:
        """The network with weights for what it did not train on. It is unchanged for every other label."""
        if not self.ties and not self.without_other:
            return network
        scaling = network.inputs
        effects = _unit_effects(network)
        sums_at_zero = network.layers[0].biases - scaling.centre @ effects
        for tie in self.ties:
            effects[tie.rare] = effects[tie.host]
        for index in self.without_other:  # with no flag set, the first layer then gets the labels' average
            span = self.coding.spans[index]
            flags = span[: len(self.coding.category_columns[index].labels)]
            average = np.average(effects[flags], axis=0, weights=self.inputs[:, flags].sum(axis=0))
            effects[span] -= average
            sums_at_zero += average
        first = Layer(effects * scaling.scale[:, None], sums_at_zero + scaling.centre @ effects)
        return replace(network, layers=(first, *network.layers[1:])).rounded()


def _are_enough(subjects: Indices) -> bool:
    return count_distinct(subjects) >= FEWEST_ROWS_FOR_EFFECT


def _unit_effects(network: Network) -> Floats:
    """(coded inputs, neurons). What one unit of each coded input adds to the first layer's sums."""
    return network.layers[0].weights / network.inputs.scale[:, None]


def _rare_indices(column: CategoryColumn, series: Series, saved_effects: Floats | None) -> list[int]:
    """A label that is rare among new rows keeps any effect of its own that a saved network has learned."""
    rare = [index for index, label in enumerate(column.labels) if match_key(label) in series.rare]
    if saved_effects is None:
        return rare

    def is_tied(index: int) -> bool:
        is_alike = np.isclose(saved_effects, saved_effects[index], rtol=1e-9, atol=0).all(axis=1)
        return bool(is_alike.sum() > 1)

    return list(filter(is_tied, rare))


def _target_codes(
    coding: Coding, index: int, dataset: Dataset, rows: Indices, subjects: Indices
) -> tuple[tuple[tuple[float, ...], ...], Floats]:
    """A column's target codes, and (rows, outputs) of those that each row gets from the other folds."""
    known_labels = coding.category_columns[index].labels
    inputs = [series.take(rows) for series in dataset.inputs]
    other = len(known_labels)
    found = inputs[index].indices_in(known_labels)
    labels = np.where(found >= 0, found, other).astype(np.intp)
    has_other_effect = _are_enough(subjects[labels == other])
    folds = random_folds(subjects, _FOLDS)

    def codes_from(used: Indices, values: Floats) -> Floats:
        effects = mean_effects(labels[used], values, other + 1) if len(used) else np.zeros(other + 1)
        if not has_other_effect:
            effects[other] = 0
        return in_cell_precision(effects)

    codes = []
    out_of_fold = []
    for target in coding.targets_of(dataset, rows).T:
        known = np.flatnonzero(~np.isnan(target))
        left = _left_to_explain(index, [series.take(known) for series in inputs], target[known])
        codes.append(tuple(codes_from(known, left).tolist()))
        by_fold = [
            codes_from(known[folds[known] != fold], left[folds[known] != fold]) for fold in range(_FOLDS)
        ]
        out_of_fold.append(np.array(by_fold)[folds, labels])
    return tuple(codes), np.column_stack(out_of_fold)


def _left_to_explain(index: int, inputs: list[Series], target: Floats) -> Floats:
    """What the other columns leave for this one to explain."""
    if not len(target):
        return target
    if target.min() > 0 and is_skewed_upwards(target):
        target = np.log(target)
    return residuals(inputs, target, but=inputs[index])
