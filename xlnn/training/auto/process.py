"""A Gaussian process for one output, with a length scale for each input.

Its hyperparameters maximise the marginal likelihood under a prior. Classes are fitted by expectation
propagation, which stands a noisy number (a site) in for each label, so one calculation serves both tasks.
The numbers of algorithms and equations are those of Rasmussen and Williams, Gaussian Processes for Machine
Learning.
"""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from xlnn.arrays import Floats, Indices, Mask
from xlnn.training.scaling import chunks
from xlnn.training.stack import Array

_STEPS = 20
"""Of Adam, on the hyperparameters."""
_STEPS_FOR_FEW = 30
_FEW_ROWS = 120
"""Up to so many rows, steps are cheap and there are more of them."""
_REACH = 7.2
"""Adam's step size times the number of steps, so that more steps are finer ones."""

_JITTER = 1e-8
"""The share of the mean variance that is added to the diagonal, so that it always has a Cholesky factor."""
_GROUP_NOISE = 0.1
"""The median noise that a group's rows share, over that of a row alone."""
_LEAST_BEND = 1e-6
"""It stands in for no bend, by which the formula would divide."""
_FARTHEST_BENT = 6
"""Standardised inputs are clipped here before they are bent, as the curve is exponential."""
_FAINTEST = 50
"""The largest exponent of a covariance's decay. Smaller numbers than that slow the processor down."""
_SMALL_BLOCK = 48
"""A triangular matrix of up to so many rows is inverted whole."""

_LOGIT_UNIT = 3.0
"""The logits that count as one standard deviation of a class's process."""
_LEAST_CURVATURE = 0.15
"""It keeps the first sites of a rare class from lying far out."""
_DAMPING = 0.7
"""The share of the way to its new value that a site moves in one update."""
_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(32)
"""For Gauss-Hermite quadrature over a normal distribution."""

_DEGREES_OF_FREEDOM = 6
"""Of the Student's t distribution that allows for stray rows."""


@dataclass(frozen=True)
class Prior:
    """The form of a kernel, and the standard deviations of its hyperparameters' logarithms."""

    is_smooth: bool
    """A squared-exponential and a quadratic term, on inputs that can bend. Else a Matérn 3/2 term."""
    overall: float
    by_column: float
    by_term: float
    noise: float
    """The median share of the variance that is noise."""


SMOOTH = Prior(is_smooth=True, overall=2.2, by_column=1.7, by_term=1.0, noise=0.05)
ROUGH = Prior(is_smooth=False, overall=1.5, by_column=0.7, by_term=0.7, noise=0.2)
FOR_CLASSES = replace(ROUGH, by_column=1.2)
"""Classes more often hang on a few columns alone."""
_MEDIAN_WEIGHTS = np.array([0.5, 0.3, 0.22])
"""The inputs' total weight in the stationary, the linear and the quadratic term."""
_MEDIAN_AMPLITUDE = 1.5
"""The variance of the stationary term."""
_NOISE_SPREAD = 3.0
"""The prior standard deviation of the noise's logarithm."""
_BEND_SPREAD = 0.2
"""The prior standard deviation of an input's bend."""


