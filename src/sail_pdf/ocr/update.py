"""Bring a pages table up to date with some files, a round of them at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from sail_pdf.core.inputs import InputFile
from sail_pdf.core.isolation.workers import Task
from sail_pdf.core.plan import States
from sail_pdf.core.progress import Reporter
from sail_pdf.core.pruning import gone_from
from sail_pdf.core.spark.engine import Engine
from sail_pdf.pages.schema import UNFINISHED_RUN
from sail_pdf.pages.stored import StoredPages
from sail_pdf.pages.writer import PagesWriter

from .committing import RoundInProgress
from .files import inspect
from .planning import Planner, Round, unread_files
from .states import states_of

ROUND_FILES, ROUND_BYTES = 5_000, 1e9  # fingerprinted ahead of reading, so lost to an interruption: seconds of work


def in_rounds(files: list[InputFile]) -> Iterator[list[InputFile]]:
    batch, size = [], 0
    for file in files:
        batch.append(file)
        size += file.size or 0
        if len(batch) >= ROUND_FILES or size >= ROUND_BYTES or file is files[-1]:
            yield batch
            batch, size = [], 0


@dataclass(kw_only=True)
class TableUpdate:
    """The pages table's side of `core.plan.run_update`."""

    engine: Engine
    stored: StoredPages  # from the start of a --redo on
    planner: Planner
    files: list[InputFile]
    task: Task
    reporter: Reporter
    pruned_beneath: list[str]  # the inputs under --prune, and otherwise none
    max_prune: int | None
    redo: dict[str, str] | None  # for the marker, once the work begins
    table: PagesWriter | None = None  # a dry run has none
    on_locked_file: Callable[[], object] = lambda: None  # is called before any of its text is stored
    before: States = field(default_factory=dict)
    pages_read: int = 0
    pages_done: int = 0  # with those that are not committed yet
    share_planned: float = 1.0  # of the files; the total is an estimate until the last round

    def gone(self) -> States:
        if not self.pruned_beneath:
            return {}
        holdings = self.planner.holdings
        unlisted = holdings.paths().difference(self.planner.listed)
        return states_of(
            holdings.outline_of(gone_from(self.pruned_beneath, unlisted, self.reporter.say, self.max_prune))
        )

    def steps(self) -> Iterator[Round]:
        holdings = self.planner.holdings
        unread = unread_files(self.engine, self.stored, holdings, self.files, self.planner.freshness)
        self.before = states_of(holdings.outline_of({file.path for file in unread}))
        planned = 0
        # New names go first: one may be the new home of rows that a changed file is about to lose.
        for files in in_rounds(sorted(unread, key=lambda file: file.path in self.before)):
            planned += len(files)
            self.share_planned = planned / len(unread)
            yield self.plan(files)

    def plan(self, files: list[InputFile], is_last_try: bool = False) -> Round:
        plan = self.planner.plan(inspect(self.engine, files, self.task), self.before, is_last_try)
        while self.planner.notices:
            self.reporter.say(self.planner.notices.pop(0))
        return plan

    def carry_out(self, step: Round, finished: Callable[[States], object]) -> None:
        assert self.table is not None
        if self.redo:
            self.table.mark("redo", self.redo)
        if step.foreseen.keys() - step.before.keys():
            self.table.mark(UNFINISHED_RUN, True)
        for is_last_try in (False, True):
            if any(file.is_locked for files in step.copies.values() for file in files):
                self.on_locked_file()
            count = self.counter(sum(map(len, step.missing.values())))
            work = RoundInProgress(
                self.engine, self.table, self.task, step, self.reporter, count, finished, is_last_try
            )
            changed = work.run()
            self.pages_read += work.pages_read
            if not changed:
                return
            step = self.plan([file.listed for file in changed], is_last_try=True)

    def counter(self, pages: int) -> Callable[[int], None]:
        self.pages_done = self.pages_read
        planned = self.pages_read + pages

        def count(more: int) -> None:
            self.pages_done = min(self.pages_done + more, planned)
            self.reporter.count("pages", self.pages_done, round(planned / self.share_planned))

        return count

    def remove(self, paths: set[str]) -> None:
        assert self.table is not None
        self.table.remove(paths)
