"""Whether the Report's claims hold on fresh rows: its error, and its 90% intervals.

    python -m benchmarks.honesty [TABLE ...]
    python -m benchmarks.honesty business

Each table is trained on three quarters of its rows with the default options and --unknown typical. The other
quarter is the fresh rows. The error is RMSE, or for classes the root of the Brier score.

The business tables are made up. Each is trained whole with the default options, and its fresh rows are
another table of the same kind, with other subjects.
"""

import argparse
import time
from functools import partial
from statistics import fmean, geometric_mean

import numpy as np
import pandas as pd

import xlnn
from benchmarks import business_tables as made
from benchmarks.datasets import MAIN, SEEDS
from benchmarks.printing import print_row, start_table

BUSINESS_SEEDS = (1, 2, 3, 4)
FRESH_SEED = 20


def mistyped(column, times):
    def make(seed):
        table = made.houses(seed)
        table.loc[7, column] *= times
        return table

    return make


def coded(seed, rows=1_500):
    """One age in twenty is unknown, and entered as -999."""
    table = made.houses(seed, rows)
    table.loc[::20, "Age"] = -999
    return table


def fresh_houses(seed):
    return made.houses(seed, 30_000)


BUSINESS = {
    "visits": (made.visits, partial(made.visits, patients=1_000)),
    "payroll": (made.payroll, partial(made.payroll, people=2_000)),
    "orders": (made.orders, made.orders),
    "orders, 10 products": (partial(made.orders, products=10),) * 2,
    "houses": (made.houses, fresh_houses),
    "houses, a price x 100": (mistyped("Price", 100), fresh_houses),
    "houses, a price x 1,000": (mistyped("Price", 1_000), fresh_houses),
    "houses, an area x 1,000": (mistyped("Area", 1_000), fresh_houses),
    "houses, ages of -999": (coded, partial(coded, rows=30_000)),
    "claims": (made.claims, partial(made.claims, rows=100_000)),
    "fraud": (made.fraud, partial(made.fraud, rows=100_000)),
}


def measure(table, seed):
    """The claimed error, the error on fresh rows, and the share of them that the intervals hold."""
    known, fresh = table.split(seed)
    model = xlnn.train(known, table.target, unknown="typical")
    claimed, found = model.summary()["holdout"]["rmse"], model.evaluate(fresh)["rmse"]
    if model.classes:
        return claimed, found, None
    low, high = model.predict_interval(fresh).T
    return claimed, found, fresh[table.target].between(low, high).mean()


def measure_business(table, fresh):
    start = time.process_time()
    model = xlnn.train(table)
    seconds, summary, found = time.process_time() - start, model.summary(), model.evaluate(fresh)
    score = "auc" if model.classes else "rmse"
    figures = {
        "claimed": summary["holdout"][score],
        "found": found[score],
        "dropped": len(table) - summary["rows"],
        "refused": found["refused"],
        "learned": summary["holdout"]["baselines"]["simple"]["network_is"] == "better",
        "seconds": seconds,
    }
    if not model.classes:
        predicted, (low, high) = model.predict(fresh), model.predict_interval(fresh).T
        inside = fresh.iloc[:, -1].between(low, high).to_numpy()[np.argsort(predicted)]
        figures["held"] = inside.mean()
        figures["fifth"] = min(part.mean() for part in np.array_split(inside, 5))
        figures["negative"] = np.sum(np.minimum(predicted, low) < 0)
    return figures


def check_business():
    start_table(
        *("Table", "Claimed", "Fresh", "Claimed / fresh", "Intervals hold", "Worst fifth", "Rows set aside"),
        *("Refused or negative", "Learned", "CPU seconds"),
    )
    for name, (make, make_fresh) in BUSINESS.items():
        fresh = make_fresh(FRESH_SEED)
        runs = pd.DataFrame([measure_business(make(seed), fresh) for seed in BUSINESS_SEEDS])
        ratios, has_intervals = runs["claimed"] / runs["found"], "held" in runs
        print_row(
            name,
            runs["claimed"].mean(),
            runs["found"].mean(),
            f"{ratios.min():.2f} to {ratios.max():.2f}",
            f"{runs['held'].mean():.0%}" if has_intervals else "",
            f"{runs['fifth'].min():.0%}" if has_intervals else "",
            str(runs["dropped"].max()),
            str(np.sum(runs["refused"] + runs.get("negative", 0))),
            f"{runs['learned'].sum()} of {len(runs)}",
            f"{runs['seconds'].mean():.1f}",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", nargs="*", default=[table.name for table in MAIN])
    names = parser.parse_args().tables
    if names == ["business"]:
        check_business()
        return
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
