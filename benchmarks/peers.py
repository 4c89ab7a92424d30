"""The models that a data scientist would try first, with their defaults, on one thread."""

import numpy as np
from catboost import CatBoostClassifier, CatBoostRegressor
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
)
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler

EVERYDAY = ("Linear", "MLP", "MLP, early", "Boosting")
STRONG = ("MLP", "Boosting", "Extra trees", "CatBoost")
_QUIET = {"thread_count": 1, "verbose": False, "allow_writing_files": False}


def peers(classes, seed):
    """Each peer by name, as a pipeline that takes a DataFrame."""
    mlp = MLPClassifier if classes else MLPRegressor
    boosting = HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor
    models = {
        "Linear": LogisticRegression() if classes else RidgeCV(),
        "MLP": mlp(random_state=seed),
        "MLP, early": mlp(random_state=seed, early_stopping=True),
        "Boosting": boosting(random_state=seed),
        "Extra trees": (ExtraTreesClassifier if classes else ExtraTreesRegressor)(random_state=seed),
        "CatBoost": (CatBoostClassifier if classes else CatBoostRegressor)(random_seed=seed, **_QUIET),
    }
    return {
        name: make_pipeline(
            _coding(), model if classes else TransformedTargetRegressor(model, transformer=StandardScaler())
        )
        for name, model in models.items()
    }


def engineers_peers(inputs):
    """A Gaussian process with a length scale for each of so many coded inputs, and a quadratic ridge fit."""
    kernel = ConstantKernel() * RBF(np.full(inputs, 2.0), (1e-2, 1e3)) + WhiteKernel(1e-2, (1e-8, 1))
    process = GaussianProcessRegressor(kernel, normalize_y=True, n_restarts_optimizer=2, random_state=0)
    return {
        "Gaussian process": make_pipeline(_coding(), process),
        "Quadratic": make_pipeline(_coding(), PolynomialFeatures(2), RidgeCV(np.logspace(-6, 3, 19))),
    }


def _coding():
    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    labels = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return make_column_transformer((numbers, make_column_selector(dtype_include="number")), remainder=labels)


def rmse(predicted, actual):
    return float(np.sqrt(np.mean((np.ravel(predicted) - np.ravel(actual)) ** 2)))


def root_brier(chances, labels, actual):
    """The root of the Brier score summed over classes, those that training never saw included."""
    truth = np.asarray(actual, str)[:, None] == np.asarray(labels, str)
    return float(np.sqrt(np.mean(((chances - truth) ** 2).sum(axis=1) + ~truth.any(axis=1))))


def error_of(peer, test, target, classes):
    inputs = test.drop(columns=target)
    if classes:
        return root_brier(peer.predict_proba(inputs), peer.classes_, test[target])
    return rmse(peer.predict(inputs), test[target])
