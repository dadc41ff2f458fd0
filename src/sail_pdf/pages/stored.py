"""The one way to read a pages table."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame

from sail_pdf.core.errors import Error
from sail_pdf.core.inputs import InputFile, list_files
from sail_pdf.core.parquet import describe_part, map_parts, read_part, verify_part, way_out_of_damage
from sail_pdf.core.parts import STAGING
from sail_pdf.core.spark.engine import Engine
from sail_pdf.core.storage import absolute, filesystem, is_url

from .schema import KEY, PENDING, WAY_OUT, read_marker, survivors

ROUND_PAGES = 2_000  # the engine holds all the words of a round in memory, some 30 kB a page


def parquet_parts(url: str, files: Sequence[InputFile]) -> list[InputFile]:
    """The files that Parquet readers see, and the rows of a save that was cut short."""
    return sorted(
        file
        for file in files
        if (file.path.endswith(".parquet") and not re.search("/[._]", file.path.removeprefix(url)))
        or re.fullmatch(PENDING, file.path.removeprefix(f"{url}/"))
    )


def list_parts(url: str) -> list[InputFile]:
    def refuse(notice: str) -> None:
        if f"{url}/{STAGING}" in notice:  # a run may delete it at any moment
            return
        raise Error(f"the table at {url} cannot be read whole. {notice}")

    return parquet_parts(url, list_files(url, refuse))


@dataclass
class StoredPages:
    """A table's parts as they were when it was opened."""

    url: str
    files: list[InputFile]
    row_counts: dict[str, int]  # by part
    schema: pa.Schema  # the columns that all parts have
    columns: dict[str, list[str]]  # by part; they differ while a migration is unfinished

    @staticmethod
    def open(url: str, files: list[InputFile] | None = None) -> "StoredPages":
        """Every part is looked at, because the engine would take an empty one for no rows."""
        read_marker(url)
        files = list_parts(url) if files is None else files
        parts = [file.path for file in files]
        with way_out_of_damage(WAY_OUT):
            described = map_parts(describe_part, parts)
        row_counts = {part: rows for part, (rows, _) in zip(parts, described, strict=True)}
        columns = {part: schema.names for part, (_, schema) in zip(parts, described, strict=True)}
        narrowest = min((schema for _, schema in described), key=len, default=pa.schema([]))
        return StoredPages(url, files, row_counts, narrowest, columns)

    @staticmethod
    def with_columns(location: str, columns: Sequence[str]) -> "StoredPages":
        if not filesystem(url := absolute(location)).isdir(url):
            raise Error(f"{url} is not a folder: give the pages table that ocr-scanned-pdfs wrote")
        table = StoredPages.open(url)
        if missing := [column for column in columns if column not in table.schema.names]:
            raise Error(f"{url} is not a pages table: it lacks the columns {', '.join(missing)}")
        return table

    @cached_property
    def pending(self) -> list[str]:
        return [part for part in self.row_counts if re.fullmatch(PENDING, posixpath.basename(part))]

    @cached_property
    def parts_of(self) -> dict[str, set[str]]:
        """The engine would decode the words of every part to find a few files' rows, so note where each file's are."""
        parts: dict[str, set[str]] = defaultdict(set)
        for part in self.row_counts:
            for path in self.read(part, ["path"])["path"].unique().to_pylist():
                parts[path].add(part)
        return parts

    def read(self, part: str, columns: Sequence[str]) -> pa.Table:
        """A part's rows as they will be once an unfinished save is done. Columns that it lacks are left out."""
        with way_out_of_damage(WAY_OUT):
            rows = read_part(part, [name for name in columns if name in self.columns[part]])
            if later := [pending for pending in self.pending if part not in self.pending or pending > part]:
                keys = read_part(part, KEY)
                rows = rows.filter(reduce(pc.and_, (survivors(keys, read_part(pending, KEY)) for pending in later)))
        return rows

    def frame(self, engine: Engine, columns: Sequence[str], shared: bool = False, **among: Sequence[Any]) -> DataFrame:
        """These columns, of the rows whose values are among those given.

        A server is sent the rows if it cannot read them. It is not asked to read this disk, unless that is `shared`.
        """
        parts = sorted({part for path in among.get("path", []) for part in self.parts_of[path]} or self.row_counts)
        is_here = engine.is_embedded and not is_url(self.url)
        is_settled = not self.pending and len(set(map(tuple, self.columns.values()))) == 1  # not amid a migration
        if is_settled and (is_here or shared or is_url(self.url)):
            with suppress(*() if is_here else (PySparkException,)):  # Apache Spark knows no s3:// without a connector
                rows = engine.read(parts)
                if is_here or (rows.columns and rows.count() == sum(self.row_counts[part] for part in parts)):
                    for name, values in among.items():
                        rows = rows.where(rows[name].isin(list(values)))
                    return rows.select(*columns)
        wanted = pc.scalar(True)
        for name, values in among.items():
            wanted &= pc.field(name).isin(values)
        found = [self.read(part, columns).filter(wanted) for part in parts]
        no_rows = self.schema.empty_table().select(columns)
        return engine.send(pa.concat_tables([no_rows, *found], promote_options="permissive"))

    def verify(self, columns: Sequence[str] | None = None) -> None:
        with way_out_of_damage(WAY_OUT):
            for part in self.row_counts:
                verify_part(part, columns)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """If the engine fails while it reads the table, name the part that is to blame."""
        try:
            yield
        except (PySparkException, FileNotFoundError):
            self.check_unchanged()
            self.verify()
            raise

    def check_unchanged(self) -> None:
        """The engine reads a part that another run has merged away as no rows."""
        if not set(self.files) <= set(list_parts(self.url)):
            raise Error(f"another run rewrote {self.url} while it was being read: run the command again")


def rounds_of(page_counts: dict[str, int], most: int = ROUND_PAGES) -> Iterator[list[str]]:
    """Files in groups whose words the engine can hold."""
    paths: list[str] = []
    pages = 0
    for path in sorted(page_counts):
        if paths and pages + page_counts[path] > most:
            yield paths
            paths, pages = [], 0
        paths.append(path)
        pages += page_counts[path]
    if paths:
        yield paths
