"""The candidate for a designed experiment: the textbook's quadratic, as a network."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from xlnn.arrays import Floats, Indices, group_means, holds_amounts, renumber
from xlnn.model import Layer, Network, is_designed, quadratic_pairs
from xlnn.training.auto.validation import EXACT, CrossValidation

_MOST_INPUTS = 20
_FEWEST_SPARE_RUNS = 2
"""Runs beyond the number of terms, without which a fit says nothing of its error."""
_LEAST_CURVATURE = 2.5
"""The F ratio that the squares and products must reach against a straight line."""
_ODDS_WITH_REPLICATES = 1.5
"""The residual variance may be so many times the rival's held-out error, where lack of fit can be tested."""
_EVEN_LACK_OF_FIT = 10
"""The F ratio of lack of fit at which the quadratic and its rival get equal shares."""
_LEAST_SHARE = 0.2
"""A smaller share, of either of the two, is dropped."""
_CLEAR_GAIN = 0.5
"""The share of the squared error that the products of two-valued inputs must get under."""
_SHRINKING_ROUNDS = 30

_BIAS = math.atanh(math.sqrt(2 / 3))
"""Here tanh bends, and its fourth derivative is 0, so a pair of neurons gives a close square."""
_SHRINK = 1e-3
"""A neuron's sum for a scaled input of 1. So little keeps tanh to its first two terms."""
_REACH = 20
"""The largest scaled prediction that must stay true when the network is made deeper."""


@dataclass(frozen=True, eq=False)
class _Regression:
    """A quadratic in centred inputs, fitted to one target."""

    constant: float
    slopes: Floats
    curvature: Floats
    """(inputs, inputs), and symmetric."""
    press: float
    """The mean squared leave-one-out error."""
    variance: float
    """Of the residuals of least squares."""
    lack_of_fit: float | None
    """Its F ratio, if there are replicates."""

    @classmethod
    def of(cls, inputs: Floats, target: Floats, first: Indices, second: Indices) -> Self | None:
        """With the products of these pairs of inputs. None if they add nothing to a line, or are too many."""
        terms = np.hstack([inputs, inputs[:, first] * inputs[:, second]])
        squares, freedom = _least_squares(terms, target)
        line_squares, line_freedom = _least_squares(inputs, target)
        if freedom < _FEWEST_SPARE_RUNS or freedom == line_freedom:
            return None
        variance = squares / freedom + EXACT
        if (line_squares - squares) / (line_freedom - freedom) < _LEAST_CURVATURE * variance:
            return None
        means = terms.mean(axis=0)
        weights, press = _shrunk(terms - means, target - target.mean(), inputs.shape[1], variance)
        slopes, products = np.split(weights, [inputs.shape[1]])
        curvature = np.zeros((len(slopes), len(slopes)))
        curvature[first, second] = products / 2
        lack_of_fit = _lack_of_fit(inputs, target, squares, freedom)
        constant = target.mean() - means @ weights
        return cls(constant, slopes, curvature + curvature.T, press, variance, lack_of_fit)

    def share_against(self, rival_error: float) -> float:
        if self.lack_of_fit is None:
            return float(self.variance < rival_error)
        share = 1 / (1 + (self.lack_of_fit / _EVEN_LACK_OF_FIT) ** 2)
        if self.variance > _ODDS_WITH_REPLICATES * rival_error or share < _LEAST_SHARE:
            return 0.0
        return 1.0 if share > 1 - _LEAST_SHARE else share

    def as_network(self) -> Network:
        """Two neurons for each principal axis. Their sum gives its square, and their difference its slope."""
        bends, axes = np.linalg.eigh(self.curvature)
        height = math.tanh(_BIAS)
        first_derivative = 1 - height**2
        second_derivative = -2 * height * first_derivative
        by_sum = bends / (second_derivative * _SHRINK**2)
        by_difference = self.slopes @ axes / (2 * first_derivative * _SHRINK)
        weights = np.concatenate([by_sum + by_difference, by_sum - by_difference])
        return Network.of(
            Layer(_SHRINK * np.hstack([axes, -axes]), np.full(len(weights), _BIAS)),
            Layer(weights[:, None], np.array([self.constant - height * weights.sum()])),
        )


