"""The kinds of network that the search tries. They were picked to be good at different things."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Family:
    name: str
    hidden: tuple[int, ...]
    step: float
    """Over the square root of a layer's inputs."""
    l1: float = 0.0
    """The strongest penalty on the first layer, over the square root of the rows."""
    decay: float = 0.0
    """The strongest weight decay."""
    masking: float = 0.0
    """The largest share of features that is hidden at random in each update."""
    amounts: float | None = 1.0
    """How large standardised number columns are among the features. None scales them like flags."""
    flags: float = 0.6
    """The same for 0/1 inputs."""
    steps: float = 0.0
    """The same for the steps along a number column."""
    detail: float = 0.0
    """From 0 to 1: how far the fine shapes that steps can make are raised to the size of the coarse ones."""
    logarithm: bool = False
    """Whether a positive, skewed target is learned as its logarithm."""
    weight_spread: float = 1.0
    bias_spread: float = 1.0
    output_rate: float = 0.3
    """The output layer's step, as a share of the others'."""
    gate_rate: float = 0.0
    """The step of the features' gates, as a share of `step`."""
    epochs: int = 20
    """For each strength of penalty, on a table of middling size."""
    kept: int | None = None
    """How many members stay after the search, where all would not fit the size limit."""


LINEAR = Family("a linear model", (), step=0.2, decay=1.0, weight_spread=0)
FAMILIES = (
    Family(
        "rule-like networks",
        (24, 12),
        step=0.4,
        l1=0.03,
        amounts=0.3,
        flags=0.3,
        steps=0.5,
        weight_spread=2,
        output_rate=1,
        gate_rate=0.1,
    ),
    Family("sparse networks", (24,), step=0.2, l1=0.03, flags=0.15, steps=0.5, detail=0.3, gate_rate=0.1),
    Family(
        "detailed networks",
        (16,),
        step=0.07,
        decay=0.1,
        amounts=0.1,
        flags=0.3,
        steps=1,
        detail=0.6,
        logarithm=True,
        bias_spread=0.3,
        output_rate=1,
        gate_rate=0.1,
    ),
)
WIDE_FAMILIES = (
    Family("sparse networks", (12,), step=0.2, l1=0.08, gate_rate=0.1),
    Family(
        "broad networks",
        (104, 48),
        step=0.1,
        decay=0.05,
        masking=0.5,
        amounts=None,
        bias_spread=1.5,
        epochs=70,
        kept=1,
    ),
)
"""For hundreds of number columns, such as pixels or a spectrum."""
