import json

import numpy as np
import pytest

from tests.support.datasets import curved, dataset_of, train
from xlnn.job import Trained, describe, score_text, summarise

X, Y = curved(100)


def as_json(trained):
    return json.loads(json.dumps(summarise(trained), allow_nan=False))


def test_the_object_for_one_amount():
    summary = as_json(train(dataset_of(X, Y)))
    expected = {
        "task": "regression",
        "rows": 100,
        "inputs": ["x0", "x1", "x2"],
        "targets": ["y"],
        "hidden": [8],
        "weights": 41,
    }
    assert summary.items() >= expected.items()
    holdout = summary["holdout"]
    assert holdout["r2"] == pytest.approx(1 - holdout["rmse"] ** 2 / Y.var())
    assert holdout["rmse_range"][0] < holdout["rmse"] < holdout["rmse_range"][1]
    assert holdout["baselines"]["simple"]["rmse"] == pytest.approx(Y.std(), rel=0.02)
    assert max(summary["importance"], key=summary["importance"].get) == "x0"


def test_several_targets_are_keyed_by_name_though_one_is_nearly_blank():
    sparse = np.where(np.arange(100) < 2, Y, np.nan)
    holdout = as_json(train(dataset_of(X, {"y": Y, "twice": 2 * Y, "sparse": sparse})))["holdout"]
    assert list(holdout["rmse"]) == ["y", "twice", "sparse"]
    assert holdout["rmse"]["twice"] == pytest.approx(2 * holdout["rmse"]["y"], rel=0.2)


def test_a_class_with_one_row_is_a_miss():
    labels = np.where(X[:, 0] > 0, "up", "down")
    labels[0] = "odd"
    holdout = as_json(train(dataset_of(X, labels)))["holdout"]
    assert holdout["classes"]["odd"] == {"rows": 1, "precision": None, "recall": 0}
    assert holdout["accuracy"] == np.trace(holdout["confusion"]) / 100


def test_the_threshold_decides_the_accuracy():
    holdout = as_json(train(dataset_of(X, np.where(Y > 1, "yes", "no")), threshold=0.15))["holdout"]
    by_threshold = {line["threshold"]: line["accuracy"] for line in holdout["thresholds"]}
    assert holdout["accuracy"] == by_threshold[0.15] != by_threshold[0.5]


def test_without_a_test_there_are_no_scores():
    trained = train(dataset_of(X, Y), holdout=0)
    assert as_json(trained)["holdout"] is None
    assert describe(trained)[0].startswith("There are no scores")


def test_a_loaded_network_gives_its_stored_scores():
    trained = train(dataset_of(X, Y))
    loaded = Trained(trained.predictor, trained.record)
    assert as_json(loaded)["holdout"] == pytest.approx(
        {name: summarise(trained)["holdout"][name] for name in ("rmse", "mae", "r2")}
    )
    assert describe(loaded) == describe(trained)


def test_the_verdict_on_later_dates_says_whose_mean_it_beats():
    days = np.datetime64("2025-01-01") + np.arange(100).astype("m8[D]")
    trained = train(dataset_of({"day": days, "x": X[:, 0]}, np.arange(100) + X[:, 1]), by=days)
    assert "guessing the past average" in trained.record.verdict


def test_rounding_never_makes_a_score_perfect():
    assert [score_text("accuracy", 0.99999), score_text("r2", 0.99999), score_text("r2", 1)] == [
        "99.9%",
        "0.999",
        "1.000",
    ]


def test_a_table_with_few_inputs_is_also_compared_with_a_quadratic():
    rng = np.random.default_rng(0)
    inputs = rng.uniform(-1, 1, (100, 11))
    bowl = inputs[:, 0] ** 2 + inputs[:, 0] * inputs[:, 1] + rng.normal(0, 0.01, 100)
    summary = as_json(train(dataset_of(inputs[:, :3], bowl)))
    assert summary["holdout"]["baselines"]["quadratic"]["rmse"] == pytest.approx(0.01, rel=0.2)
    assert "loses to a simple curve" in summary["verdict"]
    assert "quadratic" not in as_json(train(dataset_of(inputs, bowl)))["holdout"]["baselines"]


@pytest.mark.parametrize("count", [4, 8])
def test_the_summary_lists_every_target(count):
    trained = train(dataset_of(X, {f"y{place}": Y + place * X[:, 0] for place in range(count)}))
    lines, names = describe(trained), trained.predictor.coding.target_names
    assert all(any(line.startswith(f"{name}: RMSE") for line in lines) for name in names)
    assert all(any(line.startswith(f"{name}: On new rows") for line in lines) for name in names[:6])
    verdicts = [verdict.text for verdict in trained.record.verdicts]
    assert [text.split(":")[0] for text in verdicts[:6]] == names[:6]
    assert all(text in lines for text in verdicts)
    assert all(name in trained.record.verdict for name in names)
    assert "loses to a simple curve" in trained.record.verdict
