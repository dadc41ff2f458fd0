"""Keep folders of exports in step with a pages table, and leave alone every file that is not ours.

A file is ours if it is what we last wrote there, which a ledger beside the table tells, or what the stored rows give.
"""

import hashlib
import json
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from sail_pdf.core.errors import Error
from sail_pdf.core.storage import read_whole, write_whole
from sail_pdf.pages.types import Page
from sail_pdf.pages.writer import PagesWriter

from .files import Files, files_of

LEDGER = "_exports.json"


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]


@dataclass
class Exports:
    table: PagesWriter
    folders: dict[str, Path]  # by kind
    names: dict[str, str]  # by the path of each PDF
    say: Callable[[str], object]
    ledger: dict[str, dict[str, str]] = field(default_factory=dict)  # by PDF, the digest of each of its files

    def made(self, paths: Collection[str]) -> Iterator[tuple[str, Files]]:
        """For each of these PDFs that has pages, what its rows give, by full path."""
        columns = [
            "path",
            "page",
            "status",
            "text",
            *(["width", "height", "rotation", "words", "blocks"] if self.folders.keys() - {"text"} else []),
        ]
        for path, rows in self.table.documents(set(paths), columns):
            pages = [Page.from_row(row) for row in rows.to_pylist() if row["page"]]
            yield (
                path,
                {
                    f"{folder.as_posix()}/{name}": data
                    for kind, folder in self.folders.items()
                    for name, data in files_of(kind, pages, self.names[path]).items()
                },
            )

    def claim(self) -> None:
        """Before any row changes, note the files that are ours though the ledger lacks them."""
        with suppress(FileNotFoundError, ValueError):  # without it, fewer files count as ours
            self.ledger = json.loads(read_whole(f"{self.table.url}/{LEDGER}"))
        folders = [f"{folder.as_posix()}/" for folder in self.folders.values() if folder.exists()]
        for path, files in self.made(self.names.keys() & self.table.known_paths() if folders else ()):
            ours = {file: digest(data) for file, data in files.items() if content_of(file) == data}
            self.ledger[path] = self.ledger.get(path, {}) | ours
        if folders:
            self.save()

    def write(self, paths: Collection[str]) -> None:
        owners = {(file, known) for files in self.ledger.values() for file, known in files.items()}
        made: set[str] = set()
        try:
            for path, files in self.made(paths):
                own = self.ledger.setdefault(path, {})
                for file, data in files.items():
                    there = content_of(file)
                    if there not in (None, data) and (file, digest(there or b"")) not in owners:
                        self.say(f"Kept {file}, which differs from what was read: delete it to have it written.")
                        continue
                    if there != data:
                        write_whole(file, data)
                    own[file] = digest(data)
                made |= files.keys()
                self.remove(path, keep=made if files else own.keys(), only_named=True)
            for path in self.ledger.keys() - set(paths):  # a moved file's exports have a new owner
                self.ledger[path] = {file: known for file, known in self.ledger[path].items() if file not in made}
        except OSError as error:
            raise Error(f"cannot write {error.filename}: {error.strerror}. The same command resumes.") from None
        finally:
            self.save()

    def prune(self, gone: Collection[str]) -> None:
        for path in gone:
            self.remove(path)
        self.save()

    def remove(self, path: str, keep: Collection[str] = (), only_named: bool = False) -> None:
        """Remove a PDF's exports from this run's folders, unless they were edited. `only_named`: just stale tables."""
        own, tables = self.ledger.get(path, {}), self.folders.get("tables")
        stems = [f"{folder.as_posix()}/" for folder in self.folders.values()]
        if only_named:
            stems = [f"{tables.as_posix()}/{self.names[path]}-page-"] if tables else []
        for file in [file for file in own if file not in keep and file.startswith(tuple(stems))]:
            if own.pop(file) == digest(content_of(file) or b""):
                Path(file).unlink(missing_ok=True)

    def save(self) -> None:
        with self.table.writing():
            write_whole(
                f"{self.table.url}/{LEDGER}",
                json.dumps({path: own for path, own in self.ledger.items() if own}).encode(),
            )


def content_of(file: str) -> bytes | None:
    try:
        return Path(file).read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
