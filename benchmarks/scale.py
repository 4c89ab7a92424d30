"""Time and memory of `xlnn train`, from CSV to workbook, as rows grow: python -m benchmarks.scale"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.printing import print_row, start_table
from benchmarks.processes import run_python

ROWS, INPUTS, NOISE, CHUNK = (10_000, 100_000, 1_000_000), 20, 1.0, 10_000


def write_table(path, rows):
    """Friedman's first function of five inputs, with noise, among fifteen that do not matter."""
    rng = np.random.default_rng(0)
    with path.open("w", encoding="ascii") as file:
        print(*(f"x{place}" for place in range(INPUTS)), "y", sep=",", file=file)
        for _ in range(rows // CHUNK):
            x = rng.random((INPUTS, CHUNK))
            y = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
            np.savetxt(file, np.vstack([x, rng.normal(y, NOISE)]).T, fmt="%.6f", delimiter=",")


def boosting(path):
    """The peer's RMSE on a fifth of the rows."""
    from sklearn.ensemble import HistGradientBoostingRegressor

    table = np.loadtxt(path, delimiter=",", skiprows=1)
    test, train = np.split(table, [len(table) // 5])
    predicted = (
        HistGradientBoostingRegressor(random_state=0).fit(train[:, :-1], train[:, -1]).predict(test[:, :-1])
    )
    return np.sqrt(np.mean((predicted - test[:, -1]) ** 2))


def main():
    start_table(
        "Rows", "Model", "Seconds", "CPU seconds", "Peak MB of one process", f"RMSE (the noise is {NOISE:g})"
    )
    with tempfile.TemporaryDirectory() as folder:
        for rows in ROWS:
            path = Path(folder, f"{rows}.csv")
            write_table(path, rows)
            output, usage = run_python("-m", "xlnn", "train", path, "--json")
            print_row(f"{rows:,}", "xlnn", *usage, f"{json.loads(output)['holdout']['rmse']:.3f}")
            output, usage = run_python("-m", "benchmarks.scale", path)
            print_row(f"{rows:,}", "Boosting", *usage, f"{float(output):.3f}")


if __name__ == "__main__":
    if sys.argv[1:]:
        print(boosting(sys.argv[1]))
    else:
        main()