class Kernel:
    """A stationary, a linear and perhaps a quadratic term, and noise for each row and each group of rows."""

    def __init__(self, prior: Prior, sources: Indices, is_amount: Mask, values: Floats | None = None) -> None:
        """`values` are the hyperparameters, in units in which the prior is standard normal."""
        self.prior = prior
        self._sources = sources
        self._is_amount = is_amount
        columns = sources.max() + 1
        self.values = np.zeros(6 + columns + 4 * len(sources)) if values is None else values
        # First six for the whole kernel: three terms' weights, the amplitude and two noises. Then one for
        # each column, and then four for each input: its weight in each term, and its bend.
        overall = self.values[:6]
        by_column = self.values[6 : 6 + columns]
        own = self.values[6 + columns :].reshape(4, -1)
        logs = (
            prior.overall * overall[:3, None] + prior.by_column * by_column[sources] + prior.by_term * own[:3]
        )
        self.weights = _MEDIAN_WEIGHTS[:, None] / columns * np.exp(logs)
        """(3, inputs). Each input's weight in the stationary, the linear and the quadratic term."""
        if not prior.is_smooth:
            self.weights[2] = 0
        self.amplitude = _MEDIAN_AMPLITUDE * math.exp(prior.overall * overall[3])
        self.noises = prior.noise * np.exp(_NOISE_SPREAD * overall[4:]) * [1, _GROUP_NOISE]
        bends = _BEND_SPREAD * own[3] * is_amount
        self._bends = np.where(np.abs(bends) > _LEAST_BEND, bends, _LEAST_BEND)

    def moved(self, change: Floats) -> Self:
        """The kernel with this change added to its `values`."""
        return type(self)(self.prior, self._sources, self._is_amount, self.values + change)

    def bent(self, inputs: Floats) -> Floats:
        """Each input through an exponential curve, which is a line where its bend is near 0."""
        if not self.prior.is_smooth:
            return inputs
        return np.asarray(np.expm1(self._bends * inputs.clip(-_FARTHEST_BENT, _FARTHEST_BENT)) / self._bends)

    def between(self, first: Floats, second: Floats) -> Floats:
        """The covariances of two sets of bent inputs, (first's rows, second's rows)."""
        return self._polynomial(first, second) + self._stationary(first, second)[0]

    def variances(self, bent: Floats) -> Floats:
        """(rows,). The prior variance of each row, with its noise."""
        _, linear, quadratic = self.weights @ np.square(bent.T)
        return np.asarray(self.amplitude + 1 + linear + quadratic**2 + self.noises.sum())

    def among(self, inputs: Floats, groups: Indices) -> tuple[Floats, Callable[[Floats], Floats]]:
        """The covariance of noisy rows, and a function from a gradient by it to one by `values`.

        The rows of a group, such as copies of a row or one subject's rows, share some of their noise.
        """
        bent = self.bent(inputs)
        same = np.nonzero(groups[:, None] == groups)
        stationary, by_distance = self._stationary(bent, bent)
        covariance = self._polynomial(bent, bent)
        covariance += stationary
        covariance[same] += self.noises[1]
        covariance.flat[:: len(inputs) + 1] += self.noises[0] + _JITTER * covariance.diagonal().mean()

        def gradient(by_covariance: Floats) -> Floats:
            by_weight, by_bend = self._by_input(inputs, bent, by_covariance, by_covariance * by_distance)
            return np.concatenate(
                [
                    self.prior.overall * np.append(by_weight.sum(axis=1), np.vdot(by_covariance, stationary)),
                    _NOISE_SPREAD * self.noises * [by_covariance.trace(), by_covariance[same].sum()],
                    self.prior.by_column * np.bincount(self._sources, by_weight.sum(axis=0)),
                    self.prior.by_term * by_weight.ravel(),
                    _BEND_SPREAD * by_bend,
                ]
            )

        return covariance, gradient

    def _by_input(
        self, inputs: Floats, bent: Floats, by_covariance: Floats, by_distance: Floats
    ) -> tuple[Floats, Floats]:
        """The gradients by the weights' logarithms and by the bends."""
        halves = np.zeros((3, *bent.shape))  # half of each term's gradient by the bent inputs
        halves[0] = 2 * (by_distance.sum(axis=1, keepdims=True) * bent - by_distance @ bent)
        halves[1] = by_covariance @ bent
        if self.prior.is_smooth:
            halves[2] = 2 * (by_covariance * ((bent * self.weights[2]) @ bent.T)) @ bent
        halves *= self.weights[:, None]
        within = inputs.clip(-_FARTHEST_BENT, _FARTHEST_BENT)
        bending = (within * bent + (within - bent) / self._bends) * self._is_amount
        if not self.prior.is_smooth:
            bending[:] = 0
        return (halves * bent).sum(axis=1), 2 * (halves * bending).sum(axis=(0, 1))

    def _polynomial(self, first: Floats, second: Floats) -> Floats:
        terms: Floats = (first * self.weights[1]) @ second.T
        terms += 1
        if self.prior.is_smooth:
            products = (first * self.weights[2]) @ second.T
            terms += np.square(products, products)
        return terms

    def _stationary(self, first: Floats, second: Floats) -> tuple[Floats, Floats]:
        """The stationary term, and its derivative by the squared distance. Arrays are reused, for speed."""
        weights = self.weights[0] * (-0.5 if self.prior.is_smooth else 3)
        squares = (first * (-2 * weights)) @ second.T
        squares += (np.square(first) @ weights)[:, None]
        squares += np.square(second) @ weights
        if self.prior.is_smooth:
            term = np.exp(squares.clip(-_FAINTEST, 0, squares), squares)
            term *= self.amplitude
            return term, -0.5 * term
        term = np.sqrt(squares.clip(0, _FAINTEST**2, squares), squares)
        decay = math.log(self.amplitude) - term
        np.exp(decay, decay)
        term += 1
        term *= decay
        decay *= -1.5
        return term, decay


