import numpy as np

from tests.support.datasets import curved, dataset_of
from xlnn.evaluation.splits import Cut, Splitter


def split_of(dataset, share=0.2, seed=0, part=0):
    splitter, cut = Splitter(dataset), Cut(len(dataset), share, seed, part)
    return splitter.split(splitter.held_out(cut), (cut,))


def test_a_holdout_has_its_share_of_each_class():
    classes = np.repeat(["a", "b", "c"], [400, 80, 20])
    dataset = dataset_of(curved(500)[0], classes)
    tests = [split_of(dataset, seed=seed).test for seed in range(10)]
    for test in tests:
        assert len(test) == 100
        np.testing.assert_allclose(np.unique(classes[test], return_counts=True)[1], [80, 16, 4], atol=2)
    assert len({tuple(test) for test in tests}) == 10


def test_five_parts_test_each_row_once_and_part_no_copies():
    x, y = curved(60)
    originals = np.random.default_rng(0).integers(60, size=200)
    splits = [split_of(dataset_of(x[originals], y[originals]), part=part) for part in range(5)]
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(200))
    for split in splits:
        assert not set(originals[split.train]) & set(originals[split.test])


def test_any_share_leaves_rows_on_both_sides():
    dataset = dataset_of(*curved(5))
    assert [len(split_of(dataset, share).test) for share in (1e-6, 0.999)] == [1, 4]


def test_the_latest_dates_are_held_out_whole():
    days = np.random.default_rng(0).permutation(np.repeat(np.arange(50), 4))
    for by in (np.datetime64("2024-01-01") + days.astype("m8[D]"), 1970 + days):
        assert sorted(set(days[split_of(dataset_of(*curved(200), by=by)).test])) == list(range(40, 50))


def test_a_late_copy_of_an_early_row_is_not_scored():
    x, y = curved(100)
    x[99] = x[0]
    split = split_of(dataset_of(x, y, by=np.datetime64("2024-01-01") + np.arange(100).astype("m8[D]")))
    assert (split.train.tolist(), split.test.tolist()) == (list(range(80)), list(range(80, 99)))


def test_groups_are_held_out_whole_with_their_copies_under_other_names():
    x, y = curved(100)
    patients = np.arange(200) // 5
    dataset = dataset_of(np.vstack([x, x]), np.tile(y, 2), by=patients)
    split = split_of(dataset)
    assert len(split.test) == 40
    assert not set(patients[split.train] % 20) & set(patients[split.test] % 20)
    assert np.bincount(Splitter(dataset).validation_groups(split.train)).tolist() == [10] * 16


def test_groups_measured_at_the_same_times_can_still_be_held_out():
    patients, hours = np.divmod(np.arange(300), 30)
    split = split_of(dataset_of({"hour": hours}, curved(300)[1], by=patients))
    assert np.unique(patients[split.test], return_counts=True)[1].tolist() == [30, 30]
