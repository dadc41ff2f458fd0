"""Look up an index's pages without the engine, so that turning a page never waits for a search."""

import hashlib
import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from sail_pdf.core.parquet import describe_part, read_part, widened
from sail_pdf.core.storage import shared_folder
from sail_pdf.pages.types import Page
from sail_pdf.search.query.passages import stitched
from sail_pdf.search.store.index import Index
from sail_pdf.search.store.schema import PAGE

MOST_FOLDERS = 500  # in the page's menu; the shallowest and fullest are offered

IS_PAGE = pc.field("page").is_valid()  # a file that did not open has a row too
HAS_ERROR = pc.field("error").is_valid()
IS_UNREADABLE = pc.field("status").isin(["unreadable"])
HAS_FAILED = HAS_ERROR & ~IS_UNREADABLE
IS_EMPTY_IN_OLD_FORMAT = pc.field("status").is_null() & (pc.field("chunks") == 0) & ~HAS_ERROR
NEEDS_OCR = pc.field("status").isin(["skipped"]) | IS_EMPTY_IN_OLD_FORMAT
IS_INCOMPLETE = HAS_ERROR | IS_UNREADABLE | NEEDS_OCR  # a search cannot find it, or only in part


class IndexedPage(NamedTuple):
    """The small columns of a row of the index's pages."""

    path: str
    page: int
    page_id: int
    doc: str
    size: int | None
    modified: datetime | None
    pages_table: str | None
    status: str | None
    error: str | None
    error_kind: str | None
    label: str | None
    title: str | None
    width: float | None
    height: float | None
    rotation: int | None
    length: int
    chunks: int
    fingerprint: int | None  # None in format 1
    part: str

    @property
    def shape(self) -> Page:
        return Page(width=self.width, height=self.height, rotation=self.rotation)


LISTED = pa.schema(map(PAGE.append(pa.field("part", pa.string())).field, IndexedPage._fields))


def read_columns(file: str, columns: list[str]) -> pa.Table:
    """Read those of the columns that the file's format has."""
    _, schema = describe_part(file)
    return read_part(file, [name for name in columns if name in schema.names])


@dataclass
class Catalogue:
    """An index as it was at one moment, or some of its files."""

    index: Index | None  # None until the first pages are saved
    rows: pa.Table

    @staticmethod
    def read(index: Index | None) -> "Catalogue":
        if index is None:
            return Catalogue(None, LISTED.empty_table())
        parts = [LISTED.empty_table()]
        for part in index.parts:
            rows = read_columns(index.file("pages", part), LISTED.names)
            parts.append(widened(rows.append_column("part", pa.repeat(part, len(rows))), LISTED))
        return Catalogue(index, pa.concat_tables(parts))

    def without(self, paths: Collection[str]) -> "Catalogue":
        return Catalogue(self.index, self.rows.filter(~is_among(paths)) if paths else self.rows)

    def pages_where(self, condition: pc.Expression) -> list[IndexedPage]:
        return [IndexedPage(**row) for row in self.rows.filter(condition).to_pylist()]

    def page(self, path: str, number: int) -> IndexedPage | None:
        found = self.pages_where((pc.field("path") == path) & (pc.field("page") == number))
        return found[0] if found else None

    def document(self, path: str) -> list[IndexedPage]:
        return sorted(self.pages_where((pc.field("path") == path) & IS_PAGE), key=lambda page: page.page)

    def last_page(self, path: str) -> int:
        return pc.max(self.rows.filter(pc.field("path") == path)["page"]).as_py()

    def text_of(self, page: IndexedPage) -> str:
        assert self.index
        file = self.index.file("chunks" if page.fingerprint is None else "pages", page.part)
        rows = read_columns(file, ["page_id", "text"]).filter(pc.field("page_id") == page.page_id)
        return stitched(text or "" for text in rows["text"].to_pylist())

    @cached_property
    def version(self) -> str:
        """It differs whenever a search could give other hits."""
        return hashlib.sha256(repr([self.index and sorted(self.index.parts), sorted(self.paths)]).encode()).hexdigest()

    @cached_property
    def paths(self) -> frozenset[str]:
        return frozenset(self.rows["path"].unique().to_pylist())

    @cached_property
    def documents(self) -> list[str]:
        """The paths of the files in which a search can find something."""
        return self.rows.filter(pc.field("length") > 0)["path"].unique().to_pylist()

    @cached_property
    def root(self) -> str:
        return shared_folder(self.paths)

    @cached_property
    def folders(self) -> list[str]:
        """The folders beneath the root that have documents."""
        counts: Counter[str] = Counter()
        for folder, count in Counter(
            posixpath.dirname(path.removeprefix(self.root)) for path in self.documents
        ).items():
            while folder.strip("/"):
                counts[folder] += count
                folder = posixpath.dirname(folder)
        offered = sorted(counts, key=lambda folder: (folder.count("/"), -counts[folder]))[:MOST_FOLDERS]
        return sorted(offered)

    @cached_property
    def counts(self) -> dict[str, int]:
        kinds = {"pages": IS_PAGE, "need_ocr": NEEDS_OCR, "unreadable": IS_UNREADABLE, "failed": HAS_FAILED}
        counts = {name: len(self.rows.filter(condition)) for name, condition in kinds.items()}
        incomplete_files = self.rows.filter(IS_INCOMPLETE)["path"].unique()
        return counts | {"documents": len(self.documents), "incomplete_files": len(incomplete_files)}

    def whole_folder(self, given: str) -> str | None:
        """Find the folder that a whole path names, or a path from the root. None if it has no documents.

        The root moves up when a sibling folder is indexed, so a path from an earlier root is found too.
        """
        given = given.rstrip("/")
        from_earlier_root = [self.root + folder for folder in self.folders if folder.endswith(f"/{given}")]
        candidates = [given, self.root + given]
        if len(from_earlier_root) == 1:
            candidates += from_earlier_root
        for folder in candidates:
            if any(path.startswith(f"{folder}/") for path in self.documents):
                return folder
        return None

    def copies_of(self, paths: Collection[str]) -> dict[str, list[str]]:
        """For each of these files, find the others that have its size, and its text on every page."""
        assert self.index
        sizes = self.rows.filter(is_among(paths) & (pc.field("length") > 0))["size"].drop_null().unique()
        alike = self.rows.filter(IS_PAGE & pc.field("size").isin(sizes))
        digests: dict[str, set[tuple[int, int, str]]] = defaultdict(set)
        for part in alike["part"].unique().to_pylist():
            rows = read_part(self.index.file("pages", part), ["path", "size", "page", "digest"])
            for row in rows.filter(pc.field("path").isin(alike["path"])).to_pylist():
                digests[row["path"]].add((row["size"], row["page"], row["digest"]))
        by_content = defaultdict(list)
        for path in sorted(digests.keys() - set(paths)):
            by_content[frozenset(digests[path])].append(path)
        return {path: by_content[frozenset(digests[path])] for path in paths if path in digests}


def is_among(paths: Collection[str]) -> pc.Expression:
    return pc.field("path").isin(pa.array(list(paths), pa.string()))
