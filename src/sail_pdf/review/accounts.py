"""Account for every page: it is shown, or the report says why it is not."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from sail_pdf.core.spark.engine import Engine

FILES_LISTED = 50_000  # for the filter; each costs the report some 80 bytes

FATES = """
    SELECT path, name, page, page_count, CASE
        WHEN is_shown THEN 'shown'
        WHEN status = 'error' THEN 'failed'
        WHEN status = 'skipped' THEN 'still in need of OCR'
        WHEN status = 'blank' THEN 'blank'
        WHEN status = 'unreadable' THEN 'beyond --limit (unreadable)'
        WHEN confidence IS NOT NULL THEN 'beyond --limit (read by OCR)'
        WHEN has_layout THEN 'beyond --limit (typed)'
        ELSE 'typed, with no blocks to check'
    END AS fate, if(status = 'error', error, NULL) AS cause
    FROM {pages} LEFT JOIN (SELECT path, page, true AS is_shown FROM {shown}) shown USING (path, page)
"""
PAGES_BY_FATE = """
    SELECT fate, count(*) AS pages FROM {fates} WHERE page IS NOT NULL GROUP BY fate ORDER BY pages DESC, fate
"""
PAGES_BY_FILE = f"""
    WITH listed AS (
        (SELECT DISTINCT path FROM {{pages}} ORDER BY path LIMIT {FILES_LISTED}) UNION SELECT path FROM {{shown}}
    )
    SELECT name, fate, cause, sort_array(collect_list(page)) AS pages, max(page_count) AS page_count
    FROM {{fates}} SEMI JOIN listed USING (path)
    GROUP BY name, fate, cause ORDER BY name, pages
"""
PAGES_MISSING = """
    SELECT coalesce(sum(missing), 0)
    FROM (SELECT greatest(max(page_count) - count(*), 0) AS missing FROM {pages} GROUP BY path) files
"""


class AlikePages(NamedTuple):
    """Pages of one file that share their fate. A file that did not open has one such group, without pages."""

    fate: str
    cause: str | None
    pages: list[int]
    page_count: int | None


class Accounts(NamedTuple):
    pages_by_fate: dict[str, int]
    by_file: dict[str, str]  # by name, the sentences on the pages that are not shown; empty if all are
    pages_missing: int  # that the files have and the table lacks


def page_ranges(pages: list[int]) -> str:
    """Name sorted pages briefly, with a dash between the ends of each run."""
    runs: list[range] = []
    for page in pages:
        start = runs.pop().start if runs and runs[-1].stop == page else page
        runs.append(range(start, page + 1))
    ranges = ", ".join(f"{run.start}–{run.stop - 1}" if len(run) > 1 else str(run.start) for run in runs)
    return f"{'Page' if len(pages) == 1 else 'Pages'} {ranges}"


def account_of(groups: Iterable[AlikePages]) -> str:
    """Say how many of a file's pages are shown, and what became of each of the others."""
    sentences, held, shown, page_count = [], set[int](), 0, 0
    for group in groups:
        held.update(group.pages)
        page_count = max(page_count, group.page_count or 0)
        reason = f"{group.fate}: {group.cause}" if group.cause else group.fate
        if group.fate == "shown":
            shown = len(group.pages)
        elif group.pages:
            sentences.append(f"{page_ranges(group.pages)}: {reason}.")
        else:
            return f"It {reason}."
    missing = [page for page in range(1, page_count + 1) if page not in held]
    if missing:
        sentences.append(f"{page_ranges(missing)}: not in the table yet.")
    if shown and sentences:
        sentences.insert(0, f"{shown:,} of its {len(held) + len(missing):,} pages shown.")
    return " ".join(sentences)


def account_for_pages(engine: Engine) -> Accounts:
    """Account for the rows of the view `pages`, of which those in the view `shown` get a card."""
    engine.view("fates", engine.sql(FATES))
    groups = defaultdict(list)
    for name, *group in zip(*engine.sql(PAGES_BY_FILE).toArrow().to_pydict().values(), strict=True):
        groups[name].append(AlikePages(*group))
    by_file = {name: account_of(of_file) for name, of_file in groups.items()}
    pages_by_fate = {row.fate: row.pages for row in engine.sql(PAGES_BY_FATE).collect()}
    ((pages_missing,),) = engine.sql(PAGES_MISSING).collect()
    return Accounts(pages_by_fate, by_file, pages_missing)
