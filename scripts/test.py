"""Sets everything up and runs the tests, passing on any arguments to pytest."""

import os
import sys

from bootstrap import uv_run

# One more than the cores, since many tests wait for a server or another process.
WORKERS = min((os.cpu_count() or 1) + 1, 4)
IN_PARALLEL = ("--numprocesses", str(WORKERS), "--dist", "loadgroup")

# The tests start hundreds of processes, and each would compile the package anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.exit(uv_run("pytest", *IN_PARALLEL, *sys.argv[1:]))
