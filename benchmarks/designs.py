"""Engineers' small experiments: known functions on the unit cube, run a few dozen times with noise."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

SEEDS = (0, 1, 2)
_TEST_POINTS = 2000


@dataclass(frozen=True)
class Design:
    function: Callable
    """Gives (rows,) or (rows, outputs) from (rows, inputs)."""
    inputs: int
    runs: int
    noise: float = 0.02
    """As a share of each output's standard deviation."""
    labels: int = 0
    """If not 0, the last input is a category with so many labels."""
    replicates: int = 1
    """How often each setting is run."""
    levels: int = 0
    """If not 0, each input is set to one of so many evenly spaced levels."""

    @property
    def name(self):
        return self.function.__name__.replace("_", " ")

    def experiment(self, seed):
        """A Latin hypercube of runs and their noisy results; then test points and their exact results."""
        rng, shape = np.random.default_rng(seed), (self.runs // self.replicates, self.inputs)
        runs = (np.argsort(rng.random(shape), axis=0) + rng.random(shape)) / shape[0]
        if self.levels:
            runs = np.floor(runs * self.levels) / (self.levels - 1)
        runs, fresh = runs.repeat(self.replicates, axis=0), rng.random((_TEST_POINTS, self.inputs))
        (inputs, results), (new, exact) = self._tables(runs), self._tables(fresh)
        return (
            inputs,
            results + self.noise * exact.std(ddof=0).to_numpy() * rng.normal(size=results.shape),
            new,
            exact,
        )

    def _tables(self, points):
        inputs, points = pd.DataFrame(points.copy()).add_prefix("x"), points.copy()
        if self.labels:
            points[:, -1] = np.minimum(np.floor(points[:, -1] * self.labels), self.labels - 1)
            inputs[inputs.columns[-1]] = [f"type {'ABCDEF'[int(place)]}" for place in points[:, -1]]
        return inputs, pd.DataFrame(self.function(points)).add_prefix("y")


def _within(points, *limits):
    low, high = np.transpose(limits)
    return (low + (high - low) * points[:, : len(limits)]).T


def _by_label(points, *values):
    return np.take(values, points[:, -1].astype(int))


def borehole(points):
    """Water flow through a borehole between two aquifers."""
    radius, reach, upper, top, lower, bottom, length, conductivity = _within(
        points,
        *[(0.05, 0.15), (100, 50_000), (63_070, 115_600), (990, 1110)],
        *[(63.1, 116), (700, 820), (1120, 1680), (9855, 12_045)],
    )
    resistance = np.log(reach / radius) * (1 / upper + 1 / lower) + 2 * length / (radius**2 * conductivity)
    return 2 * np.pi * (top - bottom) / resistance


def circuit(points):
    """The midpoint voltage of a push-pull amplifier with no output transformer."""
    base_1, base_2, feedback, collector_1, collector_2, gain = _within(
        points, (50, 150), (25, 70), (0.5, 3), (1.2, 2.5), (0.25, 1.2), (50, 300)
    )
    share = 1 / (1 + feedback / (gain * (collector_2 + 9)))
    return share * (12 * base_2 / (base_1 + base_2) + 0.74 * (1 + feedback / collector_1)) + 11.35 * (
        1 - share
    )


def bowl(points):
    """An exact quadratic with a peak."""
    a, b, c, d = 2 * points.T - 1
    return 80 + a * (4 - 6 * a + 3 * b) - b * (3 + 4 * b) - c * (5 * c + 2 * d) + 2 * d


def branin(points):
    x, y = _within(points, (-5, 10), (0, 15))
    valley = y - 5.1 * (x / (2 * np.pi)) ** 2 + 5 * x / np.pi - 6
    return valley**2 + (10 - 10 / (8 * np.pi)) * np.cos(x) + 10


def reaction(points):
    """The yield of B in A -> B -> C."""
    kelvin, minutes, catalyst = _within(points, (330, 390), (10, 120), (0.5, 2))
    first, second = catalyst * np.exp(13 - 6000 / kelvin), np.exp(19.3 - 9000 / kelvin)
    return 100 * (np.exp(-second * minutes) - np.exp(-first * minutes)) / (1 - second / first)


def cantilever(points):
    load, length, width, height = _within(points, (100, 1000), (1, 2), (0.05, 0.1), (0.1, 0.2))
    return load * length**3 / (width * height**3)


def friedman(points):
    """Two of its seven inputs do nothing."""
    a, b, c, d, e = points.T[:5]
    return 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e


def plane(points):
    return points @ [3, -2, 1, 0.5, 0]


def tool_life(points):
    """Taylor's equation, with three coatings."""
    speed, feed = _within(points, (100, 200), (0.1, 0.3))
    return _by_label(points, 1, 1.4, 2.1) * (300 / speed) ** 2.5 * feed**-0.6


def enzyme(points):
    substrate, ph, celsius = _within(points, (0.2, 10), (5, 9), (20, 45))
    return substrate / (1.5 + substrate) * np.exp(-(((ph - 7.2) / 1.5) ** 2)) * 1.04**celsius


def baking(points):
    """Volume, moisture and colour."""
    heat, time, yeast = 2 * points.T - 1
    volume = 5 + yeast - 0.8 * yeast**2 - 0.6 * heat**2 + 0.4 * heat * time
    return np.column_stack([volume, 30 * np.exp(-0.2 * time - 0.1 * heat), np.tanh(1.5 * heat + time)])


def resonance(points):
    ratio, damping = _within(points, (0.3, 2), (0.15, 0.5))
    return 1 / np.hypot(1 - ratio**2, 2 * damping * ratio)


def saddle(points):
    a, b, c, d, _ = 2 * points.T - 1
    return 2 * a + b - c + 1.5 * a * b + c**2 - 0.7 * d**2


def piston(points):
    """The time of a piston's cycle."""
    mass, area, volume, spring, pressure, ambient, gas = _within(
        points, (30, 60), (0.005, 0.02), (0.002, 0.01), (1000, 5000), (9e4, 11e4), (290, 296), (340, 360)
    )
    force, energy = pressure * area + 19.62 * mass - spring * volume / area, pressure * volume * ambient / gas
    swept = area / (2 * spring) * (np.sqrt(force**2 + 4 * spring * energy) - force)
    return 2 * np.pi * np.sqrt(mass / (spring + area**2 * energy / swept**2))


def heat_exchanger(points):
    """Counterflow: the heat moved, and the pressure lost."""
    flow, area, difference, ratio = _within(points, (0.5, 3), (2, 10), (20, 80), (0.2, 0.9))
    decay = np.exp(-0.4 * area / flow**0.6 * (1 - ratio))
    return np.column_stack([flow * difference * (1 - decay) / (1 - ratio * decay), area * flow**1.8])


def projectile(points):
    speed, angle, height = _within(points, (10, 30), (0.1, 1.4), (0, 10))
    up = speed * np.sin(angle)
    return speed * np.cos(angle) * (up + np.sqrt(up**2 + 19.62 * height)) / 9.81


def weld(points):
    """Strength peaks at a heat input that depends on the alloy."""
    current, speed, gap = _within(points, (100, 200), (4, 8), (0, 2))
    excess = np.log(current / speed / _by_label(points, 22, 26, 30))
    return _by_label(points, 400, 430, 380) * np.exp(-2 * excess**2) - 25 * gap


def dose(points):
    first, second = _within(points, (0, 4), (0, 4))
    return 1 / (1 + (2.5 / (first + 0.5 * second + 0.3 * first * second + 1e-9)) ** 3)


def camel(points):
    x, y = _within(points, (-2, 2), (-1, 1))
    return (4 - 2.1 * x**2 + x**4 / 3) * x**2 + x * y + 4 * (y**2 - 1) * y**2


def coating(points):
    a, b, c, d = 2 * points.T - 1
    return 50 + 5 * a + 3 * b - 2 * d - 3 * a**2 + 2 * b * c - 1.5 * c**2


def buckling(points):
    """A column fails by crushing or by buckling, whichever comes first."""
    length, radius, strength = _within(points, (1, 3), (0.02, 0.05), (200, 400))
    return np.minimum(strength * radius**2, 5e5 * radius**4 / length**2)


MAIN = (
    Design(borehole, 8, 60),
    Design(circuit, 6, 40),
    Design(bowl, 4, 30),
    Design(branin, 2, 30),
    Design(reaction, 3, 25),
)
MORE = (
    Design(cantilever, 4, 40, noise=0),
    Design(friedman, 7, 60, noise=0.1),
    Design(plane, 5, 25, noise=0.2),
    Design(tool_life, 3, 36, noise=0.05, labels=3),
    Design(enzyme, 3, 48, noise=0.1, replicates=2),
    Design(baking, 3, 30, noise=0.05),
    Design(resonance, 2, 40, noise=0),
    Design(saddle, 5, 45, noise=0.15, levels=3),
)
UNSEEN = (
    Design(piston, 7, 50, noise=0.01),
    Design(heat_exchanger, 4, 35, noise=0.03),
    Design(projectile, 3, 25, noise=0),
    Design(weld, 4, 54, noise=0.05, labels=3),
    Design(dose, 2, 45, noise=0.2, replicates=3),
    Design(camel, 2, 50, noise=0.02),
    Design(coating, 4, 30, noise=0.1, levels=3),
    Design(buckling, 3, 40, noise=0.05),
)
"""These played no part in choosing the defaults."""
