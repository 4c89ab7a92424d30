"""A Gaussian process for one output, with a length scale for each input.

Its hyperparameters maximise the marginal likelihood under a prior. Classes are fitted by expectation
propagation, which stands a noisy number (a site) in for each label, so one calculation serves both tasks.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from xlnn.arrays import Floats, Indices, Mask
from xlnn.training.scaling import chunks
from xlnn.training.stack import Array

_STEPS, _STEPS_FOR_FEW, _FEW_ROWS, _REACH = 20, 30, 120, 7.2
"""The steps share the reach, as their sizes."""
_LEAST_NOISE, _GROUP_NOISE = 1e-8, 0.1
_LEAST_BEND, _FARTHEST = 1e-6, 6
_SMALL_BLOCK = 48
_FAINTEST = 50
"""The largest exponent of a covariance's decay. Smaller numbers than that slow the processor down."""
_LOGIT_UNIT, _DAMPING = 3.0, 0.7
_MOST_FANNING, _FARTHEST_FANNED, _FANNING_ROWS, _FREEDOM = 0.6, 2.5, 40, 6
_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(32)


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
_MEDIAN_AMPLITUDE, _NOISE_SPREAD, _BEND_SPREAD = 1.5, 3.0, 0.2


class Kernel:
    """A stationary, a linear and perhaps a quadratic term, and noise for each row and each group of rows."""

    def __init__(self, prior: Prior, sources: Indices, is_amount: Mask, values: Floats | None = None) -> None:
        """`values` are the hyperparameters, in units in which the prior is standard normal."""
        self.prior, self._sources, self._is_amount = prior, sources, is_amount
        columns = sources.max() + 1
        self.values = np.zeros(6 + columns + 4 * len(sources)) if values is None else values
        overall, by_column = self.values[:6], self.values[6 : 6 + columns]
        own = self.values[6 + columns :].reshape(4, -1)
        logs = (
            prior.overall * overall[:3, None] + prior.by_column * by_column[sources] + prior.by_term * own[:3]
        )
        self.weights = _MEDIAN_WEIGHTS[:, None] / columns * np.exp(logs)
        """(3, inputs). Each input's weight in the stationary, the linear and the quadratic term."""
        self.weights[2] *= prior.is_smooth
        self.amplitude = _MEDIAN_AMPLITUDE * math.exp(prior.overall * overall[3])
        self.noises = prior.noise * np.exp(_NOISE_SPREAD * overall[4:]) * [1, _GROUP_NOISE]
        bends = _BEND_SPREAD * own[3] * is_amount
        self._bends = np.where(np.abs(bends) > _LEAST_BEND, bends, _LEAST_BEND)

    def moved(self, change: Floats) -> Self:
        return type(self)(self.prior, self._sources, self._is_amount, self.values + change)

    def bent(self, inputs: Floats) -> Floats:
        """Each input through an exponential curve, which is a line where its bend is near 0."""
        if not self.prior.is_smooth:
            return inputs
        return np.asarray(np.expm1(self._bends * inputs.clip(-_FARTHEST, _FARTHEST)) / self._bends)

    def between(self, first: Floats, second: Floats) -> Floats:
        """The covariances of two sets of bent inputs, (first's rows, second's rows)."""
        return self._polynomial(first, second) + self._stationary(first, second)[0]

    def variances(self, bent: Floats) -> Floats:
        _, linear, quadratic = self.weights @ np.square(bent.T)
        return np.asarray(self.amplitude + 1 + linear + quadratic**2 + self.noises.sum())

    def among(self, inputs: Floats, groups: Indices) -> tuple[Floats, Callable[[Floats], Floats]]:
        """The covariance of noisy rows, and a function from a gradient by it to one by `values`.

        The rows of a group, such as copies of a row or one subject's rows, share some of their noise.
        """
        bent, same = self.bent(inputs), np.nonzero(groups[:, None] == groups)
        stationary, by_distance = self._stationary(bent, bent)
        covariance = self._polynomial(bent, bent)
        covariance += stationary
        covariance[same] += self.noises[1]
        covariance.flat[:: len(inputs) + 1] += self.noises[0] + _LEAST_NOISE * covariance.diagonal().mean()

        def gradient(slopes: Floats) -> Floats:
            by_weight, by_bend = self._by_input(inputs, bent, slopes, slopes * by_distance)
            return np.concatenate(
                [
                    self.prior.overall * np.append(by_weight.sum(axis=1), np.vdot(slopes, stationary)),
                    _NOISE_SPREAD * self.noises * [slopes.trace(), slopes[same].sum()],
                    self.prior.by_column * np.bincount(self._sources, by_weight.sum(axis=0)),
                    self.prior.by_term * by_weight.ravel(),
                    _BEND_SPREAD * by_bend,
                ]
            )

        return covariance, gradient

    def _by_input(
        self, inputs: Floats, bent: Floats, slopes: Floats, by_distance: Floats
    ) -> tuple[Floats, Floats]:
        """The gradients by the weights' logarithms and by the bends."""
        halves = np.zeros((3, *bent.shape))  # half of each term's gradient by the bent inputs
        halves[0] = 2 * (by_distance.sum(axis=1, keepdims=True) * bent - by_distance @ bent)
        halves[1] = slopes @ bent
        if self.prior.is_smooth:
            halves[2] = 2 * (slopes * ((bent * self.weights[2]) @ bent.T)) @ bent
        halves *= self.weights[:, None]
        within = inputs.clip(-_FARTHEST, _FARTHEST)
        bending = (within * bent + (within - bent) / self._bends) * self._is_amount * self.prior.is_smooth
        return (halves * bent).sum(axis=1), 2 * (halves * bending).sum(axis=(0, 1))

    def _polynomial(self, first: Floats, second: Floats) -> Floats:
        terms: Floats = (first * self.weights[1]) @ second.T
        terms += 1
        if self.prior.is_smooth:
            products = (first * self.weights[2]) @ second.T
            terms += np.square(products, products)
        return terms

    def _stationary(self, first: Floats, second: Floats) -> tuple[Floats, Floats]:
        """The stationary term, and its slope by the squared distance. Large arrays are reused, for speed."""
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
        self.is_class, self._signs = is_class, 2 * targets - 1
        if is_class:  # one Newton step from the class's share
            share = (targets.sum() + 0.5) / (len(targets) + 1)
            curvature = max(share * (1 - share), 0.15)
            self.centre, self.scale = math.log(share / (1 - share)), _LOGIT_UNIT
            self.values = (targets - share) / curvature / self.scale
            self.variances = np.full(len(targets), 1 / curvature / self.scale**2)
        else:
            self.centre, self.scale = targets.mean(), targets.std() or 1.0
            self.values, self.variances = (targets - self.centre) / self.scale, np.zeros(len(targets))

    def update(self, rows: Indices, precision: Array) -> None:
        """Give each site the mean and variance that its label implies, given the other rows."""
        values, variances = self.values[rows], self.variances[rows]
        means = values - precision @ values / precision.diagonal()
        spreads = np.sqrt((1 / precision.diagonal() - variances).clip(1e-6))
        logits = self.centre + self.scale * (means[:, None] + spreads[:, None] * _NODES)
        weights = _NODE_WEIGHTS / (1 + np.exp((-self._signs[rows, None] * logits).clip(-50, 50)))
        weights /= weights.sum(axis=1, keepdims=True)
        shift = weights @ _NODES
        narrowing = (weights @ _NODES**2 - shift**2).clip(0.05, 1 - 1e-6)
        new_precisions = (1 / narrowing - 1) / spreads**2
        new_pulls = ((means + spreads * shift) / narrowing - means) / spreads**2
        precisions = _DAMPING * new_precisions + (1 - _DAMPING) / variances
        self.values[rows] = (_DAMPING * new_pulls + (1 - _DAMPING) * values / variances) / precisions
        self.variances[rows] = 1 / precisions

    def reweigh(self, precision: Array, noise: float) -> None:
        """Give each amount its own noise: more where errors fan out, and for a stray row (Student's t)."""
        errors = precision @ self.values / precision.diagonal()
        means, sizes = self.values - errors, np.abs(errors)
        heights = ((means - means.mean()) / (means.std() or 1)).clip(-_FARTHEST_FANNED, _FARTHEST_FANNED)
        fanning = np.clip(
            heights @ (sizes - sizes.mean()) / (sizes.sum() or 1), -_MOST_FANNING, _MOST_FANNING
        )
        factors = np.exp(2 * fanning * heights * len(sizes) / (len(sizes) + _FANNING_ROWS))
        factors /= factors.mean()
        surprises = errors**2 / (1 / precision.diagonal() + noise * (factors - 1))
        self.variances = noise * (factors * (_FREEDOM + surprises) / (_FREEDOM + 1) - 1)

    def in_units(self, means: Floats, variances: Floats) -> Floats:
        """Amounts, or the logits of the mean probabilities (MacKay's approximation)."""
        means = self.centre + self.scale * means
        return (
            means / np.sqrt(1 + math.pi / 8 * self.scale**2 * variances.clip(0)) if self.is_class else means
        )