class Sites:
    """What the process is fitted to: a number for each row, and a variance beyond the kernel's noise."""

    def __init__(self, targets: Floats, is_class: bool) -> None:
        self.is_class = is_class
        self._signs = 2 * targets - 1
        if is_class:  # one Newton step from the class's share
            share = (targets.sum() + 0.5) / (len(targets) + 1)
            curvature = max(share * (1 - share), _LEAST_CURVATURE)
            self.centre = math.log(share / (1 - share))
            self.scale = _LOGIT_UNIT
            self.values = (targets - share) / curvature / self.scale
            self.variances = np.full(len(targets), 1 / curvature / self.scale**2)
        else:
            self.centre = targets.mean()
            self.scale = targets.std() or 1.0
            self.values = (targets - self.centre) / self.scale
            self.variances = np.zeros(len(targets))

    def update(self, rows: Indices, precision: Array) -> None:
        """One damped sweep of expectation propagation (section 3.6), over all these rows at once.

        Each site gets the mean and variance that its label implies, given the other rows. `tau` is a site's
        precision, and `nu` is that times its mean.
        """
        values = self.values[rows]
        variances = self.variances[rows]
        # The cavity: each row's prediction from the others (equation 5.12).
        means = values - precision @ values / precision.diagonal()
        spreads = np.sqrt((1 / precision.diagonal() - variances).clip(1e-6))
        logits = self.centre + self.scale * (means[:, None] + spreads[:, None] * _NODES)
        weights = _NODE_WEIGHTS / (1 + np.exp((-self._signs[rows, None] * logits).clip(-50, 50)))
        weights /= weights.sum(axis=1, keepdims=True)
        shift = weights @ _NODES
        narrowing = (weights @ _NODES**2 - shift**2).clip(0.05, 1 - 1e-6)
        new_tau = (1 / narrowing - 1) / spreads**2
        new_nu = ((means + spreads * shift) / narrowing - means) / spreads**2
        tau = _DAMPING * new_tau + (1 - _DAMPING) / variances
        self.values[rows] = (_DAMPING * new_nu + (1 - _DAMPING) * values / variances) / tau
        self.variances[rows] = 1 / tau

    def reweigh(self, precision: Array, noise: float) -> None:
        """Give a stray amount more noise than the others, as under Student's t."""
        surprises = np.square(precision @ self.values) / precision.diagonal()
        self.variances = noise * (surprises - 1) / (_DEGREES_OF_FREEDOM + 1)

    def in_units(self, means: Floats, variances: Floats) -> Floats:
        """Amounts, or the logits of the mean probabilities (MacKay's approximation)."""
        means = self.centre + self.scale * means
        return (
            means / np.sqrt(1 + math.pi / 8 * self.scale**2 * variances.clip(0)) if self.is_class else means
        )


class GaussianProcess:
    """A fitted process. It predicts as algorithm 2.1 does, but keeps the covariance's inverse."""

    def __init__(
        self,
        kernel: Kernel,
        inputs: Floats,
        groups: Indices,
        sites: Sites,
        rng: np.random.Generator,
        batch: int,
        doubts_strays: bool = True,
    ) -> None:
        """Fit to inputs of about unit variance, (rows, inputs), starting from this kernel.

        Without `doubts_strays`, a row that stands out is believed, as it may be a peak.
        """
        self.kernel = kernel = _most_probable(kernel, inputs, groups, sites, rng, batch)
        self._sites = sites
        self._bent = kernel.bent(inputs)
        covariance = kernel.among(inputs, groups)[0]
        precision = _inverse(covariance, sites.variances)
        if sites.is_class:
            sites.update(np.arange(len(inputs)), precision)
        elif doubts_strays:
            sites.reweigh(precision, kernel.noises[0])
        self._precision = _inverse(covariance, sites.variances)
        self._alpha = self._precision @ sites.values
        if not sites.is_class:  # stray rows lie mostly to one side, and still count towards the mean
            sites.centre += sites.scale * np.mean(self._alpha * sites.variances)

    def predict(self, inputs: Floats) -> Floats:
        """(rows,). Amounts, or logits."""
        parts = chunks(len(inputs), len(self._bent))
        return np.concatenate([self._predict(self.kernel.bent(inputs[part])) for part in parts])

    def _predict(self, bent: Floats) -> Floats:
        cross = self.kernel.between(bent, self._bent)
        variances = self.kernel.variances(bent)
        if self._sites.is_class:
            variances -= np.einsum("rs,rs->r", cross @ self._precision, cross)
        return self._sites.in_units(cross @ self._alpha, variances)

    def posterior(self, inputs: Floats) -> tuple[Floats, Floats]:
        """The means and variances, each (rows,), of amounts or logits without their noise."""
        bent = self.kernel.bent(inputs)
        cross = self.kernel.between(bent, self._bent)
        explained = np.einsum("rs,rs->r", cross @ self._precision, cross)
        variances = self.kernel.variances(bent) - self.kernel.noises.sum() - explained
        sites = self._sites
        return sites.centre + sites.scale * (cross @ self._alpha), sites.scale**2 * variances.clip(_JITTER)

    @property
    def noise(self) -> float:
        """The variance that a new row has around its mean."""
        return float(self._sites.scale**2 * (self.kernel.noises.sum() + np.median(self._sites.variances)))

    def expecting(self, inputs: Floats, value: float) -> Self:
        """The process with one more row, (1, inputs), that has this amount or logit. The kernel stays."""
        bent = self.kernel.bent(inputs)
        column = np.append(self._precision @ self.kernel.between(self._bent, bent), -1)
        [mean], [variance] = self.posterior(inputs)
        variance = (variance + self.noise) / self._sites.scale**2
        process = copy.copy(self)
        process._bent = np.vstack([self._bent, bent])
        process._alpha = np.append(self._alpha, 0) - column * (value - mean) / self._sites.scale / variance
        process._precision = np.pad(self._precision, (0, 1)) + np.outer(column, column) / variance
        return process

    def held_out(self, folds: Indices) -> Floats:
        """(rows,). Each row's prediction from the other folds alone, with the same hyperparameters."""
        return self._sites.in_units(*self._held_out(folds))

    def held_out_variances(self, folds: Indices) -> Floats:
        """(rows,). The variances of the errors of `held_out`, for amounts."""
        return self._sites.scale**2 * self._held_out(folds)[1]

    def _held_out(self, folds: Indices) -> tuple[Floats, Floats]:
        means = self._sites.values.copy()
        variances = -self._sites.variances
        for fold in np.unique(folds):
            (rows,) = np.nonzero(folds == fold)
            covariance = np.linalg.inv(self._precision[np.ix_(rows, rows)])
            means[rows] -= covariance @ self._alpha[rows]
            variances[rows] += covariance.diagonal()
        return means, variances


