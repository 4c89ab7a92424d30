"""Runs a job's fits side by side, one on each core, all under the job's one `Control`.

Threads would mostly wait for each other to leave Python, so each further core gets a process. It is started
plainly, as `multiprocessing` would run the caller's script again.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Generic, Protocol, TypeVar

from threadpoolctl import threadpool_limits

from xlnn.errors import XlnnError
from xlnn.training.control import Control, Progress

Result = TypeVar("Result")

_CORES_VARIABLE = "XLNN_CORES"
_MOST_COPIED_CELLS = 50_000_000
"""Each process holds its own copy of the rows."""
_HEAD_START = 0.05
"""A job that is done within so many seconds starts no process."""
_SECONDS_BETWEEN_QUESTIONS = 0.05
_SERVE = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as cores; cores.serve()"


class Core(Protocol):
    def __call__(self, work: Callable[[Control], Result], /) -> Result:
        """Do some work, which like its result must pickle."""


@dataclass(frozen=True)
class Task(Generic[Result]):
    stage: str
    """Its name in progress reports."""
    run: Callable[[Core], Result]


def cores_for(cells: int) -> int:
    """The cores to use on a table of so many cells. A program that embeds Python cannot start another."""
    if getattr(sys, "frozen", False) or not Path(sys.executable or "").name.lower().startswith("python"):
        return 1
    free = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    wanted = os.environ.get(_CORES_VARIABLE, "")
    return max(1, min(int(wanted) if wanted.isdecimal() else free, 1 + _MOST_COPIED_CELLS // max(1, cells)))


def run_tasks(tasks: Sequence[Task[Result]], control: Control, cores: int, end: float) -> dict[int, Result]:
    """Each task's result by its index. They take the job's progress from 0 to `end`.

    After Finish, only the first task's result and those from before it count.
    """
    queue = _Queue(tasks, control, deque(range(1, len(tasks))))
    workers = [_Worker(queue) for _ in range(min(cores, len(tasks)) - 1)]
    try:
        first = queue.run_here(0, end)
        takes_last = bool(workers)
        while not control.finishing and len(queue.results) < len(tasks):
            # Beside workers, which start late, this thread next takes the last task, which is the longest.
            index = queue.take(last=takes_last)
            takes_last = False
            if index is None:
                queue.begin_stage("Testing", end)
                control.checkpoint("Waiting for the other parts", 0)
                queue.wait()
            else:
                queue.run_here(index, end)
        return {0: first} | queue.results
    finally:
        for worker in workers:
            worker.stop()


@dataclass
class _Queue(Generic[Result]):
    """The tasks that wait, and the results so far. Only the caller's thread reports progress."""

    tasks: Sequence[Task[Result]]
    control: Control
    waiting: deque[int]
    results: dict[int, Result] = field(default_factory=dict)
    _changed: threading.Event = field(default_factory=threading.Event)

    def take(self, *, last: bool = False) -> int | None:
        with suppress(IndexError):
            return self.waiting.pop() if last else self.waiting.popleft()
        return None

    def run(self, index: int, core: Core) -> Result:
        result = self.tasks[index].run(core)
        if not self.control.finishing:
            self.results[index] = result
        self._changed.set()
        return result

    def begin_stage(self, stage: str, end: float) -> None:
        """Each task is an equal share of the progress, whichever core does it."""
        done = len(self.results)
        self.control.begin_stage(stage, end * done / len(self.tasks), end * (done + 1) / len(self.tasks))

    def run_here(self, index: int, end: float) -> Result:
        self.begin_stage(self.tasks[index].stage, end)
        return self.run(index, lambda work: work(self.control))

    def wait(self) -> None:
        self._changed.wait(_SECONDS_BETWEEN_QUESTIONS)
        self._changed.clear()


class _Worker:
    """Another process, and the thread that hands it tasks and answers it."""

    def __init__(self, queue: _Queue[Any]) -> None:
        self._queue = queue
        self._stopped = threading.Event()
        self._starting = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        threading.Thread(target=self._work, daemon=True).start()

    def stop(self) -> None:
        with self._starting:
            self._stopped.set()
        if self._process:
            self._process.kill()
            self._process.wait()

    def _work(self) -> None:
        index = None
        self._stopped.wait(_HEAD_START)
        try:
            with self._starting:
                if self._stopped.is_set():
                    return
                self._process = _started()
            with self._process:
                self._receive()  # a task is taken only once the process is ready for it
                while (index := self._queue.take()) is not None:
                    self._queue.run(index, self._ask)
        except (OSError, EOFError, pickle.UnpicklingError, XlnnError, MemoryError):
            pass  # the caller's thread does the task again, and so meets any error itself
        finally:
            if index is not None:
                self._queue.waiting.appendleft(index)

    def _ask(self, work: Callable[[Control], Result]) -> Result:
        assert self._process and self._process.stdin
        control = self._queue.control
        _send(self._process.stdin, work)
        while (result := self._receive()) is None:
            control.wait_while_paused()
            _send(self._process.stdin, control.changes)
        return result  # type: ignore[no-any-return]

    def _receive(self) -> Any:
        assert self._process and self._process.stdout
        return pickle.load(self._process.stdout)


def _started() -> subprocess.Popen[bytes]:
    """A process that shows no window, and that Ctrl-C does not reach."""
    return subprocess.Popen(
        [sys.executable, "-c", _SERVE, *sys.path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        start_new_session=True,
    )


def serve() -> None:
    """The other process. It sends None to ask for the user's changes, and no answer comes during a pause."""
    due = 0.0

    def ask(_: Progress | None = None) -> None:
        nonlocal due
        if time.monotonic() >= due:
            _send(sys.stdout.buffer, None)
            control.changes = pickle.load(sys.stdin.buffer)
            due = time.monotonic() + _SECONDS_BETWEEN_QUESTIONS

    control = Control(ask)
    _send(sys.stdout.buffer, None)
    while True:  # until it is killed, or the job's end of the pipe closes
        work = pickle.load(sys.stdin.buffer)
        due = 0.0
        ask()
        with threadpool_limits(1, user_api="blas"):  # as in the job's own process
            _send(sys.stdout.buffer, work(control))


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()
