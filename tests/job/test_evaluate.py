import json

import numpy as np
import pytest
from sklearn import metrics

from tests.support.datasets import curved, dataset_of, train
from xlnn.errors import DataError
from xlnn.job import evaluate, score_table
from xlnn.values import NOT_AVAILABLE

X, Y = curved(100)


def test_refused_rows_are_left_out_and_counted():
    predictor = train(dataset_of(X, Y), holdout=0).predictor
    x, y = curved(50, seed=1)
    x[:5, 1] = np.nan
    result, predicted = evaluate(predictor, dataset_of(x, y)), predictor.network.forward(x[5:])
    assert score_table(result) == [
        ["Score", "y"],
        ["Rows", 45],
        ["RMSE", pytest.approx(metrics.root_mean_squared_error(y[5:], predicted))],
        ["MAE", pytest.approx(metrics.mean_absolute_error(y[5:], predicted))],
        ["R²", pytest.approx(metrics.r2_score(y[5:], predicted))],
        ["Rows refused", 5],
    ]
    with pytest.raises(DataError, match="none of these rows"):
        evaluate(predictor, dataset_of(x[:5], y[:5]))


@pytest.mark.parametrize("known", [["b", "c"], ["b", "c", "d"]])
def test_classes_are_matched_by_label_and_an_unknown_one_is_a_miss(known):
    labels = np.array(known)[np.digitize(X[:, 0], [0, 1][: len(known) - 1])]
    predictor = train(dataset_of(X, labels), holdout=0).predictor
    predicted = np.array(known)[predictor.classes(predictor.network.forward(X))[:, 0]]
    labels[:10] = "a"
    result = evaluate(predictor, dataset_of(X, labels))
    assert result["accuracy"] == pytest.approx(metrics.accuracy_score(labels, predicted))
    assert 0.6 < result["accuracy"] <= 0.9


def test_a_rare_class_gets_a_note_on_what_is_caught():
    labels = np.where(X[:, 0] > np.sort(X[:, 0])[-11], "bad", "good")
    predictor = train(dataset_of(X, labels), holdout=0).predictor
    predicted = np.array(predictor.coding.targets[0].labels)[predictor.classes(predictor.network.forward(X))]
    (caught, missed), _ = metrics.confusion_matrix(labels, predicted[:, 0])
    [note] = evaluate(predictor, dataset_of(X, labels))["notes"]
    assert note.startswith(f'y: Of the {caught + missed} test rows that were "bad", it catches {caught}')
    is_even = np.where(X[:, 0] > np.median(X[:, 0]), "bad", "good")
    assert evaluate(predictor, dataset_of(X, is_even))["notes"] == []


def test_one_row_gives_null_where_a_score_is_undefined():
    predictor = train(dataset_of(X, {"y": Y, "z": -Y}), holdout=0).predictor
    result = evaluate(predictor, dataset_of(X[:1], {"y": Y[:1], "z": [np.nan]}))
    assert json.loads(json.dumps(result, allow_nan=False))["r2"] == {"y": None, "z": None}
    assert score_table(result)[1:3] == [
        ["Rows", 1, NOT_AVAILABLE],
        ["RMSE", result["rmse"]["y"], NOT_AVAILABLE],
    ]
