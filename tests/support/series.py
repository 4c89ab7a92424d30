"""Made-up time series whose truth is known."""

import numpy as np
import pandas as pd

SEASON = np.array([-12, -9, -3, 0, 4, 9, 14, 12, 3, -4, -10, -4.0])


def noise(rows, size=1.0, seed=0):
    return np.random.default_rng(seed).normal(0, size, rows)


def monthly(periods=120, start="2015-01-01"):
    """A straight trend and a season that add up. `truth` is without the noise."""
    steps = np.arange(periods)
    truth = 100 + 0.8 * steps + SEASON[steps % 12]
    dates = pd.date_range(start, periods=periods, freq="MS")
    return pd.DataFrame({"Date": dates, "Sales": truth + noise(periods)}), truth


def rmse(predicted, actual):
    return float(np.sqrt(np.mean((np.ravel(predicted) - np.ravel(actual)) ** 2)))