class GaussianProcess:
    def __init__(
        self,
        kernel: Kernel,
        inputs: Floats,
        groups: Indices,
        sites: Sites,
        rng: np.random.Generator,
        batch: int,
    ) -> None:
        """Fit to inputs of about unit variance, (rows, inputs), starting from this kernel."""
        self.kernel = kernel = _most_probable(kernel, inputs, groups, sites, rng, batch)
        self._sites, self._bent = sites, kernel.bent(inputs)
        covariance = kernel.among(inputs, groups)[0]
        precision = _inverse(covariance, sites.variances)
        if sites.is_class:
            sites.update(np.arange(len(inputs)), precision)
        else:
            sites.reweigh(precision, kernel.noises[0])
        self._precision = _inverse(covariance, sites.variances)
        self._pulls = self._precision @ sites.values
        if not sites.is_class:  # stray rows lie mostly to one side, and still count towards the mean
            sites.centre += sites.scale * np.mean(self._pulls * sites.variances)

    def predict(self, inputs: Floats) -> Floats:
        """(rows,). Amounts, or logits."""
        parts = chunks(len(inputs), len(self._bent))
        return np.concatenate([self._predict(self.kernel.bent(inputs[part])) for part in parts])

    def _predict(self, bent: Floats) -> Floats:
        cross, variances = self.kernel.between(bent, self._bent), self.kernel.variances(bent)
        if self._sites.is_class:
            variances -= np.einsum("rs,rs->r", cross @ self._precision, cross)
        return self._sites.in_units(cross @ self._pulls, variances)

    def held_out(self, folds: Indices) -> Floats:
        """(rows,). Each row's prediction from the other folds alone, with the same hyperparameters."""
        means, variances = self._sites.values.copy(), -self._sites.variances
        for fold in np.unique(folds):
            (rows,) = np.nonzero(folds == fold)
            covariance = np.linalg.inv(self._precision[np.ix_(rows, rows)])
            means[rows] -= covariance @ self._pulls[rows]
            variances[rows] += covariance.diagonal()
        return self._sites.in_units(means, variances)


