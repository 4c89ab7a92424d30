from dataclasses import replace

import numpy as np
import pytest

from tests.support.datasets import curved, dataset_of, train
from xlnn.errors import DataError
from xlnn.job import summarise
from xlnn.model import fit_linear
from xlnn.training import Control, fit_network


@pytest.fixture
def fits(monkeypatch):
    """Each call of the real recipe: its problem and its result."""
    calls = []

    def watched(problem, *arguments, **named):
        calls.append((problem, fit_network(problem, *arguments, **named)))
        return calls[-1][-1]

    monkeypatch.setattr("xlnn.training.recipes.fit_network", watched)
    return calls


def was_saved(fit, trained):
    """The saved network has rounded centres, and so other numbers for the same predictions."""
    rows = np.eye(fit.network.sizes[0])
    return np.allclose(trained.predictor.network.forward(rows), fit.network.forward(rows), rtol=1e-9)


def on_reaching(stage, act):
    """A control that acts once, after the first epoch of a stage."""
    reached = []

    def watch(progress):
        if progress.stage == stage and progress.epoch and not reached:
            reached.append(act(control))

    control = Control(watch)
    return control


@pytest.mark.parametrize(
    ("rows", "options", "fitted_rows", "scored"),
    [
        (10, {}, [10], 0),
        (100, {}, [80] * 5 + [100], 100),
        (1500, {}, [1200, 1500], 300),
        (100, {"holdout": 0.3}, [70, 100], 30),
        (100, {"holdout": 0}, [100], 0),
        (100, {"recipe": "classic"}, [100], 0),
        (100, {"recipe": "classic", "holdout": 0.25}, [75], 25),
    ],
)
def test_which_rows_are_fitted_and_scored(monkeypatch, fits, rows, options, fitted_rows, scored):
    monkeypatch.setattr("xlnn.job.run._REFIT_TOLERANCE", np.inf)  # after two epochs, luck decides
    x = curved(rows)[0]
    trained = train(dataset_of(x, np.sin(x[:, 0])), epochs=2, **options)
    assert [len(problem.inputs) for problem, _ in fits] == fitted_rows
    assert was_saved(fits[-1][1], trained)
    assert (trained.assessment.rows, bool(trained.record.scores)) == (scored, bool(scored))
    assert ("then trained on all" in trained.record.testing) == (len(fitted_rows) > 1)
    assert ("too few rows to test" in trained.record.testing) == (rows == 10)


def test_scores_are_those_of_networks_that_never_met_the_row(fits):
    x, y = curved(60)
    trained = train(dataset_of(x, y), hidden=None, epochs=None, step=None)
    *folds, refit = fits
    errors = []
    for problem, fit in folds:
        unseen = ~np.isin(x[:, 0], problem.inputs[:, 0])
        errors.extend(fit.network.forward(x[unseen])[:, 0] - y[unseen])
        assert problem.watched is None
    assert len(errors) == 60
    assert summarise(trained)["holdout"]["rmse"] == pytest.approx(np.sqrt(np.mean(np.square(errors))))
    assert was_saved(refit[1], trained)


@pytest.mark.parametrize("recipe", ["auto", "classic"])
def test_held_out_rows_change_neither_the_coding_nor_the_tested_network(fits, recipe):
    x, y = curved(100)
    held_out = train(dataset_of(x, y), recipe=recipe, holdout=0.2).assessment.targets[0].tested.rows
    before = fits[0][1].network
    fits.clear()
    x[held_out] *= 1000
    x[held_out[0], 0] = np.nan
    train(dataset_of(x, y), recipe=recipe, holdout=0.2)
    assert np.array_equal(fits[0][1].network.forward(x[held_out[1:]]), before.forward(x[held_out[1:]]))


def test_a_label_found_only_in_held_out_rows_is_scored_and_then_learned():
    x, y = curved(50)
    trained = train(dataset_of({"x": x[:, 0], "town": ["rare", *["usual"] * 49]}, y))
    assert trained.assessment.rows == 50
    assert trained.predictor.coding.inputs[1].labels == ("rare", "usual")


@pytest.mark.parametrize("classes", [False, True])
def test_nothing_is_learned_from_noise(classes):
    noise = np.random.default_rng(1).normal(size=200)
    dataset = dataset_of(curved(200)[0], np.where(noise > 0, "yes", "no") if classes else noise)
    summary = summarise(train(dataset, hidden=None, epochs=None, step=None))
    assert summary["verdict"].startswith("Nothing was learned")
    assert summary["holdout"]["accuracy"] < 0.6 if classes else summary["holdout"]["r2"] <= 0.05


def memorable(times):
    """Forty rows of noise, which a network can learn by heart, each repeated."""
    random, originals = np.random.default_rng(0), np.tile(np.arange(40), times)
    return originals, random.normal(size=(40, 10))[originals], random.normal(size=40)[originals]


def test_copied_rows_do_not_inflate_the_score(fits):
    _, x, y = memorable(5)
    trained = train(dataset_of(x, y), hidden=(32,), epochs=100)
    assert np.corrcoef(trained.predictor.network.forward(x)[:, 0], y)[0, 1] > 0.8
    assert summarise(trained)["holdout"]["r2"] <= 0.05
    assert all(set(np.bincount(problem.groups)) == {5} for problem, _ in fits)


