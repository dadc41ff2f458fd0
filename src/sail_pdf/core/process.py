"""What exists once in a process. Each task gets its own copy of our modules' globals, so it lives in sys.modules."""

import math
import os
import sys
import threading
import types
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

Value = TypeVar("Value")


def process_state() -> dict[str, Any]:
    return vars(sys.modules.setdefault("sail_pdf_process", types.ModuleType("sail_pdf_process")))


def process_lock(name: str) -> threading.RLock:
    return process_state().setdefault(f"{name} lock", threading.RLock())


def once_per_process(name: str, make: Callable[[], Value]) -> Value:
    with process_lock(name):
        if name not in process_state():
            process_state()[name] = make()
        return process_state()[name]


def usable_cores() -> int:
    """The cores that this process may use, within its affinity mask and its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join(Path("/sys/fs/cgroup", name).read_text() for name in names).split())
            cores = min(cores, math.ceil(quota / period)) if quota > 0 else cores
    return cores
