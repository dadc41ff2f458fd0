"""The last step of a run: bring its export folders in step with the pages table.

The client plans from the table's keys. Workers read the rows, make the files in a staging folder and return receipts.
The client notes those in `_exports.json`, and gives the files their names.
"""

import hashlib
import shutil
from collections import defaultdict
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from sail_pdf.core.errors import Error
from sail_pdf.core.isolation.runs import Run
from sail_pdf.core.isolation.shipping import own_modules
from sail_pdf.core.isolation.workers import Row, Task, isolated_once, task_of
from sail_pdf.core.options import DocumentOptions
from sail_pdf.core.parts import Tasks, workers_reach
from sail_pdf.core.privacy import has_modes, make_output_folder, may_be_public
from sail_pdf.core.spark.engine import Engine
from sail_pdf.core.storage import is_private, is_within, write_whole
from sail_pdf.export.figures import draw_figure
from sail_pdf.export.ledger import LEDGER, ExportLedger
from sail_pdf.export.names import folders_among, short_hash, stems_of
from sail_pdf.export.options import ExportOptions
from sail_pdf.export.staging import Batch, Destination, ExportReceipt, Order, stage_batch
from sail_pdf.export.updating import FolderUpdate, outdated_count, sweep
from sail_pdf.pages.stored import StoredPages

BATCH_PAGES = 1_000  # about a part's worth: a task decodes a part once for each batch that needs it
ROUND_BATCHES = 4  # for each worker. A round's files get their names together, so an interruption loses one round


@dataclass
class StoredDocument:
    parts: list[str] = field(default_factory=list)
    pages: int = 0
    read_at: int = 0  # the sum of its pages' times, which changes when any of them is read again
    sha256: str | None = None

    @property
    def version(self) -> str:
        return hashlib.sha256(f"{self.sha256} {self.pages} {self.read_at}".encode()).hexdigest()[:16]


def documents_in(table: StoredPages) -> dict[str, StoredDocument]:
    """By path. Only the keys are read."""
    documents: dict[str, StoredDocument] = defaultdict(StoredDocument)
    for part in table.row_counts:
        keys = table.read(part, ["path", "sha256", "read_at"])
        keys = keys.append_column("time", pc.cast(keys["read_at"].cast(pa.int64()), pa.decimal128(38)))
        for row in keys.group_by(["path", "sha256"]).aggregate([("time", "sum"), ([], "count_all")]).to_pylist():
            document = documents[row["path"]]
            document.parts.append(part)
            document.pages += row["count_all"]
            document.read_at += int(row["time_sum"] or 0)
            document.sha256 = row["sha256"]
    return dict(documents)


def batches_of(orders: Iterable[Order], documents: Mapping[str, StoredDocument], workers: int) -> Iterator[Batch]:
    """Documents that share parts go together, and there is work for every worker."""
    by_path = defaultdict(list)
    for order in orders:
        by_path[order.path].append(order)
    most_pages = min(BATCH_PAGES, sum(documents[path].pages for path in by_path) / workers)

    def batch_of(paths: list[str]) -> Batch:
        parts = sorted({part for path in paths for part in documents[path].parts})
        return Batch(parts, [order for path in paths for order in by_path[path]])

    paths, pages = [], 0
    for path in sorted(by_path, key=lambda path: documents[path].parts):
        paths.append(path)
        pages += documents[path].pages
        if pages >= most_pages:
            yield batch_of(paths)
            paths, pages = [], 0
    if paths:
        yield batch_of(paths)


def stage(run: Run, batch: Batch, destinations: Mapping[str, Destination], drawing: Task | None) -> list[Row]:
    """The task, on a worker or on the client. Figures are drawn in a child process."""
    draw = partial(isolated_once, run, drawing) if drawing else None
    receipts = []
    for receipt in stage_batch(batch, destinations, draw):
        run.check()
        receipts.append(vars(receipt))
    return receipts


def code_version() -> str:
    """Any other code may write other exports, so it makes them anew. Only those that differ are replaced."""
    digest = hashlib.sha256()
    for _, (_, source) in sorted(own_modules().items()):
        digest.update(source)
    return digest.hexdigest()[:16]


