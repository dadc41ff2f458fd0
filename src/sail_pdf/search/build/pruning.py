"""Remove the documents that are gone from their pages table, or from beneath the inputs."""

import posixpath
from collections.abc import Callable

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sail_pdf.core.pruning import gone_from
from sail_pdf.core.spark.engine import Engine
from sail_pdf.core.storage import filesystem, is_url


def paths_of(pages: DataFrame) -> list[str]:
    return pages.select("path").distinct().toArrow()["path"].to_pylist()


def gone_documents(
    engine: Engine, tables: dict[str, DataFrame], pdf_inputs: list[str], say: Callable[[str], object]
) -> set[str]:
    stored = engine.table("pages").select("path", "pages_table")
    gone = gone_from(pdf_inputs, paths_of(stored), say) if pdf_inputs else set()
    for url, pages in tables.items():
        absent = stored.join(pages.select("path"), "path", "anti")
        gone.update(paths_of(absent.where(F.col("pages_table") == url)))
        # A document may have come from its PDF, or from a table that this one replaces. Then the disk must tell.
        others = paths_of(absent)
        first, last = pages.agg(F.min("path"), F.max("path")).collect()[0]
        folder = posixpath.commonprefix([first, last]).rpartition("/")[0]
        if others and folder.count("/") > is_url(folder) and filesystem(first).exists(first):
            gone |= gone_from([folder], others, say)
    return gone


def page_ids_of(engine: Engine, paths: set[str]) -> list[int]:
    pages = engine.table("pages").join(engine.send_paths(paths), "path", "semi")
    return pages.select("page_id").toArrow()["page_id"].to_pylist()
