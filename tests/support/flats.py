"""Small made-up tables, and options that train on them quickly."""

import csv

import numpy as np

QUICK = {"hidden": "4", "epochs": 30, "holdout": 0}
QUICK_FLAGS = [text for name, value in QUICK.items() for text in (f"--{name}", str(value))]


def flats(rows=120, seed=0):
    """A header, then rows: a number with blanks, a category, a date, TRUE/FALSE, a class and an amount."""
    rng = np.random.default_rng(seed)
    table = [["Area", "District", "Listed", "Balcony", "Band", "Rent"]]
    for row in range(rows):
        area, district, balcony = round(rng.uniform(30, 120), 1), int(rng.integers(3)), bool(rng.integers(2))
        rent = round(200 + area * (8 + 2 * district) + 60 * balcony + rng.normal(0, 25), 2)
        listed = f"2025-{rng.integers(1, 13):02}-{rng.integers(1, 29):02}"
        band = "low" if rent < 800 else "middle" if rent < 1100 else "high"
        table.append(
            [area if row % 20 else None, ["Dock", "Hill", "Old Town"][district], listed, balcony, band, rent]
        )
    return table


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path
