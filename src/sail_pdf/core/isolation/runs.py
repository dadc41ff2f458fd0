"""What one run has going in this process: tasks of UDFs, and child processes. Ending the run ends them all."""

import atexit
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..errors import Error
from ..process import once_per_process, process_lock
from .limits import Limits
from .supervisor import Child

SECONDS_FOR_TASKS = 5  # a task notices the end after its current row
SHARED = f"shared {uuid.uuid4().hex}"  # one for each client: a server may serve clients of different releases


@dataclass
class Run:
    tasks: set[object] = field(default_factory=set)
    children: list[Child] = field(default_factory=list)
    idle: list[Child] = field(default_factory=list)
    ended: bool = False

    @contextmanager
    def task(self) -> Iterator[None]:
        self.tasks.add(token := object())
        try:
            yield
        finally:
            self.tasks.remove(token)

    def check(self) -> None:
        if self.ended:
            raise Error("the run has ended")

    def borrow(self, code: bytes, limits: Limits, affinity: object) -> Child:
        """An idle child, if possible the one that has this file open, or else a new one."""
        with process_lock("runs"):
            self.check()
            self.children = [child for child in self.children if not child.gone.is_set()]
            self.idle = [child for child in self.idle if child in self.children and not child.verdict]
            if fitting := [child for child in self.idle if child.limits == limits and child.code == code]:
                child = next((child for child in fitting if child.affinity == affinity), fitting[0])
                self.idle.remove(child)
                child.affinity = affinity
                return child
            self.children.append(child := Child(code, limits))
        child.affinity = affinity
        child.start()
        return child

    def busy_children(self) -> int:
        with process_lock("runs"):
            return sum(child not in self.idle and not child.gone.is_set() for child in self.children)

    def give_back(self, child: Child) -> None:
        with process_lock("runs"):
            self.idle.append(child)

    def end(self) -> None:
        """Tasks outlive their query, and Python aborts if it exits beneath them."""
        with process_lock("runs"):
            self.ended = True
        for child in self.children:
            child.close()
        deadline = time.monotonic() + SECONDS_FOR_TASKS
        while self.tasks and time.monotonic() < deadline:
            time.sleep(0.01)
        self.children, self.idle = [], []


def all_runs() -> dict[str, Run]:
    def end_all() -> None:
        for run in list(runs.values()):
            had_tasks = bool(run.tasks)
            run.end()
            time.sleep(0.1 * had_tasks)  # their threads still have to leave the interpreter

    def first_use() -> dict[str, Run]:
        atexit.register(end_all)
        return {}

    runs = once_per_process("runs", first_use)
    return runs


def run_named(name: str) -> Run:
    return all_runs().setdefault(name, Run())


def shared_run() -> Run:
    """The run of all lazy queries, which have no end that we could know. Its children leave when they are idle."""
    return run_named(SHARED)


@contextmanager
def part_of_run(name: str) -> Iterator[Run]:
    """A UDF's task. In the client's process its children serve the run's next UDF too. Elsewhere they end with it."""
    own_name = name if name in all_runs() else uuid.uuid4().hex
    run = run_named(own_name)
    try:
        with run.task():
            yield run
    finally:
        if own_name != name:
            all_runs().pop(own_name).end()