@dataclass
class Exports:
    """A run's exports. Call both methods under the table's lock; without folders they do nothing."""

    engine: Engine
    table: str
    options: ExportOptions
    inputs: Sequence[str]
    paths: Collection[str]  # of this run's documents
    documents: DocumentOptions
    say: Callable[[str], object]

    @cached_property
    def ledger(self) -> ExportLedger:
        return ExportLedger.read(self.table)

    @cached_property
    def input_folders(self) -> list[str]:
        return folders_among(self.inputs)

    def claim(self) -> None:
        """Before any row changes: in a folder that the ledger does not know, what the stored rows give is ours."""
        unknown = {
            kind: folder
            for kind, folder in self.options.folders.items()
            if folder.is_dir() and any(folder.iterdir()) and not self.ledger.folder(kind, folder).documents
        }
        if not unknown:
            return
        documents = documents_in(StoredPages.open(self.table))
        inputs = self.input_folders
        paths = [path for path in documents if path in self.paths or any(is_within(path, given) for given in inputs)]
        orders = [Order(path, kind, stem, []) for path, stem in stems_of(paths, inputs).items() for kind in unknown]
        if not orders:
            return
        with self.writing():
            for receipts in self.receipts(orders, documents, only_compare=True):
                for receipt in receipts:
                    folder = self.ledger.folder(receipt.kind, unknown[receipt.kind])
                    for file in receipt.files:
                        self.ledger.adopt(folder, receipt.path, file.name, str(file.checksum))
        self.save()

    def update(self) -> None:
        """Once the table is final: write, rename and delete until each folder says what the table says."""
        if not self.options.folders:
            return
        table = StoredPages.open(self.table)
        documents = documents_in(table)
        versions = {path: document.version for path, document in documents.items()}
        paths, code, updates = self.paths_to_export(), code_version(), {}
        for kind, folder in self.options.folders.items():
            maker = f"{code} figures" if kind == "markdown" and self.options.figures else code
            updates[kind] = FolderUpdate(self.ledger, self.ledger.folder(kind, folder), versions, maker, self.say)
        orders = [order for update in updates.values() for order in update.plan(paths, self.input_folders)]
        self.make_folders({path for update in updates.values() for path in update.folder.documents})
        with self.writing(), table.in_use():
            sweep(self.ledger, self.options.folders.values())  # first too: on macOS, A.md is in the way of a.md
            with closing(self.receipts(orders, documents)) as rounds:
                for receipts in rounds:
                    self.commit(receipts, updates)
            sweep(self.ledger, self.options.folders.values())
        self.save()
        self.name_outdated_folders(versions)

    def paths_to_export(self) -> set[str]:
        """With --pictures, a run may read our own figures. Each run would then add the figures of the last one's."""
        figures = self.ledger.checksums.keys() & self.paths
        if figures:
            self.say(
                f"Exported figures among the inputs: {len(figures):,}. --exclude '*-figure-*.png' leaves them out."
            )
        return set(self.paths) - figures

    def drawing(self) -> Task | None:
        if not self.options.figures:
            return None
        return task_of(draw_figure, self.documents.limits, passwords=self.documents.passwords)

    def make_folders(self, paths: Collection[str]) -> None:
        """The rows do not say whether a PDF is locked, but a password or a private table shows that one may be."""
        is_table_private = has_modes(self.table) and is_private(Path(self.table))
        for folder in sorted({folder.as_posix() for folder in self.options.folders.values()}):
            is_locked = is_table_private or (bool(self.documents.passwords) and not Path(folder).exists())
            if notice := make_output_folder(folder, may_be_public(paths, folder, is_locked)):
                self.say(notice)

    def receipts(
        self, orders: Sequence[Order], documents: Mapping[str, StoredDocument], only_compare: bool = False
    ) -> Generator[list[ExportReceipt], None, None]:
        """Have the orders carried out, and give the receipts of each round. What is then still staged is deleted."""
        # A hidden folder within each export folder, so that a rename is enough. Another table's has another name.
        name = f".staging-{short_hash(self.table)}"
        folders = {kind: folder.as_posix() for kind, folder in self.options.folders.items()}
        destinations = {
            kind: Destination(folder, None if only_compare else f"{folder}/{name}") for kind, folder in folders.items()
        }
        try:
            if orders:
                tasks = self.tasks_for([f"{folder}/{name}" for folder in {folders[order.kind] for order in orders}])
                task = partial(stage, destinations=destinations, drawing=None if only_compare else self.drawing())
                workers = tasks.engine.workers if tasks.engine else 1
                batches, step = list(batches_of(orders, documents, workers)), ROUND_BATCHES * workers
                for start in range(0, len(batches), step):
                    results = tasks.run(task, batches[start : start + step])
                    yield [ExportReceipt.from_json(receipt) for receipts in results for receipt in receipts]
        finally:
            for folder in folders.values():
                shutil.rmtree(f"{folder}/{name}", ignore_errors=True)  # with what a killed run or a lost task has left

    def tasks_for(self, staging: Sequence[str]) -> Tasks:
        if all(workers_reach(self.engine, folder) for folder in [*staging, self.table]):
            return Tasks(self.engine)
        self.say("The workers cannot reach both the table and its exports, so the client writes the exports.")
        return Tasks()

    def commit(self, receipts: Sequence[ExportReceipt], updates: Mapping[str, FolderUpdate]) -> None:
        written = [receipt for receipt in receipts if not receipt.error]
        for receipt in written:
            updates[receipt.kind].announce(receipt)
        self.save()
        for receipt in written:
            updates[receipt.kind].put_in_place(receipt)
        for receipt in receipts:
            if receipt.error:
                folder = self.options.folders[receipt.kind]
                raise Error(f"cannot write to {folder}: {receipt.error}. The same command resumes.")

    def name_outdated_folders(self, versions: Mapping[str, str]) -> None:
        """A folder that a run does not name may be a snapshot, so it is left as it is."""
        for folder in self.ledger.folders:
            is_named = self.options.folders.get(folder.kind) == Path(folder.path)
            if not is_named and Path(folder.path).is_dir() and (count := outdated_count(folder, versions)):
                self.say(
                    f"Documents whose exports in {folder.path} are out of date: {count:,}. "
                    f"A run with --{folder.kind} and that folder renews them."
                )

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            place = error.filename2 or error.filename or f"{self.table}/{LEDGER}"
            raise Error(f"cannot write {place}: {error.strerror or error}. The same command resumes.") from None

    def save(self) -> None:
        with self.writing():
            write_whole(f"{self.table}/{LEDGER}", self.ledger.as_bytes())
