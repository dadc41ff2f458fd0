"""Wall time, CPU time and peak memory of a whole command, start-up and child processes included. Unix only."""

import os
import subprocess
import sys
import tempfile
from typing import NamedTuple

# A forked child starts with its parent's peak memory, so a small process in between does the measuring.
STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.call(sys.argv[2:])
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes, file=open(sys.argv[1], "w"), flush=True)
sys.exit(code)
"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float  # of the largest process
    stdout: str


def measure(*command, env=None):
    with tempfile.NamedTemporaryFile("r") as figures:
        done = subprocess.run(
            [sys.executable, "-c", STOPWATCH, figures.name, *map(str, command)],
            capture_output=True,
            encoding="utf-8",
            env=os.environ | (env or {}),
        )
        if done.returncode:
            sys.exit(f"{command[0]} failed:\n{done.stderr}")
        return Cost(*map(float, figures.read().split()), done.stdout)
