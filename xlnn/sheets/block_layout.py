"""Where things stand in the `net` block, for its writer, its reader and the formulas.

The first column holds only xlnn's own labels; each line's values run to its right. The lines of `Line`
have fixed places. The layers, intervals and training record follow, and their size varies.
"""

from enum import Enum, StrEnum

FORMAT_VERSION = 1
END = "End of network"
BIASES = "Biases"
OPTIONS = "Options"
HISTORY = "Training history"
YES, NO = "yes", "no"


class Line(Enum):
    """Each line's row in the block, counted from 0, and its label."""

    FORMAT = 0, "xlnn network format"
    ROWS = 1, "Rows in this block"
    TASK = 2, "Task"
    UNKNOWN = 3, "New blanks and categories"
    THRESHOLD = 4, "Threshold"
    INPUT_COUNT = 5, "Number of input columns"
    TARGET_COUNT = 6, "Number of targets"
    LAYER_COUNT = 7, "Layers of weights"
    SIZES = 8, "Layer sizes"
    LAYER_ROWS = 9, "Weights start at row"
    INTERVAL_ROW = 10, "Intervals start at row"
    FUNCTION = 11, "Output function"

    INPUT = 13, "Input column"
    KIND = 14, "Kind"
    TYPICAL = 15, "Typical value"
    LOW = 16, "Lowest value"
    HIGH = 17, "Highest value"
    HAD_BLANKS = 18, "Had blanks"

    TARGET = 20, "Target column"
    TARGET_KIND = 21, "Kind of target"
    NEGATIVE = 22, "Negative class"
    POSITIVE = 23, "Positive class"

    OUTPUT = 25, "Output"
    OUTPUT_CENTRE = 26, "Output centre"
    OUTPUT_SCALE = 27, "Output scale"

    CODED = 29, "Coded input"
    SOURCE = 30, "From input column"
    ROLE = 31, "Stands for"
    LABEL = 32, "Category"
    FALLBACK = 33, "When missing"
    CENTRE = 34, "Centre"
    SCALE = 35, "Scale"

    def __init__(self, row: int, label: str) -> None:
        self.row = row
        self.label = label


class Role(StrEnum):
    """What a coded input stands for."""

    VALUE = "value"
    CATEGORY = "category"
    BLANK = "was blank"


INTERVAL_LINES = {
    "by_prediction": "Spread by prediction",
    "base": "Base spread",
    "least": "Least spread",
    "most": "Most spread",
    "below": "Low end in spreads",
    "above": "High end in spreads",
}
"""A line for each, with a value for each target."""

INTERVAL_WEIGHTS = {"by_input": "Spread by input", "by_distance": "Spread by distance"}
"""After those, each has a line for every target, with a value for each coded input."""

RECORD_LINES = {
    "rows": "Rows trained on",
    "epochs": "Epochs",
    "summary": "Summary",
    "testing": "Testing",
    "verdict": "Verdict",
    "row_digest": "Digest of rows seen",
}

SCORE_LINES = {"target": "Scored target", "name": "Score", "value": "Held-out value"}

HISTORY_COLUMNS = {
    "number": "Epoch",
    "cost": "Cost",
    "validation_cost": "Validation cost",
    "step": "Step",
    "batch": "Batch",
    "momentum": "Momentum",
    "dropout": "Dropout",
    "l1": "L1",
    "l2": "L2",
    "batch_norm": "Batch norm",
}
