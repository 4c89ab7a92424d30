import os
import subprocess
import sys
import threading
import time
from functools import partial

import numpy as np
import pytest

from tests.support.datasets import curved, dataset_of, train
from xlnn.errors import TrainingCancelledError, TrainingError
from xlnn.training import Control, Task, cores_for, run_tasks


@pytest.fixture
def processes(monkeypatch):
    started = []
    start = subprocess.Popen
    monkeypatch.setattr(
        "subprocess.Popen", lambda *given, **named: started.append(start(*given, **named)) or started[-1]
    )
    return started


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def run_beside(work, here, control):
    """The work in another process, while this thread does something else."""
    tasks = [Task("here", lambda core: here()), Task("there", lambda core: core(work))]
    return run_tasks(tasks, control, cores=2, end=1)


def ticking(path, control):
    """It counts its checkpoints in a file until the user changes something."""
    while not control.changes:
        control.checkpoint("Ticking", 0)
        with path.open("a") as file:
            file.write(".")
        time.sleep(0.005)
    return os.getpid(), control.changes


def failing(path, control):
    path.touch()
    raise TrainingError(f"in {os.getpid()}")


def test_any_number_of_cores_gives_the_same_network_and_scores_and_reports_from_one_thread(monkeypatch):
    dataset = dataset_of(*curved(60))
    alone = train(dataset, hidden=None, epochs=None, step=None, holdout=0.3)
    monkeypatch.setenv("XLNN_CORES", "3")
    stages = set()

    def dawdle(progress):
        stages.add((progress.stage, threading.get_ident()))
        if progress.share == 0:
            wait_for(fitted_elsewhere.is_set)

    fitted_elsewhere = threading.Event()
    monkeypatch.setattr(
        "xlnn.training.recipes._without_bias", lambda network, *_: fitted_elsewhere.set() or network
    )
    together = train(dataset, Control(dawdle), hidden=None, epochs=None, step=None, holdout=0.3)
    assert stages == {("Training and testing", threading.get_ident())}
    assert together.record.scores == alone.record.scores
    for first, second in zip(together.predictor.network.layers, alone.predictor.network.layers, strict=True):
        assert np.array_equal(first.weights, second.weights)


def test_a_pause_holds_the_other_process_and_a_change_reaches_it(tmp_path, processes):
    control = Control()
    path = tmp_path / "ticks"

    def pause_and_change():
        wait_for(path.exists)
        control.pause()
        time.sleep(0.2)
        ticks = path.stat().st_size
        time.sleep(0.4)
        assert path.stat().st_size <= ticks + 10  # it asks every tenth tick, or sooner
        control.resume(step=0.5)

    process, changes = run_beside(partial(ticking, path), pause_and_change, control)[1]
    assert process != os.getpid()
    assert changes == {"step": 0.5}
    assert processes[0].poll() is not None


def test_finish_and_cancel_end_the_other_process(tmp_path, processes):
    def after_a_tick(act):
        control = Control()
        path = tmp_path / act.__name__
        return run_beside(partial(ticking, path), lambda: wait_for(path.exists) or act(control), control)

    assert list(after_a_tick(Control.finish)) == [0]
    with pytest.raises(TrainingCancelledError):
        after_a_tick(Control.cancel)
    assert [process.poll() is None for process in processes] == [False, False]


def test_an_error_in_the_other_process_is_raised_here(tmp_path):
    path = tmp_path / "tried"
    with pytest.raises(TrainingError, match=f"in {os.getpid()}"):
        run_beside(partial(failing, path), lambda: wait_for(path.exists), Control())


def test_only_python_itself_is_started_and_only_for_a_table_that_can_be_copied(monkeypatch):
    monkeypatch.setenv("XLNN_CORES", "8")
    assert [cores_for(cells) for cells in (1000, 20_000_000, 60_000_000)] == [8, 3, 1]
    monkeypatch.setattr(sys, "executable", "EXCEL.EXE")
    assert cores_for(1000) == 1


def test_progress_is_full_only_at_the_end_even_if_the_other_process_takes_no_task(monkeypatch):
    monkeypatch.setattr("xlnn.training.cores._HEAD_START", 60)
    reports = []

    def halfway(core):
        core(lambda control: control.checkpoint("", 0.5))

    tasks = [Task(stage, halfway) for stage in ("first", "second", "third", "all rows")]
    run_tasks(tasks, Control(reports.append), cores=2, end=1)
    assert [report.stage for report in reports] == ["first", "all rows", "second", "third"]
    assert [report.share for report in reports] == [0.125, 0.375, 0.625, 0.875]
