"""Tell the owner of an index what its pages of format 1 lack."""

import shlex

from sail_pdf.core.spark.engine import Engine
from sail_pdf.core.storage import shared_folder

OLD_PAGES = """
SELECT pages_table, min(path) AS first, max(path) AS last, count(*) AS pages FROM {pages}
WHERE fingerprint IS NULL AND chunks > 0 GROUP BY pages_table ORDER BY pages_table
"""


def upgrade_notice(engine: Engine, url: str) -> str | None:
    if not (sources := engine.sql(OLD_PAGES).collect()):
        return None
    inputs = [own.pages_table or shared_folder([own.first, own.last]) for own in sources]
    return (
        f"Pages that an older release has indexed: {sum(own.pages for own in sources):,}. Their chunks do not follow "
        "paragraphs and tables, and their hits lack headings, labels, boxes and titles. To upgrade them: "
        + shlex.join(["sail-pdf-search", "index", *inputs, "--index", url, "--refresh"])
    )
