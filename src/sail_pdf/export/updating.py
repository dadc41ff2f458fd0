"""What the client does to keep a folder of exports in step with a pages table: plan, put in place, and sweep.

A file is replaced or deleted only if the ledger has its checksum. Its checksum is saved there before it gets its
name, so after a kill at any moment the next run still knows every file of ours.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sail_pdf.core.storage import is_within, make_folders, permissions_of

from .ledger import UNREADABLE, Exported, ExportFolder, ExportLedger, checksum_at, stamp_of
from .names import stems_of
from .staging import ExportReceipt, MadeFile, Order

NOT_OURS = ""  # the stamp of a file that is in the way. No file has it, so every run looks again


@dataclass
class FolderUpdate:
    ledger: ExportLedger
    folder: ExportFolder
    versions: Mapping[str, str]  # of the rows of each document in the table
    maker: str
    say: Callable[[str], object]

    def plan(self, paths: Collection[str], inputs: Sequence[str]) -> list[Order]:
        """The folder is to hold this run's documents and those that it has, as far as they are in the table."""
        folder = self.folder
        members = sorted(self.versions.keys() & {*paths, *folder.documents})
        known_inputs = {*folder.inputs, *inputs}
        folder.inputs = sorted(given for given in known_inputs if any(is_within(path, given) for path in members))
        former, folder.documents = folder.documents, {}
        orders = []
        for path, stem in stems_of(members, {*folder.inputs, *inputs}).items():
            exported = former.get(path, Exported())
            if exported.stem not in ("", stem):
                exported = Exported()
            exported.stem, folder.documents[path] = stem, exported
            untouched = [name for name, stamp in exported.files.items() if stamp_of(folder.file(name)) == stamp]
            has_same_rows = exported.rows == self.versions[path]
            if not (has_same_rows and exported.maker == self.maker and len(untouched) == len(exported.files)):
                drawn = [name for name in untouched if has_same_rows and name.endswith(".png")]
                orders.append(Order(path, folder.kind, stem, drawn))
        return orders

    def announce(self, receipt: ExportReceipt) -> None:
        """Note a receipt's files as ours. The ledger must be saved between this and `put_in_place`."""
        for file in receipt.files:
            if file.checksum:
                self.ledger.note(self.folder.file(file.name), file.checksum)

    def put_in_place(self, receipt: ExportReceipt) -> None:
        exported = self.folder.documents[receipt.path]
        exported.files = {file.name: self.placed(file) for file in receipt.files}
        exported.rows = self.versions[receipt.path]
        exported.maker = "" if receipt.undrawn else self.maker  # so that the next run tries again
        if receipt.undrawn:
            self.say(f"Figures not drawn, in {receipt.path}: {receipt.undrawn}")

    def placed(self, file: MadeFile) -> str:
        """Give a staged file its name, unless another's file has it. Returns the stamp to record."""
        target = self.folder.file(file.name)
        if file.staged:
            there = checksum_at(target)
            if there is not None and not self.ledger.is_ours(target, there):
                self.say(f"Kept {target}, which differs from what was read: delete it to have it written.")
                return NOT_OURS
            replace(Path(file.staged), Path(target))
        if file.checksum:
            self.ledger.checksums[target] = [file.checksum]
        return stamp_of(target) or NOT_OURS


def replace(staged: Path, target: Path) -> None:
    """The new file keeps the permissions of the old."""
    mode = permissions_of(str(target))
    if mode is not None:
        with suppress(OSError):  # some mounts have no permissions
            staged.chmod(mode)
    make_folders(target.parent)
    staged.replace(target)


def sweep(ledger: ExportLedger, folders: Iterable[Path]) -> None:
    """Delete the files of ours that no document has any longer, and the subfolders that this leaves empty."""
    roots = list(folders)
    for file in ledger.unwanted_files():
        path = Path(file)
        there = checksum_at(file) if any(path.is_relative_to(root) for root in roots) else UNREADABLE
        if ledger.is_ours(file, there):
            path.unlink()
            remove_if_empty(path.parent, roots)
        if there != UNREADABLE:  # or else a later run looks again
            del ledger.checksums[file]


def remove_if_empty(folder: Path, roots: Sequence[Path]) -> None:
    with suppress(OSError):  # it holds something, or is a link or a mount point
        while folder not in roots:
            folder.rmdir()
            folder = folder.parent


def outdated_count(folder: ExportFolder, versions: Mapping[str, str]) -> int:
    """How many of a folder's documents have changed in the table, or left it, since they were exported."""
    documents = folder.documents.items()
    return sum(bool(exported.files) and exported.rows != versions.get(path) for path, exported in documents)
