"""A run on a store, be it a pages table or an index: plan a step, carry it out, and prune at the end.

A dry run takes the same steps, and carries out none.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

from .changes import Event, FileState, Ledger, check_pruning
from .progress import Reporter

States = Mapping[str, FileState]  # by path


@dataclass(kw_only=True)
class Step:
    """Work on some files that is planned. A store adds what it needs to carry that out."""

    before: States  # of those files that the store has
    foreseen: States  # of all those files, once the step is carried out. Faults within a file cannot be foreseen
    vanished: States  # of stored files that no longer exist, and whose content a new file may have


Planned = TypeVar("Planned", bound=Step)


class Update(Protocol[Planned]):
    """What a store does to bring itself up to date with its inputs."""

    def gone(self) -> States:
        """Give the stored files that are to be pruned."""

    def steps(self) -> Iterator[Planned]:
        """Plan each step when it is asked for, without writing anything."""

    def carry_out(self, step: Planned, finished: Callable[[States], object]) -> None:
        """Do the work, and pass on each file's new state as soon as all its rows are committed."""

    def remove(self, paths: set[str]) -> None:
        """Delete these files' rows."""


class Outcome(NamedTuple, Generic[Planned]):
    events: list[Event]
    pruned: set[str]  # with the old paths of the files that moved
    steps: list[Planned]  # only of a dry run


def run_update(
    update: Update[Planned], reporter: Reporter, *, dry_run: bool, max_prune: int | None
) -> Outcome[Planned]:
    gone = update.gone()
    if max_prune is not None and len(gone) > max_prune:  # some may only have moved, which a plan will show
        check_pruning(foresee(update, Ledger(gone, lambda _: None)).events, max_prune)
    ledger = Ledger(gone, reporter.announce)
    if dry_run:
        return foresee(update, ledger)
    for step in update.steps():
        ledger.expect(step.before, step.foreseen, step.vanished)
        update.carry_out(step, ledger.note)
    if gone:
        update.remove(set(gone))
    return Outcome(ledger.close(), set(gone), [])


def foresee(update: Update[Planned], ledger: Ledger) -> Outcome[Planned]:
    steps = list(update.steps())
    for step in steps:
        ledger.expect(step.before, step.foreseen, step.vanished)
        ledger.note(step.foreseen)
    return Outcome(ledger.close(), set(ledger.gone), steps)
