"""What each technique of recipe auto is worth: python -m benchmarks.techniques [--larger FOLDER]

Each is switched off in turn. The figures are the error without it over the error with it.
"""

import argparse
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from functools import cache, partial
from pathlib import Path
from statistics import geometric_mean
from unittest.mock import patch

import numpy as np

import xlnn
from benchmarks import datasets, designs, functions
from benchmarks.accuracy import columns, design_error, xlnn_error
from benchmarks.peers import rmse
from benchmarks.printing import print_row, start_table
from xlnn.training.auto import blend, distillation, families, forest, growth, process, recipe

SMALL = ("small tables", "designs", "a bad run")
ORDINARY = (*SMALL, "other tables")


def without_family(unwanted):
    """The linear model takes its place, which changes no blend."""
    train = recipe._try
    return patch.object(
        recipe,
        "_try",
        lambda family, linear, *rest: linear if family is unwanted else train(family, linear, *rest),
    )


TECHNIQUES = {
    "the Gaussian process": (SMALL, lambda: patch.object(distillation, "_MOST_ROWS", 0)),
    "its bends": (SMALL, lambda: patch.object(process, "_BEND_SPREAD", 0)),
    "its Student's t": (SMALL, lambda: patch.object(process, "_DEGREES_OF_FREEDOM", 1e9)),
    "compaction": (ORDINARY, lambda: patch.object(blend, "compacted", lambda network, *_: network)),
    "the rule-like family": (ORDINARY, partial(without_family, families.RULE_LIKE)),
    "the sparse family": (ORDINARY, partial(without_family, families.SPARSE)),
    "the detailed family": (ORDINARY, partial(without_family, families.DETAILED)),
    "the precise fit": (
        (*SMALL, "functions"),
        lambda: patch.object(recipe.Precise, "beating", return_value=None),
    ),
    "the large network": (("other tables", "larger tables"), lambda: patch.object(growth, "_MOST_INPUTS", 0)),
    "its forest": (("larger tables",), lambda: patch.object(forest.Forest, "predict", far_off)),
}
"""Each with the kinds of table on which it can act, and what switches it off."""


def far_off(trees, inputs):
    return np.full((len(inputs), trees.means.shape[1]), 1e3)


def table_error(table, seed):
    train, test = table.split(seed)
    return xlnn_error(xlnn.train(train, table.target, unknown="typical", holdout=0), table, test)


def experiment_error(design, seed, slip=0):
    """One run is off by `slip` standard deviations of the results."""
    inputs, results, fresh, exact = design.experiment(seed)
    results.iloc[0] += slip * results.std()
    return design_error(xlnn.train(inputs.join(results), list(results), holdout=0).predict(fresh), exact)


def function_error(function, seed):
    inputs, targets = function(1000, seed=seed)
    fresh, actual = function(5000, seed=seed + 1)
    return rmse(xlnn.train(columns(inputs).assign(y=targets), holdout=0).predict(columns(fresh)), actual)


def cases(larger):
    """For each kind of table, the name and the measurement of each case."""
    found = defaultdict(list)
    for table in (*datasets.MAIN, *datasets.MORE, *datasets.UNSEEN):
        kind = "small tables" if len(table.split(0)[0]) <= distillation._MOST_ROWS else "other tables"
        found[kind] += [(table.name, partial(table_error, table, seed)) for seed in datasets.SEEDS]
    for design in (*designs.MAIN, *designs.MORE, *designs.UNSEEN):
        found["designs"] += [(design.name, partial(experiment_error, design, seed)) for seed in designs.SEEDS]
        found["a bad run"].append((design.name, partial(experiment_error, design, 0, slip=2)))
    for name, function in functions.NOISE_FREE.items():
        found["functions"].append((name, partial(function_error, function, 0)))
    for table in datasets.in_folder(larger) if larger else ():
        found["larger tables"].append((table.name, partial(table_error, table, 0)))
    return found


def measured(technique, measure):
    with TECHNIQUES[technique][1]() if technique else nullcontext():
        return measure()


def compare(techniques, by_kind, pool):
    @cache
    def errors(technique, kind):
        return np.array(
            list(pool.map(partial(measured, technique), [measure for _, measure in by_kind[kind]]))
        )

    start_table("Without", *(kind.capitalize() for kind in by_kind), "Where it helps most")
    for technique in techniques:
        means = {}
        by_name = defaultdict(list)
        for kind in set(TECHNIQUES[technique][0]) & set(by_kind):
            ratios = errors(technique, kind) / errors(None, kind)
            means[kind] = f"{geometric_mean(ratios):.3f}"
            for (name, _), ratio in zip(by_kind[kind], ratios, strict=True):
                by_name[name + (" with a bad run" if kind == "a bad run" else "")].append(ratio)
        most = sorted(((geometric_mean(ratios), name) for name, ratios in by_name.items()), reverse=True)[:3]
        helped = ", ".join(f"{name} {ratio:.2f}" for ratio, name in most)
        print_row(technique, *(means.get(kind, "") for kind in by_kind), helped)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TECHNIQUES, default=list(TECHNIQUES))
    parser.add_argument("--larger", metavar="FOLDER", type=Path, help="as for benchmarks.accuracy")
    arguments = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        compare(arguments.only, cases(arguments.larger), pool)
