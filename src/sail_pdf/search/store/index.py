"""The index on disk: folders of Parquet files, and a manifest that names the files which count.

A file is never changed. Replacing the manifest is the one step that changes answers, so a kill cannot spoil them.
"""

import base64
import json
import posixpath
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import pyarrow as pa

from sail_pdf.core.errors import Error
from sail_pdf.core.inputs import list_files
from sail_pdf.core.parquet import THREADS, DamagedPart, describe_part, verify_part
from sail_pdf.core.storage import read_whole, write_whole
from sail_pdf.embedding.chunks import CHUNK_TOKENS
from sail_pdf.embedding.models.embedding import Model

from .files import WAY_OUT
from .schema import CENTROIDS, FORMAT_VERSION, NOTHING_KEPT, PAGE_TABLES, PART_TABLES, SEGMENT_TABLES, part_schemas

MANIFEST = "index.json"
PART = r"part-[0-9a-f]{32}\.parquet"
FIRST_COLUMNS = 4  # of a part's table: every format has them, and a stranger's file does not


class NoManifest(Error):
    """The manifest is missing or damaged."""


class Segment(NamedTuple):
    """The lookup tables of some parts. It counts only while all of them do."""

    parts: list[str]
    pages: int  # that a search can find
    old_pages: int  # of those, the ones that format 1 has chunked
    length: int  # their terms in all
    documents: int


class Clustering(NamedTuple):
    name: str  # of the file of centroids
    chunks: int  # that the index had when they were found
    sample_step: int  # one page in so many is in the sample


@dataclass(frozen=True)
class Index:
    """The index as it was when its manifest was read."""

    url: str
    model: Model
    parts: dict[str, int]  # the number of pages in each
    writer: str = ""
    chunk_tokens: int = CHUNK_TOKENS
    kept: pa.Schema = NOTHING_KEPT  # the user's own columns
    version: int = FORMAT_VERSION
    chunks: dict[str, int] = field(default_factory=dict)  # the number in each part
    unsettled: frozenset[str] = frozenset()  # parts whose documents may be split over parts, or not yet described
    cluster: str = "auto"
    clustering: Clustering | None = None
    segments: dict[str, Segment] = field(default_factory=dict)

    @staticmethod
    def load(url: str) -> "Index":
        try:
            return from_manifest(url, json.loads(read_whole(f"{url}/{MANIFEST}")))
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            raise NoManifest(f"there is no index at {url}: make one with the index command") from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise NoManifest(
                f"{url}/{MANIFEST} is damaged, or this is not a search index. If it is: {WAY_OUT}"
            ) from None

    def publish(self) -> None:
        write_whole(f"{self.url}/{MANIFEST}", json.dumps(as_manifest(self), indent=2).encode())

    def without(self, names: Iterable[str]) -> "Index":
        """The index less some parts, segments or its centroids, and less the segments that depend on those."""
        gone = set(names)
        clustering = None if self.clustering is None or self.clustering.name in gone else self.clustering
        return replace(
            self,
            parts={part: pages for part, pages in self.parts.items() if part not in gone},
            chunks={part: chunks for part, chunks in self.chunks.items() if part not in gone},
            unsettled=self.unsettled - gone,
            clustering=clustering,
            segments={
                name: segment
                for name, segment in self.segments.items()
                if clustering and name not in gone and gone.isdisjoint(segment.parts)
            },
        )

    @property
    def loose_parts(self) -> list[str]:
        """The parts that are in no segment. A query reads all their vectors."""
        covered = {part for segment in self.segments.values() for part in segment.parts}
        return [part for part in self.parts if part not in covered]

    def file(self, table: str, name: str) -> str:
        return f"{self.url}/{table}/{name}"

    def contents(self) -> dict[str, list[str]]:
        """For each folder, the names of the files that count."""
        folders = {table: list(self.parts) for table in (PART_TABLES if self.version >= 3 else PAGE_TABLES)}
        if self.clustering:
            folders |= {table: list(self.segments) for table in SEGMENT_TABLES}
            folders[CENTROIDS] = [self.clustering.name]
        return folders

    def is_intact(self) -> bool:
        """Whether no writer has replaced any of the files since."""
        now = Index.load(self.url).contents()
        return all(set(names) <= set(now.get(table, ())) for table, names in self.contents().items())

    def damage(self, thorough: Iterable[str] = ()) -> Iterator[DamagedPart]:
        """The files that are missing or unreadable. Only those whose names are given as `thorough` are decoded."""
        decoded, schemas = set(thorough), part_schemas()

        def examine(table: str, name: str) -> DamagedPart | None:
            file = self.file(table, name)
            try:
                rows, schema = describe_part(file)
                is_foreign = table in schemas and schema.names[:FIRST_COLUMNS] != schemas[table].names[:FIRST_COLUMNS]
                if is_foreign or (table == "pages" and rows != self.parts[name]):
                    return DamagedPart(file, "it holds other rows than were written", WAY_OUT)
                if name in decoded:
                    verify_part(file)
            except FileNotFoundError:
                return DamagedPart(file, "it is missing", WAY_OUT)
            except DamagedPart as damage:
                return DamagedPart(file, damage.cause, WAY_OUT)
            return None

        with ThreadPoolExecutor(THREADS) as pool:
            found = [pool.submit(examine, table, name) for table, names in self.contents().items() for name in names]
        return filter(None, (examined.result() for examined in found))

    def check(self) -> None:
        """Raise if a file is damaged. Sail would read a missing or empty one as no rows."""
        for damage in self.damage():
            raise damage

    def check_present(self) -> None:
        """A check that is cheap enough for every query: one listing of each folder that a query reads."""
        for table, names in self.contents().items():
            is_replaced_by_segments = table in ("terms", "documents", "document_terms")
            if wanted := set(self.loose_parts if is_replaced_by_segments else names):
                listed = list_files(f"{self.url}/{table}", lambda _: None, recursive=False)
                if not wanted <= {file.name for file in listed if file.size}:
                    self.check()

    def blame(self) -> None:
        """After the engine has failed: name the file that is at fault, if one is."""
        for damage in self.damage(thorough=[name for names in self.contents().values() for name in names]):
            raise DamagedPart(damage.url, damage.cause, f"delete it, and {WAY_OUT}")