def _inverse(covariance: Floats, variances: Floats) -> Floats:
    """Of a covariance with more variance on its diagonal. Halving it takes a third of `inv`'s arithmetic."""

    def inverted(lower: Array) -> Array:
        if len(lower) <= _SMALL_BLOCK:
            return np.linalg.inv(lower)
        one, two = slice(len(lower) // 2), slice(len(lower) // 2, None)
        lower[one, one], lower[two, two] = inverted(lower[one, one]), inverted(lower[two, two])
        lower[two, one] = -lower[two, two] @ lower[two, one] @ lower[one, one]
        return lower

    root = inverted(np.linalg.cholesky(covariance + np.diag(variances)))
    return np.asarray(root.T @ root)


def _most_probable(
    kernel: Kernel, inputs: Floats, groups: Indices, sites: Sites, rng: np.random.Generator, batch: int
) -> Kernel:
    """Climb the hyperparameters' posterior by Adam. Each step sees a sample of a larger table."""
    mean = square = np.zeros_like(kernel.values)
    steps = _STEPS if len(inputs) > _FEW_ROWS else _STEPS_FOR_FEW
    for step in range(1, steps + 1):
        rows = rng.permutation(len(inputs))[:batch]
        covariance, gradient_from = kernel.among(inputs[rows], groups[rows])
        precision = _inverse(covariance, sites.variances[rows])
        pulls = precision @ sites.values[rows]
        slopes = (np.outer(pulls, pulls) - precision) * (len(inputs) / len(rows) / 2)
        gradient = gradient_from(slopes) - kernel.values
        if sites.is_class:
            sites.update(rows, precision)
        mean, square = 0.7 * mean + 0.3 * gradient, 0.9 * square + 0.1 * gradient**2
        size = _REACH / steps * min(1, 2 * (steps + 1 - step) / steps) / (1 - 0.7**step)
        kernel = kernel.moved(size * mean / (np.sqrt(square / (1 - 0.9**step)) + 0.3))
    return kernel
