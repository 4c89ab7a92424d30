import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xlnn.training.history import Epoch
from xlnn.window.curve import Curve, cost_axis, epoch_axis, tick_text


def test_costs_that_cannot_be_drawn_are_skipped():
    costs = [(2.0, None), (1.0, 3.0), (math.inf, math.nan)]
    curve = Curve([Epoch(number, *pair, 1, 32, 0, 0, 0, 0, False) for number, pair in enumerate(costs, 1)])
    assert curve.lines() == ([(1, 2.0), (2, 1.0)], [(2, 3.0)])


@pytest.mark.parametrize(
    ("axis", "labels"),
    [
        (epoch_axis(0), "0 1 2 3 4 5"),
        (epoch_axis(13_696), "0 5,000 10,000 15,000"),
        (cost_axis([0.7, 0.3]), "0 0.2 0.4 0.6 0.8"),
        (cost_axis([1.1, 0.003]), "0.01 0.1 1"),
        (cost_axis([0.4, 0.03]), "0.02 0.1 0.5"),
    ],
)
def test_ticks_are_round(axis, labels):
    assert " ".join(map(tick_text, axis.ticks)) == labels


def test_a_logarithmic_axis_gives_each_power_of_ten_the_same_room():
    axis = cost_axis([1, 0.0001])
    assert [axis.share(cost) for cost in (0.0001, 0.01, 1, 0)] == pytest.approx([0, 0.5, 1, 0])


@given(st.lists(st.floats(0, allow_infinity=False)))
def test_any_costs_fit_on_an_axis_with_a_few_distinct_labels(costs):
    axis = cost_axis(costs)
    assert 2 <= len(set(map(tick_text, axis.ticks))) == len(axis.ticks) <= 7
    for cost in costs:
        assert 0 <= axis.share(cost) <= 1
        assert not 1e-30 <= cost <= 1e30 or axis.low <= cost <= axis.high * (1 + 1e-12)