@dataclass(frozen=True, eq=False)
class Quadratic:
    """A quadratic for each target that one suits.

    A design has hardly more runs than terms, so folds would not do it justice. It is judged by its residuals.
    """

    network: Network
    """On the scaled inputs, and already multiplied by the shares."""
    shares: Floats
    """(outputs,)"""

    @classmethod
    def rivalling(cls, errors: Floats, cv: CrossValidation) -> Self | None:
        """The quadratic, if it earns a share beside a model with these held-out errors, (outputs,)."""
        problem = cv.problem
        is_small = problem.output.is_regression and problem.inputs.shape[1] <= _MOST_INPUTS
        if not (is_small and is_designed(problem.inputs)):
            return None
        scaled = cv.scaler.scaled(problem.inputs)
        middle = scaled.mean(axis=0)
        shares = np.zeros(len(errors))
        networks = []
        for index, target in enumerate(cv.scaler.outputs.apply(problem.targets).T):
            is_known = ~np.isnan(target)
            if best := _best_regression(scaled[is_known] - middle, target[is_known], problem.sources):
                shares[index] = best.share_against(errors[index] / is_known.mean())
                to_output = Layer(np.eye(1, len(errors), index), np.zeros(len(errors)))
                networks += [best.as_network().chain(Network.of(to_output))] if shares[index] else []
        if not networks:
            return None
        centring = Network.of(Layer(np.diag(cv.scaler.used.astype(float)), -middle))
        return cls(centring.chain(Network.add(networks)).times(shares), shares)

    @property
    def is_alone(self) -> bool:
        return bool(self.shares.min() == 1)

    def beside(self, rival: Network) -> Network:
        """The blend of the two. The rival is pruned first, as pruning would merge a pair of neurons."""
        return Network.add([rival.times(1 - self.shares), self.network], reach=_REACH)


def _best_regression(inputs: Floats, target: Floats, sources: Indices) -> _Regression | None:
    """An input with two values may be a factor, with products of its own, or a block that only shifts."""
    if len(target) <= _FEWEST_SPARE_RUNS:
        return None
    first, second = quadratic_pairs(inputs, sources)
    is_amount = holds_amounts(inputs)
    of_amounts = is_amount[first] & is_amount[second]
    plain = _Regression.of(inputs, target, first[of_amounts], second[of_amounts])
    full = _Regression.of(inputs, target, first, second)
    return full if not plain or (full and full.press < _CLEAR_GAIN * plain.press) else plain


def _least_squares(terms: Floats, target: Floats) -> tuple[float, int]:
    """The residual sum of squares, and its degrees of freedom."""
    design = np.column_stack([np.ones(len(terms)), terms])
    weights, _, rank, _ = np.linalg.lstsq(design, target, rcond=1e-8)
    return float(np.square(target - design @ weights).sum()), len(target) - int(rank)


def _lack_of_fit(inputs: Floats, target: Floats, squares: float, freedom: int) -> float | None:
    """The variance that the fit misses, over that among replicates."""
    settings = renumber(*inputs.T)
    means = group_means(target, settings)
    pure_squares = np.square(target - means[settings]).sum()
    pure_freedom = len(target) - len(means)
    # Equal results, as from a simulation or from rounding, are no measure of the noise.
    if not 0 < pure_freedom < freedom or pure_squares < EXACT:
        return None
    return float((squares - pure_squares) / (freedom - pure_freedom) / (pure_squares / pure_freedom))


def _shrunk(terms: Floats, target: Floats, slopes: int, noise: float) -> tuple[Floats, float]:
    """Weights that are drawn to 0 where the noise could explain them, and the leave-one-out error.

    It is Bayesian regression by expectation maximisation. A term's prior variance is half its own expected
    square, and half the mean of those of its order: the first `slopes` terms, or the rest.
    """
    order = (np.arange(terms.shape[1]) >= slopes).astype(np.intp)
    gram = terms.T @ terms
    variances = np.ones(len(order))
    for _ in range(_SHRINKING_ROUNDS):
        inverse = np.linalg.inv(gram + np.diag(noise / variances + 1e-9))
        weights = inverse @ (terms.T @ target)
        squares = weights**2 + noise * inverse.diagonal()
        variances = (squares + group_means(squares, order)[order]) / 2
    leverages = 1 / len(terms) + np.einsum("rt,rt->r", terms @ inverse, terms)
    return weights, float(np.mean(((target - terms @ weights) / (1 - leverages).clip(1e-6)) ** 2))
