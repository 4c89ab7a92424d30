"""Measurements of xlnn. Those that count CPU time need all of it in one process."""

import os

os.environ.setdefault("XLNN_CORES", "1")