def _inverse(covariance: Floats, variances: Floats) -> Floats:
    """The inverse of a covariance with these variances added to its diagonal.

    Inverting its Cholesky factor by halves takes a third of `inv`'s arithmetic.
    """

    def inverted(lower: Array) -> Array:
        if len(lower) <= _SMALL_BLOCK:
            return np.linalg.inv(lower)
        one = slice(len(lower) // 2)
        two = slice(len(lower) // 2, None)
        lower[one, one] = inverted(lower[one, one])
        lower[two, two] = inverted(lower[two, two])
        lower[two, one] = -lower[two, two] @ lower[two, one] @ lower[one, one]
        return lower

    root = inverted(np.linalg.cholesky(covariance + np.diag(variances)))
    return np.asarray(root.T @ root)


class _AdamAscent:
    """Adam (Kingma and Ba) for a climb of a few dozen steps, whose size falls over the second half.

    Its memory is short. Its large `epsilon` leaves a hyperparameter with a weak gradient nearly where it is.
    """

    beta_1 = 0.7
    beta_2 = 0.9
    epsilon = 0.3

    def __init__(self, size: int, steps: int) -> None:
        self._steps = steps
        self._step = 0
        self._first_moment = np.zeros(size)
        self._second_moment = np.zeros(size)

    def change(self, gradient: Floats) -> Floats:
        """What to add to the values in the next step."""
        self._step += 1
        self._first_moment = self.beta_1 * self._first_moment + (1 - self.beta_1) * gradient
        self._second_moment = self.beta_2 * self._second_moment + (1 - self.beta_2) * gradient**2
        mean = self._first_moment / (1 - self.beta_1**self._step)
        mean_square = self._second_moment / (1 - self.beta_2**self._step)
        size = _REACH / self._steps * min(1, 2 * (self._steps + 1 - self._step) / self._steps)
        return np.asarray(size * mean / (np.sqrt(mean_square) + self.epsilon))


def _most_probable(
    kernel: Kernel, inputs: Floats, groups: Indices, sites: Sites, rng: np.random.Generator, batch: int
) -> Kernel:
    """The kernel at the top of its hyperparameters' posterior. Each step sees a sample of a larger table."""
    steps = _STEPS if len(inputs) > _FEW_ROWS else _STEPS_FOR_FEW
    adam = _AdamAscent(len(kernel.values), steps)
    for _ in range(steps):
        rows = rng.permutation(len(inputs))[:batch]
        covariance, gradient_from = kernel.among(inputs[rows], groups[rows])
        precision = _inverse(covariance, sites.variances[rows])
        alpha = precision @ sites.values[rows]
        # The log marginal likelihood's gradient (equation 5.9), scaled up from the sample to the table.
        by_covariance = (np.outer(alpha, alpha) - precision) * (len(inputs) / len(rows) / 2)
        gradient = gradient_from(by_covariance) - kernel.values  # the prior is standard normal
        if sites.is_class:
            sites.update(rows, precision)
        kernel = kernel.moved(adam.change(gradient))
    return kernel
