"""Permutation importance and partial dependence, which the Report calls what-if curves."""

from dataclasses import dataclass, replace

import numpy as np

from xlnn.arrays import Floats, Indices
from xlnn.columns.coding import InputColumn, places_among
from xlnn.columns.dataset import Dataset, Kind, Series, Task
from xlnn.evaluation.outcomes import common_class, mean_loss, outcomes_of
from xlnn.evaluation.splits import at_most
from xlnn.network import Network, Scaling, hidden
from xlnn.predictor import Predictor

_SHUFFLED_ROWS = 5_000
_SHUFFLED_CELLS = 400_000
_FEWEST_SHUFFLED_ROWS = 200
_MOST_SHUFFLES = 5
_WHAT_IF_ROWS = 200
_CURVE_POINTS = 15
_MOST_LABELS = 10


@dataclass(frozen=True, eq=False)
class PartialDependence:
    """The average prediction when every row is given each value of one input in turn."""

    column: InputColumn
    values: Floats
    """(points,). Amounts, or places among the column's labels."""
    predictions: Floats
    """(points, outputs of the target)"""


class _Variations:
    """The outputs for some rows with one column changed, without working out the other columns again."""

    def __init__(self, network: Network, coded: Floats) -> None:
        self._network, self._coded = network, coded
        self._sums = network.layers[0].sums(network.inputs.apply(coded))
        self._rest = replace(network, inputs=Scaling.identity(network.sizes[1]), layers=network.layers[1:])

    def outputs(self, columns: Indices, values: Floats) -> Floats:
        network = self._network
        moved = (values - self._coded[:, columns]) / network.inputs.scale[columns]
        sums = self._sums + moved @ network.layers[0].weights[columns] / network.sizes[0]
        if network.hidden:
            return self._rest.forward(hidden(sums))
        return network.outputs.undo(network.output.apply(sums))


def permutation_losses(predictor: Predictor, dataset: Dataset, rows: Indices) -> Floats:
    """(input columns, targets). How much the mean loss on `rows` rises when a column is shuffled."""
    coding = predictor.coding
    budget = min(_SHUFFLED_ROWS, max(_FEWEST_SHUFFLED_ROWS, _SHUFFLED_CELLS // len(coding.sources)))
    commons = list(map(common_class, dataset.targets))
    if commons[0] is None:
        rows = at_most(budget, rows)
    else:  # a random sample would have too few of the rare rows
        is_common = dataset.targets[0].numbers[rows] == commons[0]
        rare = at_most(budget // 2, rows[~is_common])
        rows = np.append(rare, at_most(budget - len(rare), rows[is_common]))
    sample = dataset.take(np.tile(rows, min(_MOST_SHUFFLES, budget // len(rows))))
    coded, answers = coding.encode_inputs(sample.inputs), coding.encode_targets(sample.targets)
    variations = _Variations(predictor.network, coded)
    shuffled = np.random.default_rng(0).permutation(len(coded))

    def mean_losses(columns: Indices) -> list[float]:
        outputs = variations.outputs(columns, coded[np.ix_(shuffled, columns)])
        return list(map(mean_loss, outcomes_of(predictor, answers, coding.bounded(outputs)), commons))

    unshuffled = mean_losses(np.empty(0, np.intp))
    rises: Floats = np.array([mean_losses(columns) for columns in map(np.array, coding.spans)]) - unshuffled
    return rises


def partial_dependence(
    predictor: Predictor, dataset: Dataset, target: int, inputs: Indices
) -> tuple[PartialDependence, ...]:
    coding = predictor.coding
    sample = dataset.take(at_most(_WHAT_IF_ROWS, np.arange(len(dataset))))
    variations = _Variations(predictor.network, coding.encode_inputs(sample.inputs))
    shown = slice(None) if coding.task is Task.MANY_CLASSES else slice(target, target + 1)
    curves = []
    for place in inputs:
        column = coding.inputs[place]
        values = _values_to_try(column, dataset.inputs[place])
        coded = np.empty((len(values), column.width))
        column.encode(Series(column.name, column.kind, values, column.labels), coded)
        if len(values) > 1:
            averages = [
                coding.bounded(variations.outputs(np.array(coding.spans[place]), line))[:, shown].mean(axis=0)
                for line in coded
            ]
            curves.append(PartialDependence(column, values, np.array(averages)))
    return tuple(curves)


def _values_to_try(column: InputColumn, series: Series) -> Floats:
    """The commonest labels, or even steps across the middle 96% of the values."""
    if column.kind is Kind.CATEGORY:
        places = places_among(column.labels, series)
        counts = np.bincount(places[places >= 0].astype(np.intp), minlength=len(column.labels))
        return np.sort(np.argsort(-counts, kind="stable")[:_MOST_LABELS]).astype(float)
    known = series.observed
    low, high = np.quantile(known, [0.02, 0.98]) if len(known) else (column.low, column.high)
    if low == high:
        low, high = column.low, column.high
    values = np.linspace(low, high, _CURVE_POINTS)
    return np.unique(values.round() if np.array_equal(known, known.round()) else values)
