"""Work out what a run would do to an index, without writing to it."""

import time
from dataclasses import dataclass, field

import pyarrow as pa
from pyspark.sql import DataFrame

from sail_pdf.core.changes import Estimate, FileState, spread
from sail_pdf.core.spark.engine import Engine
from sail_pdf.core.inputs import InputFile
from sail_pdf.core.options import DocumentOptions
from sail_pdf.core.isolation.workers import Row, task_of
from sail_pdf.documents.opening import inspect_file
from sail_pdf.functions.estimating import FEWEST_SAMPLED, MOST_SAMPLED, SAMPLED_SHARE, Stratum, bytes_of, estimate_of, results_of, sample_pages

from ..store.index import Index
from .indexing import changed_pages, unread_files
from sail_pdf.embedding.models.embedding import load_model
from .reading import read_for_index
from ..store.schema import INT, TEXT, embedded_schema, split_into_tables
from .udfs import READ_OR_FAULT, Recipe, embed_page

# A PDF is known again by its size and time, and a table's document by its text.
STATES = """
SELECT path, concat(max(size), ' ', max(modified)) AS file, max(error) AS error, count(*) AS rows,
    if(bool_or(digest != sha2('', 256)), bit_xor(xxhash64(page, digest)), NULL) AS text,
    bit_xor(xxhash64(page, error, pages_table, $stamp)) AS stamp
FROM {$view} GROUP BY path
"""
INSPECTED = pa.schema(
    {"path": TEXT, "size": pa.int64(), "version": TEXT, "page_count": INT, "error": TEXT, "fault": TEXT}
)


def states_in(engine: Engine, view: str = "pages", stamp: str = "fingerprint") -> dict[str, FileState]:
    rows = engine.sql(STATES.replace("$view", view).replace("$stamp", stamp)).toArrow().to_pylist()
    return {row["path"]: FileState((row["file"], row["text"]), tuple(row.values()), row["error"]) for row in rows}


@dataclass
class Planning:
    """The views of the index exist already."""

    engine: Engine
    index: Index
    before: dict[str, FileState]
    refresh: bool
    after: dict[str, FileState] = field(default_factory=dict)
    to_read: list[tuple[Row, list[int]]] = field(default_factory=list)
    to_embed: list[DataFrame] = field(default_factory=list)

    def add_table(self, pages: DataFrame) -> None:
        changed, lost = changed_pages(self.engine, pages, self.index.kept, self.refresh)
        paths = {row.path for row in changed.select("path").distinct().collect()} | set(lost["path"].to_pylist())
        self.engine.view("hashed", pages.selectExpr("*", "sha2(coalesce(text, ''), 256) AS digest"))
        states = states_in(self.engine, "hashed", "0")
        self.after |= {path: states[path]._replace(stamp=object()) for path in paths}
        self.to_embed.append(changed.where("stored IS NULL AND text != ''"))

    def add_pdfs(self, files: list[InputFile], documents: DocumentOptions) -> None:
        unread = unread_files(self.engine, files, documents, self.refresh)
        unread = unread.selectExpr("path", "concat(size, ' ', modified) AS file").toArrow()
        named = {row["path"]: row["file"] for row in unread.to_pylist()}
        inspecting = task_of(inspect_file, documents.limits, passwords=documents.passwords)
        for file in results_of(self.engine, inspecting, unread.select(["path"]), INSPECTED).to_pylist():
            old, own = self.before.get(file["path"]), named[file["path"]]
            # A file that is as it was is read again for its errors, which are likely to stay.
            fails_again = old and old.error and old.contents[0] == own and (file["error"] or old.stamp[3] > 1)
            if not fails_again and not (old and file["fault"]):
                self.after[file["path"]] = FileState((own,), object(), file["error"])
            if not file["error"]:
                self.to_read.append((file, list(range(1, file["page_count"] + 1))))

    def embedded(self, pages: list[Row]) -> pa.Table:
        """With the `seconds` that each took."""
        recipe, rows, seconds = Recipe(self.index.model, self.index.chunk_tokens), [], []
        load_model(recipe.model)
        for page in pages:
            start = time.perf_counter()
            rows.append(embed_page(page | {"stored": None, "heading_before": None}, recipe))
            seconds.append(time.perf_counter() - start + (page.get("seconds") or 0))
        table = pa.Table.from_pylist(rows, embedded_schema(self.index.kept))
        return table.append_column("seconds", pa.array(seconds)).append_column(
            "loading", pa.nulls(len(rows), pa.float64())
        )

    def estimate(self, documents: DocumentOptions, start_up: float) -> Estimate:
        reading = task_of(read_for_index, documents.limits, passwords=documents.passwords)
        read = sample_pages(self.engine, self.to_read, documents, reading, None, READ_OR_FAULT)
        strata = [Stratum(self.embedded(rows.to_pylist()), weight) for rows, weight in read]
        for pages in self.to_embed:
            if count := pages.count():
                size = min(max(round(SAMPLED_SHARE * count), FEWEST_SAMPLED), MOST_SAMPLED)
                some = pages.where(f"pmod(xxhash64(path, page), {max(1, count // (3 * size))}) = 0").toArrow()
                rows = spread((some if len(some) else pages.limit(size).toArrow()).to_pylist(), size)
                strata.append(Stratum(self.embedded(rows), count / len(rows)))

        def size_of(rows: pa.Table) -> int:
            return sum(map(bytes_of, split_into_tables(rows).values()))

        return estimate_of(strata, self.engine.workers, start_up, size_of)
