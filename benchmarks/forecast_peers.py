"""The forecasts that an analyst would try first. Each gives the later rows' `y` from the earlier rows."""

import logging
import warnings

import numpy as np
import pandas as pd
from prophet import Prophet
from sklearn.ensemble import HistGradientBoostingRegressor
from statsmodels.tsa.holtwinters import ExponentialSmoothing

logging.getLogger("cmdstanpy").disabled = logging.getLogger("prophet").disabled = True


def each_series(forecast):
    """Make a forecast of one series serve a table of several, which its text columns tell apart."""

    def for_table(earlier, later, season):
        keys = list(earlier.select_dtypes(exclude=["number", "datetime"])) or (lambda _: 0)
        pasts, result = dict(iter(earlier.groupby(keys))), pd.Series(np.nan, later.index)
        for key, future in later.groupby(keys):
            result[future.index] = forecast(pasts[key], future, season)
        return result.to_numpy()

    return for_table


@each_series
def last_season(past, future, season):
    return np.resize(past["y"].to_numpy()[-season:], len(future))


@each_series
def smoothing(past, future, season):
    """Additive Holt-Winters, the model of Excel's FORECAST.ETS."""
    if len(past) < 2 * season:
        return np.resize(past["y"].to_numpy()[-season:], len(future))
    seasons = {"seasonal": "add", "seasonal_periods": season} if season > 1 else {}
    with warnings.catch_warnings(action="ignore"):
        return ExponentialSmoothing(past["y"].to_numpy(float), "add", **seasons).fit().forecast(len(future))


@each_series
def prophet(past, future, _season):
    model, inputs = Prophet(uncertainty_samples=0), list(past.select_dtypes("number").drop(columns="y"))
    for name in inputs:
        model.add_regressor(name)
    past, future = (rows.rename(columns={"date": "ds"}) for rows in (past, future))
    return model.fit(past).predict(future[["ds", *inputs]])["yhat"].to_numpy()


def boosting(earlier, later, _season):
    both = pd.concat([earlier, later])
    dates = both["date"].dt
    inputs = pd.get_dummies(both.drop(columns="y")).assign(
        date=both["date"].astype("int64"),
        weekday=dates.weekday,
        month=dates.month,
        day_of_year=dates.dayofyear,
        hour=dates.hour + dates.minute / 60,
    )
    model = HistGradientBoostingRegressor(random_state=0).fit(inputs[: len(earlier)], earlier["y"])
    return model.predict(inputs[len(earlier) :])


PEERS = {"last season": last_season, "smoothing": smoothing, "Prophet": prophet, "boosting": boosting}
