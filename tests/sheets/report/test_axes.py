import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from xlnn.sheets.report.axes import axis_for


@given(st.lists(st.floats(-(2.0**50), 2.0**50, width=32), min_size=1, max_size=2), st.sampled_from([0, 1e9]))
def test_an_axis_holds_its_values_within_a_few_short_ticks(values, centre):
    values = centre + np.array(values)
    axis = axis_for("Price", values)
    (low, high), placed = axis.limits, axis.place(values)
    assert low - axis.step / 100 <= placed.min() <= placed.max() <= high + axis.step / 100
    assert 1 <= round((high - low) / axis.step) <= 8
    assert max(abs(low), abs(high)) <= 1e6


@pytest.mark.parametrize(
    ("values", "title", "limits"),
    [
        ([3, 82], "Price", (0, 100)),
        ([1e-9, 4.2e-9], "Price (× 1E-9)", (1, 5)),
        ([0, 4.2e6], "Price (millions)", (0, 5)),
        ([1e9 - 2, 1e9 + 3], "Price - 1,000,000,000", (-2, 3)),
    ],
)
def test_the_title_says_how_values_were_rescaled(values, title, limits):
    axis = axis_for("Price", np.array(values, float))
    assert (axis.title, axis.limits) == (title, limits)
