import sys
from dataclasses import dataclass
from unittest import mock

import platformdirs
import pytest

from tests.support.flats import QUICK, flats, write_csv
from xlnn import train
from xlnn.cli import main


@dataclass
class Ran:
    code: int
    out: str
    err: str


@pytest.fixture
def xlnn(capsys):
    def run(*arguments):
        with (
            mock.patch.object(sys, "argv", ["xlnn", *map(str, arguments)]),
            mock.patch.object(sys, "unraisablehook", sys.unraisablehook),
            pytest.raises(SystemExit) as stop,
        ):
            main()
        return Ran(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(platformdirs, "user_data_path", lambda *_, **__: tmp_path / "own")
    return write_csv(tmp_path / "flats.csv", flats())


@pytest.fixture
def network(data):
    train(data, "Rent", **QUICK).save("net.xlsx")
    return data.with_name("net.xlsx")
