"""Linear and logistic regression, each as a network with no hidden layer, and quadratic regression."""

import numpy as np

from xlnn.arrays import Floats, Indices, holds_amounts
from xlnn.model.network import Layer, Network, Output, Scaling
from xlnn.ridge import Ridge

_PENALTIES = np.array([1e-9, 0.1, 1, 10, 100, 1e3, 1e4])
_MOST_FACTORS = 20
"""With more coded inputs, labels get no slopes of their own in a quadratic."""
_MOST_STEPS = 300
_TOLERANCE = 1e-7


def fit_linear(inputs: Floats, targets: Floats, output: Output) -> Network:
    """Fit (rows, inputs) to (rows, outputs), which hold NaN where unknown.

    A small penalty keeps the weights sound where inputs repeat each other or outnumber the rows.
    """
    scaling = _standardising(inputs)
    scaled = scaling.apply(inputs)
    if output is Output.SOFTMAX or not np.isnan(targets).any():
        layer = _fit(scaled, targets, output)
    else:
        fits = [_fit_known(scaled, target, output) for target in targets.T]
        layer = Layer(np.hstack([fit.weights for fit in fits]), np.hstack([fit.biases for fit in fits]))
    return Network(scaling, (layer,), output, Scaling.identity(len(layer.biases)))


def predict_quadratic(inputs: Floats, targets: Floats, sources: Indices, new: Floats) -> Floats:
    """Predictions for new rows from a ridge fit on the inputs, their squares and their products."""
    scaling = _standardising(inputs)
    first, second = quadratic_pairs(inputs, sources)

    def terms(rows: Floats) -> Floats:
        scaled = scaling.apply(rows)
        return np.hstack([scaled, scaled[:, first] * scaled[:, second]])

    return fit_linear(terms(inputs), targets, Output.LINEAR).forward(terms(new))


def quadratic_pairs(inputs: Floats, sources: Indices) -> tuple[Indices, Indices]:
    """The first and the second input of each square and product in a quadratic.

    Coded inputs with equal `sources` come from one column. A few labels each get their own slopes.
    """
    is_amount = holds_amounts(inputs)
    is_number = is_amount | (np.bincount(sources)[sources] == 1)
    is_factor = is_number | (len(sources) <= _MOST_FACTORS)
    is_product = np.outer(is_number, is_factor)
    is_product = np.triu((is_product | is_product.T) & (sources[:, None] != sources))
    first, second = np.nonzero(is_product | np.diag(is_amount))
    return first, second


def _standardising(inputs: Floats) -> Scaling:
    """Columns of 0 and 1 keep their size, so that a rare label is not magnified."""
    is_flag = ((inputs == 0) | (inputs == 1)).all(axis=0)
    is_constant = np.ptp(inputs, axis=0) == 0
    centre = np.where(is_constant, inputs[0], inputs.mean(axis=0))
    return Scaling(centre, np.where(is_flag | is_constant, 1.0, inputs.std(axis=0)))


def _fit_known(scaled: Floats, target: Floats, output: Output) -> Layer:
    """For one output, from the rows in which it is not blank."""
    is_known = ~np.isnan(target)
    if not is_known.any():
        return Layer(np.zeros((scaled.shape[1], 1)), np.zeros(1))
    centre = scaled[is_known].mean(axis=0)
    layer = _fit(scaled[is_known] - centre, target[is_known, None], output)
    return Layer(layer.weights, layer.biases - centre @ layer.weights)


def _fit(centred: Floats, targets: Floats, output: Output) -> Layer:
    """Along the inputs' principal axes the weights do not interact, which makes both fits simple."""
    ridge = Ridge.of_rows(centred)
    if output.is_regression:
        means = targets.mean(axis=0)
        cross = (targets - means).T @ centred
        return Layer(ridge.weights(cross, ridge.best_penalties(cross, targets, _PENALTIES)).T, means)
    design = np.column_stack([centred @ ridge.axes, np.ones(len(centred))])
    weights = _logistic(design, ridge.lengths[:, None], targets, output)
    return Layer(ridge.axes @ weights[:-1], weights[-1])


def _logistic(design: Floats, lengths: Floats, targets: Floats, output: Output) -> Floats:
    """Minimise the log loss plus half the squared weights, by Nesterov's method. The last row is the bias."""
    is_penalised = np.vstack([np.ones_like(lengths), [0.0]])
    most_curvature = 0.25 if output is Output.SIGMOID else 0.5
    curvature = most_curvature * np.vstack([lengths, [len(design)]]) + is_penalised
    weights = np.zeros((design.shape[1], targets.shape[1]))
    look_ahead = weights
    steps_downhill = 0
    for _ in range(_MOST_STEPS):
        gradient = design.T @ (output.apply(design @ look_ahead) - targets) + is_penalised * look_ahead
        change = look_ahead - gradient / curvature - weights
        has_overshot = np.vdot(gradient, change) > 0
        steps_downhill = 0 if has_overshot else steps_downhill + 1
        weights = weights + change
        look_ahead = weights + steps_downhill / (steps_downhill + 3) * change
        if np.vdot(gradient, gradient / curvature) < _TOLERANCE * len(design):
            break
    return weights
