"""The families of networks that the search tries, and the features that each one's first layer sees.

Features are the scaled inputs, and smooth steps along each number column. A step is a tanh neuron, and the
rest is linear, so all of it folds into one more hidden layer.
"""

from dataclasses import dataclass

import numpy as np

from xlnn.arrays import Floats, Mask, holds_amounts
from xlnn.model import Layer, Network
from xlnn.training.auto.validation import CrossValidation
from xlnn.training.scaling import Scaler, spaced
from xlnn.training.stack import Array
from xlnn.training.steps import MOST_STEPS, MOST_STEPS_A_COLUMN, Steps

_FAINTEST_SHAPE = 1e-4
"""A principal component with less than this share of the first one's variance is raised no further."""


@dataclass(frozen=True)
class Family:
    """A network's shape, features and hyperparameters. The families are good at different things."""

    name: str
    hidden: tuple[int, ...]
    step: float
    """It is divided by the square root of a layer's inputs."""
    l1: float = 0.0
    """The strongest penalty on the first layer, to be divided by the square root of the rows."""
    decay: float = 0.0
    """The strongest weight decay."""
    masking: float = 0.0
    """The largest share of features that is hidden at random in each update."""
    amounts: float | None = 1.0
    """How large standardised number columns are among the features. None scales them like flags."""
    flags: float = 0.6
    """The same for 0/1 inputs."""
    steps: float = 0.0
    """The same for the steps along a number column."""
    detail: float = 0.0
    """From 0 to 1: how far the fine shapes that steps can make are raised to the size of the coarse ones."""
    logarithm: bool = False
    """Whether a positive, skewed target is learned as its logarithm."""
    weight_spread: float = 1.0
    bias_spread: float = 1.0
    """The standard deviations of a hidden layer's starting sums and biases."""
    output_rate: float = 0.3
    """The output layer's step, as a share of the others'."""
    gate_rate: float = 0.0
    """The step of the features' gates, as a share of `step`."""
    epochs: int = 20
    """For each strength of penalty, on a table of middling size."""
    kept: int | None = None
    """How many members stay after the search, where all would not fit the size limit."""


LINEAR = Family("a linear model", (), step=0.2, decay=1.0, weight_spread=0)
DETAILED = Family(
    "detailed networks",
    (16,),
    step=0.07,
    decay=0.1,
    amounts=0.1,
    flags=0.3,
    steps=1,
    detail=0.6,
    logarithm=True,
    bias_spread=0.3,
    output_rate=1,
    gate_rate=0.1,
)
RULE_LIKE = Family(
    "rule-like networks",
    (24, 12),
    step=0.4,
    l1=0.03,
    amounts=0.3,
    flags=0.3,
    steps=0.5,
    weight_spread=2,
    output_rate=1,
    gate_rate=0.1,
)
SPARSE = Family("sparse networks", (24,), step=0.2, l1=0.03, flags=0.15, steps=0.5, detail=0.3, gate_rate=0.1)
FAMILIES = (RULE_LIKE, SPARSE, DETAILED)
WIDE_FAMILIES = (
    Family("sparse networks", (12,), step=0.2, l1=0.08, gate_rate=0.1),
    Family(
        "broad networks",
        (104, 48),
        step=0.1,
        decay=0.05,
        masking=0.5,
        amounts=None,
        bias_spread=1.5,
        epochs=70,
        kept=1,
    ),
)
"""The families for hundreds of number columns, such as pixels or a spectrum."""


class Basis:
    """The steps that all families share, and the statistics from which each makes its features."""

    def __init__(
        self, cv: CrossValidation, most_steps: int = MOST_STEPS, most_a_column: int = MOST_STEPS_A_COLUMN
    ) -> None:
        inputs = cv.problem.inputs
        self.scaler: Scaler = cv.scaler
        scaled = self.scaler.scaled(spaced(inputs))
        self.is_amount = holds_amounts(scaled)
        self.spans = np.ptp(inputs, axis=0) / self.scaler.inputs.scale
        self.steps = Steps.between_quantiles(scaled, self.is_amount, most_steps, most_a_column)
        heights = self.steps.apply(scaled).astype(np.float64)
        self.means = np.concatenate([scaled.mean(axis=0), heights.mean(axis=0)])
        self.variances = scaled.var(axis=0)
        heights -= heights.mean(axis=0)
        self.covariance = heights.T @ heights / len(heights)

    @property
    def width(self) -> int:
        """The number of inputs and steps."""
        return len(self.means)

    @property
    def is_wide(self) -> bool:
        """Whether there are too many number columns to give each its steps."""
        return bool(self.is_amount.any()) and not len(self.steps)

    def ignoring_steps(self, network: Network) -> Network:
        """A network on the scaled inputs, as one that is also given the steps."""
        first, *later = network.layers
        masked = Network.of(Layer(first.weights * self.scaler.used[:, None], first.biases), *later)
        return masked.reading(np.arange(len(first.weights)), self.width)


class Features:
    """What one family's first layer sees: the inputs and mixtures of the steps, centred and sized for it."""

    def __init__(self, basis: Basis, family: Family) -> None:
        self._basis = basis
        inputs = len(basis.spans)
        # A flag is scaled by its range, as its standard deviation would make a rare one loud.
        flags = 2 * family.flags / np.where(basis.spans > 0, basis.spans, np.inf)
        self._gains = flags if family.amounts is None else np.where(basis.is_amount, family.amounts, flags)
        self._mixing = _mixing(basis, family) if family.steps else np.zeros((len(basis.steps), 0))
        self._centres = np.concatenate(
            [basis.means[:inputs] * self._gains, basis.means[inputs:] @ self._mixing]
        )
        self.used: Mask = np.concatenate([basis.scaler.used, np.ones(self._mixing.shape[1], bool)])
        step_variance = np.sum(self._mixing * (basis.covariance @ self._mixing))
        self.variance = float(basis.variances @ self._gains**2 + step_variance) or 1.0
        """The sum of the features' variances."""

    def prepare(self, inputs: Floats) -> Array:
        """(rows, features) in single precision, from (rows, coded inputs)."""
        scaled = self._basis.scaler.scaled(inputs)
        features = (scaled * self._gains).astype(np.float32)
        if self._mixing.size:
            features = np.hstack(
                [features, self._basis.steps.apply(scaled) @ self._mixing.astype(np.float32)]
            )
        features -= self._centres.astype(np.float32)
        return features

    def absorbed(self, network: Network) -> Network:
        """A network on these features, as one on the scaled inputs and the steps."""
        first, *later = network.layers
        direct, stepped = np.split(first.weights, [len(self._gains)])
        weights = np.vstack([direct * self._gains[:, None], self._mixing @ stepped])
        return Network.of(Layer(weights, first.biases - self._centres @ first.weights), *later)


def _mixing(basis: Basis, family: Family) -> Floats:
    """(steps, features). Each column's steps as they are, or as their principal components."""
    mixing = np.eye(len(basis.steps))
    for column in np.unique(basis.steps.columns):
        (own,) = np.nonzero(basis.steps.columns == column)
        block = np.ix_(own, own)
        if family.detail:
            variances, shapes = np.linalg.eigh(basis.covariance[block])
            mixing[block] = shapes * (variances / variances[-1]).clip(_FAINTEST_SHAPE) ** (-family.detail / 2)
        mixing[block] *= family.steps / np.sqrt(len(own))
    return mixing
