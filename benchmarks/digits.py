"""A full-size digits job from a Kaggle-shaped CSV: python -m benchmarks.digits FOLDER

FOLDER holds the four gzipped IDX files of MNIST or Fashion-MNIST, as Debian's dataset-fashion-mnist does in
/usr/share/datasets/fashion-mnist. The workbook is then recalculated in IronCalc and LibreOffice.
"""

import argparse
import gzip
import json
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.printing import print_row, start_table
from benchmarks.processes import run_python

PIXELS, CHECKED_ROWS = 784, 20


def write_table(source, part, path):
    labels = np.frombuffer(
        gzip.decompress((source / f"{part}-labels-idx1-ubyte.gz").read_bytes()), np.uint8, offset=8
    )
    pixels = np.frombuffer(
        gzip.decompress((source / f"{part}-images-idx3-ubyte.gz").read_bytes()), np.uint8, offset=16
    )
    header = ",".join(["label", *(f"pixel{place}" for place in range(PIXELS))])
    np.savetxt(
        path,
        np.column_stack([labels, pixels.reshape(-1, PIXELS)]),
        fmt="%d",
        delimiter=",",
        header=header,
        comments="",
    )


def mlp_accuracy(folder):
    from sklearn.neural_network import MLPClassifier

    train, test = (np.loadtxt(folder / name, delimiter=",", skiprows=1) for name in ("train.csv", "test.csv"))
    return (
        MLPClassifier(random_state=0)
        .fit(train[:, 1:] / 255, train[:, 0])
        .score(test[:, 1:] / 255, test[:, 0])
    )


def check_workbook(folder):
    """Raises if either engine's formulas differ from Python by more than 1e-9."""
    import xlnn
    from tests.support.agreement import assert_functions_agree
    from tests.support.engines import IronCalc, libreoffice, stored_rows

    workbook = folder / "net.xlsx"
    rows = np.loadtxt(folder / "test.csv", delimiter=",", skiprows=1, max_rows=CHECKED_ROWS)[:, 1:].tolist()
    assert_functions_agree(IronCalc(workbook), xlnn.load(workbook).trained.predictor, rows)
    (recalculated,) = libreoffice([workbook], folder / "recalculated")
    theirs, ours = (numbers_in(stored_rows(path, "Network")) for path in (recalculated, workbook))
    np.testing.assert_allclose(theirs, ours, rtol=1e-9, atol=1e-9)
    print(f"\nThe LAMBDAs on {CHECKED_ROWS} test rows, and the calculator, agree with Python.")


def numbers_in(rows):
    return [cell for row in rows for cell in row if isinstance(cell, int | float)]


def main(source):
    start_table("Model", "Test accuracy", "Seconds", "CPU seconds", "Peak MB")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        train, test, workbook = folder / "train.csv", folder / "test.csv", folder / "net.xlsx"
        write_table(source, "train", train)
        write_table(source, "t10k", test)
        _, usage = run_python(
            "-m", "xlnn", "train", train, "--target", "label", "--task", "classification", "-o", workbook
        )
        scores, _ = run_python("-m", "xlnn", "evaluate", workbook, test, "--json")
        print_row("xlnn", json.loads(scores)["accuracy"], *usage)
        accuracy, usage = run_python("-m", "benchmarks.digits", "--peer", folder)
        print_row("scikit-learn's MLP", float(accuracy), *usage)
        check_workbook(folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.peer:
        print(mlp_accuracy(arguments.folder))
    else:
        main(arguments.folder)