def test_repeated_groups_do_not_inflate_the_score(fits):
    patients, x, y = memorable(5)
    x += np.random.default_rng(1).normal(size=x.shape) / 100
    assert summarise(train(dataset_of(x, y), hidden=(32,), epochs=100))["holdout"]["r2"] > 0.5
    fits.clear()
    trained = train(dataset_of(x, y), by=patients, hidden=(32,), epochs=100)
    assert summarise(trained)["holdout"]["r2"] <= 0.05
    assert "in whole groups of By" in trained.record.testing
    assert all(set(np.bincount(problem.groups)) == {5} for problem, _ in fits)


def test_a_date_column_prompts_a_test_on_the_latest_dates():
    x, y = curved(100)
    days = np.datetime64("2025-01-01") + np.arange(100).astype("m8[D]")
    inputs = {"x": x[:, 0], "Sold": days}
    assert 'holdout_by="Sold"' in train(dataset_of(inputs, y), epochs=2).warnings[-1]
    trained = train(dataset_of(inputs, y), by=days, epochs=2)
    assert trained.assessment.targets[0].tested.rows.tolist() == list(range(80, 100))
    assert not any("`holdout_by`" in note for note in trained.notes)


def test_an_input_that_gives_the_target_away_qualifies_the_stored_verdict():
    x, y = curved(100)
    trained = train(dataset_of({"x": x[:, 0], "With tax": 1.2 * y}, y))
    assert trained.record.verdict.endswith("With tax all but gives y away.")
    assert 'ignore="With tax"' in trained.warnings[-1]


def test_one_group_cannot_be_divided():
    with pytest.raises(DataError, match="By has one value in every row"):
        train(dataset_of(*curved(50)), by=np.ones(50))


@pytest.mark.parametrize(
    ("stage", "kept", "scored"),
    [("Testing, part 1 of 5", 0, 20), ("Testing, part 3 of 5", 1, 40), ("Training on all rows", 4, 100)],
)
def test_finishing_early_keeps_a_tested_network(fits, stage, kept, scored):
    trained = train(dataset_of(*curved(100)), on_reaching(stage, Control.finish))
    assert was_saved(fits[kept][1], trained)
    assert len(fits) <= kept + 2
    assert trained.assessment.rows == scored
    assert "not on all" in trained.record.testing
    assert "stopped early" in trained.record.summary


def test_a_refit_that_the_scores_would_flatter_is_not_kept(fits):
    control = on_reaching("Training on all rows", lambda control: control.resume(step=1e-9))
    trained = train(dataset_of(*curved(200)), control, holdout=0.5, epochs=300)
    assert was_saved(fits[0][1], trained)
    assert "not on all" in trained.record.testing
    assert any("a worse network" in warning for warning in trained.warnings)


def test_options_changed_while_paused_are_recorded():
    control = on_reaching("Training", lambda control: control.resume(step=0.125))
    assert train(dataset_of(*curved(50)), control, recipe="classic").record.options.step == 0.125


def test_progress_runs_forward_to_the_end():
    shares = []
    train(dataset_of(*curved(50)), Control(lambda progress: shares.append(progress.share)))
    assert np.diff(shares).min() > -1e-9
    assert shares[-1] == pytest.approx(1, abs=0.01)


def test_a_long_tail_is_cross_validated_on_more_rows():
    x = curved(1500)[0]
    assert train(dataset_of(x, np.exp(x[:, 0])), epochs=2).assessment.folds == 5


def test_a_collapsed_refit_is_tried_again(monkeypatch):
    refits = []

    def collapsing_once(problem, *others, **named):
        result = fit_network(problem, *others, **named)
        if len(problem.inputs) == 200:
            refits.append(result)
            if len(refits) == 1:
                outputs = replace(result.network.outputs, centre=result.network.outputs.centre + 0.5)
                return replace(result, network=replace(result.network, outputs=outputs))
        return result

    monkeypatch.setattr("xlnn.training.recipes.fit_network", collapsing_once)
    x = curved(200)[0]
    trained = train(dataset_of(x, x[:, 1] + curved(200, seed=1)[0][:, 0]), hidden=())
    assert was_saved(refits[1], trained)
    assert trained.assessment.refitted


def rare_class(seed, strength, rows=3000):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 3))
    return dataset_of(
        x, np.where(random.logistic(size=rows) + strength * x[:, 0] > 4.5 + strength / 2, "y", "n")
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_class_is_judged_by_its_ranking(seed):
    good, noise = (
        summarise(train(rare_class(seed, strength), hidden=(), epochs=20, step=None)) for strength in (1.3, 0)
    )
    assert f"which is which {good['holdout']['auc']:.1%} of the time" in good["verdict"]
    assert good["importance"]["x0"] == pytest.approx(good["holdout"]["auc"] - 0.5, abs=0.1)
    assert noise["verdict"].startswith("Nothing was learned")


def test_a_linear_network_is_not_said_to_beat_a_line(monkeypatch):
    monkeypatch.setattr(
        "xlnn.evaluation.trial.fit_linear", lambda x, y, output: fit_linear(x[:5], y[:5], output)
    )
    x = curved(300)[0]
    summary = summarise(train(dataset_of(x, x[:, 0] + curved(300, seed=1)[0][:, 0]), hidden=()))
    assert summary["holdout"]["rmse"] < 0.9 * summary["holdout"]["baselines"]["linear"]["rmse"]
    assert "is itself a straight-line fit." in summary["verdict"]
