"""Time and memory of a whole command, on Linux or macOS."""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def run_python(*arguments):
    """A child starts with its parent's peak memory, so call this from a process that has stayed small."""
    every_core = os.environ | {"XLNN_CORES": ""}  # its CPU time includes the processes that it starts
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, text=True, env=every_core
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{arguments} failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return output, Usage(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak / 1e6)