def name_of(damage: DamagedPart) -> str:
    return posixpath.basename(damage.url)


def from_manifest(url: str, manifest: dict[str, Any]) -> Index:
    version = manifest["sail_pdf_index"]
    if version > FORMAT_VERSION:
        raise Error(f"{url} has format {version}, and this release reads up to format {FORMAT_VERSION}")
    index = Index(url, Model(**manifest["model"]), dict(manifest["parts"]), manifest["writer"], version=version)
    if version >= 2:
        kept = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(manifest["kept"])))
        index = replace(index, chunk_tokens=manifest["chunk_tokens"], kept=kept)
    if version >= 3:
        index = replace(
            index,
            chunks={part: manifest["chunks"][part] for part in index.parts},
            unsettled=frozenset(manifest["unsettled"]),
            cluster=manifest["cluster"],
            clustering=Clustering(**manifest["clustering"]) if manifest["clustering"] else None,
            segments={name: Segment(**segment) for name, segment in manifest["segments"].items()},
        )
    return index


def as_manifest(index: Index) -> dict[str, Any]:
    return {
        "sail_pdf_index": index.version,
        "model": index.model._asdict(),
        "writer": index.writer,
        "chunk_tokens": index.chunk_tokens,
        "kept": base64.b64encode(index.kept.serialize()).decode(),
        "parts": index.parts,
        "chunks": index.chunks,
        "unsettled": sorted(index.unsettled),
        "cluster": index.cluster,
        "clustering": index.clustering._asdict() if index.clustering else None,
        "segments": {name: segment._asdict() for name, segment in index.segments.items()},
    }
