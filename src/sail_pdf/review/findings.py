"""Sum up a pages table and pick the pages to distrust, in Spark SQL. A UDF draws only those."""

from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame

from sail_pdf.core.isolation.runs import Run
from sail_pdf.core.isolation.workers import Row, Task, isolated_once
from sail_pdf.core.progress import Reporter
from sail_pdf.core.spark.engine import Engine
from sail_pdf.core.storage import shared_folder
from sail_pdf.pages.stored import StoredPages

SUMMED_COLUMNS = ["path", "page", "status", "source", "confidence", "error"]
COLUMNS = [*SUMMED_COLUMNS, "text", "width", "height", "rotation", "words", "size", "modified", "sha256"]
BARS = [0, 0.5, 0.8, 0.9, 0.95, 0.97, 0.98, 0.99, 0.995, 0.998]  # where each begins; good scans differ only near 1
FILES_NAMED, FILES_LISTED = 20, 50_000  # for each cause, and for the filter
CAUSES_LISTED = 20  # a message may name details of its file, so a large table can have thousands
DRAWN = pa.schema({"path": pa.string(), "page": pa.int64(), "html": pa.string(), "problem": pa.string()})

TOTALS = """
    SELECT count(DISTINCT path) AS files,
           count(page) AS pages,
           count_if(status = 'ok' AND source = 'ocr') AS read_by_ocr,
           count_if(status = 'ok' AND source = 'text') AS text_layer,
           count_if(status = 'blank') AS blank,
           count_if(status = 'skipped') AS skipped,
           count_if(status = 'unreadable') AS unreadable,
           count_if(status = 'error') AS errors,
           round(avg(confidence), 3) AS mean_confidence
    FROM {pages}
"""
HISTOGRAM = f"""
    SELECT {" + ".join(f"CAST(confidence >= {start}D AS INT)" for start in BARS[1:])} AS bar, count(*) AS pages
    FROM {{pages}} WHERE confidence IS NOT NULL
    GROUP BY 1
"""
ERRORS = f"""
    SELECT error AS cause, count(*) AS errors, count(DISTINCT path) AS files,
           slice(sort_array(collect_set(name)), 1, {FILES_NAMED}) AS names
    FROM {{pages}} WHERE status = 'error'
    GROUP BY error ORDER BY errors DESC, cause
"""
# Typed pages fill what room is left, so that their blocks can be checked.
WORST = """
    SELECT path, name, page, status, confidence
    FROM {pages} WHERE status = 'unreadable' OR (status = 'ok' AND (confidence IS NOT NULL OR revision > 1))
    ORDER BY status = 'unreadable' DESC, confidence NULLS LAST, if(confidence IS NULL, page, 0), path, page
"""
FILES = """
    SELECT name, concat_ws('; ',
        if(count_if(status = 'unreadable' OR confidence IS NOT NULL) > 0, 'read by OCR, and beyond --limit', NULL),
        if(count_if(status = 'ok' AND confidence IS NULL) > 0, 'typed, so it has no doubtful words', NULL),
        if(count_if(status = 'blank') = count(*), 'blank', NULL),
        if(count_if(status = 'skipped') > 0, 'still in need of OCR', NULL),
        concat('failed: ', min(if(status = 'error', error, NULL)))
    ) AS reason
    FROM {pages} GROUP BY name ORDER BY name
"""
PAGES_MISSING = (
    "SELECT sum(missing) FROM (SELECT greatest(max(page_count) - count(*), 0) AS missing FROM {pages} GROUP BY path)"
)


class Totals(NamedTuple):
    files: int
    pages: int
    read_by_ocr: int
    text_layer: int
    blank: int
    skipped: int
    unreadable: int
    errors: int
    mean_confidence: float | None


class Cause(NamedTuple):
    cause: str | None
    errors: int
    files: int
    names: list[str]


class WorstPage(NamedTuple):
    path: str
    name: str
    page: int
    status: str
    confidence: float | None


class Findings(NamedTuple):
    totals: Totals
    histogram: dict[int, int]
    causes: list[Cause]
    cards: dict[WorstPage, str]  # their HTML, from the worst on
    root: str  # that the names leave out
    files: list[tuple[str, str]]  # each name, and why it would not be shown
    pages_missing: int


def draw_pages(engine: Engine, pages: DataFrame, task: Task) -> DataFrame:
    def draw(run: Run, rows: Iterator[Row]) -> Iterator[Row]:
        for row in sorted(rows, key=lambda row: row["path"]):
            drawn = isolated_once(run, task, row)
            yield row | (drawn if "html" in drawn else isolated_once(run, task, row | {"problem": drawn["error"]}))

    return engine.map_rows(pages, draw, DRAWN)


def draw_cards(
    engine: Engine, table: StoredPages, worst: list[WorstPage], task: Task, reporter: Reporter
) -> dict[WorstPage, str]:
    """The words are most of a table, so they are read only for the pages that are shown."""
    chosen = pa.Table.from_pylist([page._asdict() for page in worst]).select(["path", "page", "name"])
    among = {name: chosen[name].unique().to_pylist() for name in ("path", "page")}
    pages = table.frame(engine, COLUMNS + ["blocks"] * ("blocks" in table.schema.names), **among).join(
        engine.send(chosen), ["path", "page"]
    )
    drawn: dict[tuple[str, int], Row] = {}
    for rows in engine.stream(lambda: draw_pages(engine, pages, task), DRAWN):
        drawn |= {(row["path"], row["page"]): row for row in rows.to_pylist()}
        reporter.count("pages", len(drawn), len(worst))
    for path, problem in sorted({(row["path"], row["problem"]) for row in drawn.values() if row["problem"]}):
        reporter.say(f"No picture of {path}: {problem}")
    return {page: drawn[page.path, page.page]["html"] for page in worst if (page.path, page.page) in drawn}


def examine(engine: Engine, table: StoredPages, limit: int, task: Task, reporter: Reporter) -> Findings:
    root, later = shared_folder(table.parts_of), ["page_count", "revision"]
    pages = table.frame(engine, SUMMED_COLUMNS + [name for name in later if name in table.schema.names])
    absent = [f"CAST(NULL AS INT) AS {name}" for name in later if name not in table.schema.names]
    engine.view("pages", pages.selectExpr("*", f"substr(path, {len(root) + 1}) AS name", *absent))
    totals = Totals(*engine.sql(TOTALS).collect()[0])
    histogram = {row.bar: row.pages for row in engine.sql(HISTOGRAM).collect()}
    causes = [Cause(*row) for row in engine.sql(ERRORS).limit(CAUSES_LISTED).collect()]
    worst = [WorstPage(*row) for row in engine.sql(WORST).limit(limit).collect()]
    cards = draw_cards(engine, table, worst, task, reporter) if worst else {}
    files = [(row["name"], row["reason"]) for row in engine.sql(FILES).limit(FILES_LISTED).toArrow().to_pylist()]
    return Findings(totals, histogram, causes, cards, root, files, engine.sql(PAGES_MISSING).collect()[0][0] or 0)
