"""Sum up a pages table and pick the pages to distrust, in Spark SQL. A UDF draws only those."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sail_pdf.core.isolation.runs import Run
from sail_pdf.core.isolation.workers import Row, Task, isolated_once
from sail_pdf.core.parquet import map_parts, widened
from sail_pdf.core.progress import Reporter
from sail_pdf.core.spark.engine import Engine
from sail_pdf.core.storage import shared_folder
from sail_pdf.pages.schema import TABLE
from sail_pdf.pages.stored import StoredPages
from sail_pdf.reading.rows import STORED_TEXT

from .accounts import Accounts, account_for_pages

SUMMED_COLUMNS = ["path", "page", "status", "source", "confidence", "error"]
COLUMNS = [*SUMMED_COLUMNS, "text", "width", "height", "rotation", "words", "size", "modified", "sha256"]
SUMMED = pa.schema(map(TABLE.field, [*SUMMED_COLUMNS, "page_count", "revision"]))
SHOWN = pa.schema(map(TABLE.field, [*COLUMNS, "blocks"]))
BARS = [0, 0.5, 0.8, 0.9, 0.95, 0.97, 0.98, 0.99, 0.995, 0.998]  # where each begins; good scans differ only near 1
FILES_NAMED = 20  # for each cause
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
    FROM {pages} WHERE status = 'unreadable' OR (status = 'ok' AND (confidence IS NOT NULL OR has_layout))
    ORDER BY status = 'unreadable' DESC, confidence NULLS LAST, if(confidence IS NULL, page, 0), path, page
"""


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


class Card(NamedTuple):
    html: str
    problem: str | None  # why it has no picture


class Findings(NamedTuple):
    totals: Totals
    histogram: dict[int, int]
    causes: list[Cause]
    cards: dict[WorstPage, Card]  # from the worst on
    root: str  # the folder that the names leave out
    accounts: Accounts


def read_columns(table: StoredPages, part: str, schema: pa.Schema) -> pa.Table:
    """Read those of the schema's columns that the part's format has."""
    return table.read(part, [name for name in schema.names if name in table.columns[part]])


def read_summed(table: StoredPages) -> pa.Table:
    """Read the small columns, and each row's `part`. Sail caches nothing, and would open every part for each query."""
    parts = list(table.row_counts)
    found = map_parts(lambda part: read_columns(table, part, SUMMED), parts)
    rows = widened(pa.concat_tables(found, promote_options="permissive").combine_chunks(), SUMMED)
    places = np.repeat(np.arange(len(parts)), list(map(len, found)))
    return rows.append_column("part", pa.DictionaryArray.from_arrays(places, parts))


def read_shown(table: StoredPages, summed: pa.Table, shown: pa.Table) -> pa.Table:
    """Read the words, which are most of a table, only from the parts that hold a page to show."""
    places: dict[str, set[tuple[str, int]]] = defaultdict(set)
    for row in summed.select(["path", "page", "part"]).join(shown, ["path", "page"], join_type="left semi").to_pylist():
        places[row["part"]].add((row["path"], row["page"]))
    found = []
    for part, wanted in places.items():
        rows = read_columns(table, part, SHOWN)
        keys = zip(rows["path"].to_pylist(), rows["page"].to_pylist(), strict=True)
        found.append(widened(rows.filter(pa.array(key in wanted for key in keys)), SHOWN))
    return pa.concat_tables(found)


def draw_cards(engine: Engine, pages: pa.Table, task: Task, reporter: Reporter) -> dict[tuple[str, int], Card]:
    """Draw each of these pages in a child process, and give the cards by path and page."""

    def draw(run: Run, rows: Iterator[Row]) -> Iterator[Row]:
        for row in sorted(rows, key=lambda row: row["path"]):  # a child keeps its last file open
            drawn = isolated_once(run, task, row)
            if "html" not in drawn:  # the child crashed or hung, so ask for a card without a picture
                drawn = isolated_once(run, task, row | {"problem": drawn["error"]})
            yield row | drawn

    cards, sent = {}, engine.send(pages)
    for rows in engine.stream(lambda: engine.map_rows(sent, draw, DRAWN), DRAWN):
        for row in rows.to_pylist():
            cards[row["path"], row["page"]] = Card(row["html"], row["problem"])
        reporter.count("pages", len(cards), len(pages))
    for path, problem in sorted({(path, card.problem) for (path, _), card in cards.items() if card.problem}):
        reporter.say(f"No picture of {path}: {problem}")
    return cards


def examine(engine: Engine, table: StoredPages, limit: int, task: Task, reporter: Reporter) -> Findings:
    summed = read_summed(table)
    first_and_last = pc.min_max(summed["path"]).as_py().values()  # what these share, all share
    root = shared_folder(filter(None, first_and_last))
    derived = f"substr(path, {len(root) + 1}) AS name", f"revision > {STORED_TEXT} AS has_layout"
    engine.view("pages", engine.send(summed.drop_columns("part")).selectExpr("*", *derived))
    (totals,) = engine.sql(TOTALS).collect()
    histogram = {row.bar: row.pages for row in engine.sql(HISTOGRAM).collect()}
    causes = [Cause(*row) for row in engine.sql(ERRORS).limit(CAUSES_LISTED).collect()]
    worst = [WorstPage(*row) for row in engine.sql(WORST).limit(limit).collect()]
    shown = pa.Table.from_pylist([page._asdict() for page in worst], pa.schema(map(TABLE.field, ["path", "page"])))
    engine.view("shown", engine.send(shown))
    accounts = account_for_pages(engine)

    cards = {}
    if worst:
        pages = read_shown(table, summed, shown)
        names = [path.removeprefix(root) for path in pages["path"].to_pylist()]
        pages = pages.append_column("name", [names])
        pages = pages.append_column("account", [[accounts.by_file[name] for name in names]])
        drawn = draw_cards(engine, pages, task, reporter)
        cards = {page: drawn[page.path, page.page] for page in worst}
    return Findings(Totals(*totals), histogram, causes, cards, root, accounts)
