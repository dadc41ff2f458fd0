"""Look up an index's pages without the engine, so that turning a page never waits for a search."""

import posixpath
import threading
from collections import Counter
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from sail_pdf.core.parquet import describe_part, read_part, widened
from sail_pdf.core.storage import shared_folder
from sail_pdf.search.query.passages import stitched
from sail_pdf.search.store.index import Index, NoManifest
from sail_pdf.search.store.schema import PAGE

LISTED = pa.schema(own for own in PAGE if own.name not in ("text", "asides", "digest"))
MOST_FOLDERS = 500


class Catalogue:
    def __init__(self, index: Index | None) -> None:
        self.index, parts = index, [LISTED.empty_table().append_column("part", pa.array([], pa.string()))]
        for part in index.parts if index else ():
            rows = widened(self.read("pages", part, LISTED.names), LISTED)
            parts.append(rows.append_column("part", pa.repeat(part, len(rows))))
        self.pages = pa.concat_tables(parts)
        paths = self.pages.filter(pc.field("length") > 0)["path"].unique().to_pylist()
        self.documents, self.root = len(paths), shared_folder(paths)
        counts: Counter[str] = Counter()
        for folder, count in Counter(posixpath.dirname(path.removeprefix(self.root)) for path in paths).items():
            while folder.strip("/"):
                counts[folder] += count
                folder = posixpath.dirname(folder)
        self.folders = sorted(sorted(counts, key=lambda folder: (folder.count("/"), -counts[folder]))[:MOST_FOLDERS])

    def read(self, table: str, part: str, columns: list[str]) -> pa.Table:
        """Those of the columns that its format has."""
        assert self.index
        held = describe_part(file := self.index.file(table, part))[1].names
        return read_part(file, [name for name in columns if name in held])

    def gaps(self) -> dict[str, int]:
        status, is_failed = pc.field("status"), pc.field("error").is_valid()
        is_empty = status.is_null() & (pc.field("chunks") == 0) & ~is_failed
        kinds = {
            "need_ocr": (status.is_valid() & (status == "skipped")) | is_empty,
            "unreadable": status == "unreadable",
        }
        return {name: len(self.pages.filter(own)) for name, own in (kinds | {"failed": status == "error"}).items()}

    def page(self, path: str, number: int) -> dict[str, Any] | None:
        found = self.pages.filter((pc.field("path") == path) & (pc.field("page") == number)).to_pylist()
        return found[0] if found else None

    def last_page(self, path: str) -> int:
        return pc.max(self.pages.filter(pc.field("path") == path)["page"]).as_py()

    def text_of(self, page: dict[str, Any]) -> str:
        table = "chunks" if page["fingerprint"] is None else "pages"
        rows = self.read(table, page["part"], ["page_id", "text"]).filter(pc.field("page_id") == page["page_id"])
        return stitched(rows["text"].to_pylist())


class Catalogues:
    """The catalogue of an index as it is now."""

    def __init__(self, url: str) -> None:
        self.url, self.latest, self.lock = url, Catalogue(None), threading.Lock()

    def current(self) -> Catalogue:
        with self.lock:
            while True:
                try:
                    index = Index.load(self.url)
                except NoManifest:  # not yet
                    return Catalogue(None)
                try:
                    if not self.latest.index or self.latest.index.parts != index.parts:
                        self.latest = Catalogue(index)
                    return self.latest
                except FileNotFoundError:
                    if index.is_intact():
                        raise
