"""The index on disk: three folders of Parquet parts, and a manifest that names the parts which count.

A part is never changed. Replacing the manifest is the one step that changes answers, so a kill cannot spoil them.
"""

import base64
import json
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import pyarrow as pa
from pyspark.sql import DataFrame

from sail_pdf.core.errors import Error
from sail_pdf.core.parquet import THREADS, DamagedPart, describe_part, verify_part
from sail_pdf.core.spark.engine import Engine
from sail_pdf.core.storage import read_whole, write_whole
from sail_pdf.embedding.chunks import CHUNK_TOKENS
from sail_pdf.embedding.models.embedding import Model

from .schema import COLUMNS_IN_1, FORMAT_VERSION, NOTHING_KEPT, empty_tables

MANIFEST = "index.json"
PART = r"part-[0-9a-f]{32}\.parquet"
WAY_OUT = "run the index command on its inputs again, which mends the index"


class NoManifest(Error):
    """It is missing or damaged."""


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

    @staticmethod
    def load(url: str) -> "Index":
        try:
            manifest = json.loads(read_whole(f"{url}/{MANIFEST}"))
            if (version := manifest["sail_pdf_index"]) > FORMAT_VERSION:
                raise Error(f"{url} has format {version}, and this release reads up to format {FORMAT_VERSION}")
            index = Index(url, Model(**manifest["model"]), dict(manifest["parts"]), manifest["writer"], version=version)
            if version == 1:
                return index
            kept = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(manifest["kept"])))
            return replace(index, chunk_tokens=manifest["chunk_tokens"], kept=kept)
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            raise NoManifest(f"there is no index at {url}: make one with the index command") from None
        except (ValueError, LookupError, TypeError):
            raise NoManifest(
                f"{url}/{MANIFEST} is damaged, or this is not a search index. If it is: {WAY_OUT}"
            ) from None

    def publish(self, parts: dict[str, int]) -> "Index":
        manifest = {"sail_pdf_index": FORMAT_VERSION, "model": self.model._asdict(), "writer": self.writer}
        manifest |= {"chunk_tokens": self.chunk_tokens, "kept": base64.b64encode(self.kept.serialize()).decode()}
        write_whole(f"{self.url}/{MANIFEST}", json.dumps(manifest | {"parts": parts}, indent=2).encode())
        return replace(self, parts=parts, version=FORMAT_VERSION)

    def is_intact(self) -> bool:
        """Whether no writer has replaced any of the parts since."""
        return self.parts.keys() <= Index.load(self.url).parts.keys()

    def file(self, table: str, part: str) -> str:
        return f"{self.url}/{table}/{part}"

    def damage(self, thorough: Iterable[str] = ()) -> Iterator[tuple[str, DamagedPart]]:
        """The parts of which a file is missing or unreadable. Only those given as `thorough` are decoded."""

        def examine(part: str) -> DamagedPart | None:
            for table, no_rows in tables.items():
                file, count = self.file(table, part), COLUMNS_IN_1[table]
                try:
                    rows, schema = describe_part(file)
                    is_ours = schema.names[:count] == no_rows.column_names[:count]
                    if not is_ours or (table == "pages" and rows != self.parts[part]):
                        return DamagedPart(file, "it holds other rows than were written", WAY_OUT)
                    if part in decoded:
                        verify_part(file)
                except FileNotFoundError:
                    return DamagedPart(file, "it is missing", WAY_OUT)
                except DamagedPart as damage:
                    return DamagedPart(file, damage.cause, WAY_OUT)
            return None

        decoded, tables = set(thorough), empty_tables()
        with ThreadPoolExecutor(THREADS) as pool:
            found = list(zip(self.parts, pool.map(examine, self.parts), strict=True))
        return ((part, damage) for part, damage in found if damage)

    def check(self) -> None:
        """Sail would read a missing or empty file as no rows."""
        for _, damage in self.damage():
            raise damage

    def blame(self) -> None:
        """After the engine has failed: name the part that is at fault, if one is."""
        for _, damage in self.damage(thorough=self.parts):
            raise DamagedPart(damage.url, damage.cause, f"delete it, and {WAY_OUT}")

    def create_views(self, engine: Engine) -> None:
        """Offer the tables to SQL as {pages}, {chunks} and {terms}. The columns that format 1 lacks are null."""
        for table, no_rows in empty_tables(self.kept).items():
            files = [self.file(table, part) for part in self.parts]
            engine.view(table, engine.read(files, no_rows.schema) if files else engine.send(no_rows))
        self.check_visible(engine.table("pages"), sum(self.parts.values()))

    def check_visible(self, rows: DataFrame, expected: int) -> None:
        if rows.count() != expected:
            raise Error(f"the server cannot read {self.url}: keep the index in storage that it shares, such as S3")
