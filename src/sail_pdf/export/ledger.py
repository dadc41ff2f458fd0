"""`_exports.json`, beside a pages table: which files we have written, and from which rows."""

import hashlib
import json
import posixpath
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sail_pdf.core.storage import is_within, read_whole

from .files import SUFFIXES

LEDGER = "_exports.json"
FORMAT = 2
UNREADABLE = "unreadable"  # in place of a checksum


@dataclass
class Exported:
    """One document in one export folder. Without `rows`, it has yet to be made."""

    stem: str = ""
    rows: str = ""  # the version of the rows that it was made from
    maker: str = ""  # the version of the code and the options that made it
    files: dict[str, str] = field(default_factory=dict)  # by name within the folder, the file's `stamp_of`


@dataclass
class ExportFolder:
    """One kind of export in one folder. Several kinds may share a folder."""

    kind: str
    path: str
    inputs: list[str] = field(default_factory=list)  # the input folders that it mirrors
    documents: dict[str, Exported] = field(default_factory=dict)  # by their `path` in the table

    def file(self, name: str) -> str:
        return posixpath.join(self.path, name)


@dataclass
class ExportLedger:
    folders: list[ExportFolder] = field(default_factory=list)
    # By file, what we wrote there. A file has two while it is being replaced, so that a kill leaves it ours.
    checksums: dict[str, list[str]] = field(default_factory=dict)
    # Format 1 listed each document's files, but not their folders. They wait here until a run names theirs.
    unplaced: dict[str, list[str]] = field(default_factory=dict)

    @staticmethod
    def read(table: str) -> "ExportLedger":
        """A ledger that is missing or damaged is an empty one: then fewer files count as ours."""
        try:
            stored = json.loads(read_whole(f"{table}/{LEDGER}"))
            return ExportLedger.of_format_2(stored) if "format" in stored else ExportLedger.of_format_1(stored)
        except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
            return ExportLedger()

    @staticmethod
    def of_format_1(stored: dict[str, dict[str, str]]) -> "ExportLedger":
        ledger = ExportLedger(unplaced={document: list(files) for document, files in stored.items()})
        for files in stored.values():
            for file, checksum in files.items():
                ledger.note(file, checksum)
        return ledger

    @staticmethod
    def of_format_2(stored: dict[str, Any]) -> "ExportLedger":
        folders = []
        for folder in stored["folders"]:
            documents = {path: Exported(**exported) for path, exported in folder["documents"].items()}
            folders.append(ExportFolder(folder["kind"], folder["path"], folder["inputs"], documents))
        return ExportLedger(folders, dict(stored["checksums"]), dict(stored["unplaced"]))

    def as_bytes(self) -> bytes:
        return json.dumps({"format": FORMAT, **vars(self)}, default=vars).encode()

    def note(self, file: str, checksum: str) -> None:
        known = self.checksums.setdefault(file, [])
        if checksum not in known:
            known.append(checksum)

    def adopt(self, folder: ExportFolder, document: str, name: str, checksum: str) -> None:
        """Count as ours a file that we have no record of writing."""
        folder.documents.setdefault(document, Exported()).files[name] = ""
        self.note(folder.file(name), checksum)

    def is_ours(self, file: str, checksum: str | None) -> bool:
        return checksum in self.checksums.get(file, ())

    def folder(self, kind: str, path: Path) -> ExportFolder:
        """The record of an export folder, which is begun if there is none."""
        for folder in self.folders:
            if (folder.kind, folder.path) == (kind, path.as_posix()):
                return folder
        folder = ExportFolder(kind, path.as_posix())
        self.folders.append(folder)
        self.place_files_in(folder)
        return folder

    def place_files_in(self, folder: ExportFolder) -> None:
        """Move to a folder's record those of format 1's files that were exported there."""
        for document, files in self.unplaced.items():
            for file in list(files):
                name = file.removeprefix(folder.path).lstrip("/")
                # Another export folder may lie within this one. Its files do not mirror their documents from here.
                mirrors = f"{posixpath.dirname(document)}/".endswith(posixpath.dirname(f"/{name}").rstrip("/") + "/")
                if is_within(file, folder.path) and file.endswith(SUFFIXES[folder.kind]) and mirrors:
                    folder.documents.setdefault(document, Exported()).files[name] = ""
                    files.remove(file)
        self.unplaced = {document: files for document, files in self.unplaced.items() if files}

    def unwanted_files(self) -> list[str]:
        """The files that we wrote and that no document has any longer."""
        wanted = {file for files in self.unplaced.values() for file in files}
        for folder in self.folders:
            wanted.update(folder.file(name) for exported in folder.documents.values() for name in exported.files)
        return [file for file in self.checksums if file not in wanted]


def checksum_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]


def checksum_at(file: str) -> str | None:
    """None if nothing is there. A folder, or a file that another program holds, is UNREADABLE."""
    try:
        return checksum_of(Path(file).read_bytes())
    except FileNotFoundError:
        return None
    except (NotADirectoryError, IsADirectoryError, PermissionError):
        return UNREADABLE


def stamp_of(file: str) -> str | None:
    """A file's size and time, which show that it is untouched without reading it."""
    try:
        status = Path(file).stat()
    except OSError:
        return None
    return f"{status.st_size} {status.st_mtime_ns}"
