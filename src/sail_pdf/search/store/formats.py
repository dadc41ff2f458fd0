"""What the older formats lack, and how they are brought up to date without embedding anything.

Format 1 has no headings or boxes, and of a page's text only its chunks. Format 2 has no descriptions of documents,
no terms for amounts and dates, no slots and no clusters. Both answer as they are, with those columns null.
"""

import shlex
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from sail_pdf.core.parquet import widened
from sail_pdf.core.spark.engine import Engine
from sail_pdf.core.storage import shared_folder
from sail_pdf.embedding.pages import count_terms
from sail_pdf.pages.formats import kind_of_old_error

from .schema import INT, LONG, PAGE_COLUMNS_IN, TERM, exploded

COUNTED = pa.schema({"page_id": LONG, "length": INT, "term_list": pa.list_(TERM)})

OLD_PAGES = """
SELECT pages_table, min(path) AS first, max(path) AS last, count(*) AS pages FROM {pages}
WHERE fingerprint IS NULL AND chunks > 0 GROUP BY pages_table ORDER BY pages_table
"""


def upgraded_tables(tables: dict[str, pa.Table]) -> dict[str, pa.Table]:
    """A part's `pages`, `chunks` and `terms`, with its terms counted as format 3 counts them.

    The tables have the newest columns already. A page of format 1 has no text to count, and keeps its terms.
    """
    pages, terms = with_error_kinds(tables["pages"]), tables["terms"]
    contexts = defaultdict(list)
    for chunk in tables["chunks"].select(["page_id", "context"]).drop_null().to_pylist():
        contexts[chunk["page_id"]].append(chunk["context"])
    rows = []
    for page in pages.select(["page_id", "text", "asides"]).filter(pc.field("text").is_valid()).to_pylist():
        asides = [(aside["kind"], aside["text"]) for aside in page["asides"] or ()]
        found = count_terms(page["text"], asides, contexts[page["page_id"]])
        rows.append({"page_id": page["page_id"], "length": found.length, "term_list": found.terms})
    counted = pa.Table.from_pylist(rows, COUNTED)

    counted_ids = counted["page_id"].combine_chunks()
    lengths = pc.coalesce(counted["length"].take(pc.index_in(pages["page_id"], counted_ids)), pages["length"])
    new_terms = widened(exploded(counted, "term_list", PAGE_COLUMNS_IN["terms"]), terms.schema)
    return tables | {
        "pages": with_column(pages, "length", lengths.to_pylist()),
        "terms": pa.concat_tables([terms.filter(~pc.field("page_id").isin(counted_ids)), new_terms]),
    }


def kind_of_error(page: Mapping[str, Any]) -> tuple[str | None, float | None]:
    """A page's `error_kind` and `error_limit`. Older indexes and tables have only the error's sentence."""
    if page.get("error_kind") or page.get("status") not in (None, "error"):
        return page.get("error_kind"), page.get("error_limit")
    return kind_of_old_error(page.get("error"))


def with_error_kinds(pages: pa.Table) -> pa.Table:
    found = list(map(kind_of_error, pages.select(["status", "error", "error_kind", "error_limit"]).to_pylist()))
    pages = with_column(pages, "error_kind", [kind for kind, _ in found])
    return with_column(pages, "error_limit", [limit for _, limit in found])


def with_column(rows: pa.Table, name: str, values: Any) -> pa.Table:
    field = rows.schema.field(name)
    return rows.set_column(rows.schema.get_field_index(name), field, pa.chunked_array([values], field.type))


def upgrade_notice(engine: Engine, url: str) -> str | None:
    """Tell the owner of an index what its pages of format 1 lack, if it has any. The view {pages} exists."""
    sources = engine.sql(OLD_PAGES).collect()
    if not sources:
        return None
    inputs = [source.pages_table or shared_folder([source.first, source.last]) for source in sources]
    count = sum(source.pages for source in sources)
    return (
        f"Pages that an older release has indexed: {count:,}. Their chunks do not follow paragraphs and tables, "
        "and their hits lack headings, labels, boxes and titles. To upgrade them: "
        + shlex.join(["sail-pdf-search", "index", *inputs, "--index", url, "--refresh"])
    )
