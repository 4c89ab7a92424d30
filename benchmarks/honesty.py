"""Whether the Report's claims hold on fresh rows: its error, and its 90% intervals.

    python -m benchmarks.honesty [TABLE ...]

Each table is trained on three quarters of its rows with the default options and --unknown typical. The other
quarter is the fresh rows. The error is RMSE, or for classes the root of the Brier score.
"""

import argparse
from statistics import fmean, geometric_mean

import xlnn
from benchmarks.datasets import MAIN, SEEDS


def measure(table, seed):
    """The claimed error, the error on fresh rows, and the share of them that the intervals hold."""
    known, fresh = table.split(seed)
    model = xlnn.train(known, table.target, unknown="typical")
    claimed, found = model.summary()["holdout"]["rmse"], model.evaluate(fresh)["rmse"]
    if model.classes:
        return claimed, found, None
    low, high = model.predict_interval(fresh).T
    return claimed, found, fresh[table.target].between(low, high).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", nargs="*", default=[table.name for table in MAIN])
    names = parser.parse_args().tables
    print("| Table | Rows | Claimed error | Fresh error | Claimed / fresh | Intervals hold |")
    print("|---|---|---|---|---|---|")
    ratios = []
    for table in (table for table in MAIN if table.name in names):
        claimed, found, held = zip(*(measure(table, seed) for seed in SEEDS), strict=True)
        ratios.append(geometric_mean(claimed) / geometric_mean(found))
        rows = sum(map(len, table.split(SEEDS[0])))
        coverage = ", ".join(f"{share:.1%}" for share in held if share is not None)
        errors = f"{fmean(claimed):,.5g} | {fmean(found):,.5g}"
        print(f"| {table.name} | {rows:,} | {errors} | {ratios[-1]:.2f} | {coverage} |", flush=True)
    print(f"| **Geometric mean** | | | | **{geometric_mean(ratios):.2f}** | |")


if __name__ == "__main__":
    main()
