"""Turn PDFs into a Parquet table with one row per page.

Spark SQL finds the files that the table lacks. One UDF fingerprints them and counts their pages. A second reads the
pages. Rows stream back and are saved as they come, so the same call resumes after any interruption.
"""

import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pyspark.sql import SparkSession

from sail_pdf.core.changes import Changes, check_pruning, check_run_options, checked, spread
from sail_pdf.core.engine import Engine, open_engine
from sail_pdf.core.errors import UsageError, plain_errors
from sail_pdf.core.inputs import gone_from, list_pdfs
from sail_pdf.core.limits import PAGE_SECONDS
from sail_pdf.core.options import Location, Locations, as_list, check_choice, document_options, engine_options
from sail_pdf.core.progress import ProgressCallback, Reporter
from sail_pdf.core.storage import absolute, is_url
from sail_pdf.core.workers import task_of
from sail_pdf.documents.opening import inspect_file
from sail_pdf.export.folders import Exports
from sail_pdf.export.names import mirrored_names
from sail_pdf.pages.stored import StoredPages
from sail_pdf.pages.writer import check_is_table, open_writer
from sail_pdf.reading.estimating import bytes_of, estimate_of, sample_pages
from sail_pdf.reading.page import OCR_MODES, read_listed_page
from sail_pdf.reading.readers import ReadPage, check_worker, choose_reader, with_languages

from .planning import plan_run
from .scoring import Scores, load_truth, score
from .standard import Standard
from .udfs import READ
from .update import Update

REPORTED_COLUMNS = ["path", "file", "page", "status", "source", "lines", "confidence", "error", "revision"]
MOST_ERRORS = 1_000
COUNTS = "SELECT status, source, revision, count(*) AS pages FROM {pages} GROUP BY 1, 2, 3 ORDER BY 1, 2"
ERRORS = "SELECT path, file, page, error FROM {pages} WHERE status = 'error' ORDER BY path, page"


class Count(NamedTuple):
    status: str
    source: str | None
    pages: int


class PageError(NamedTuple):
    path: str
    file: str
    page: int | None
    error: str


@dataclass(frozen=True)
class PagesSummary(Changes):
    files: int
    pages_read: int  # by this run
    files_pruned: int  # with the old paths of those that moved
    counts: list[Count]  # of all the inputs' rows, whenever they were read
    errors: list[PageError]  # the first MOST_ERRORS
    scores: Scores | None
    notices: list[str]
    pages_outdated: int = 0  # that --refresh would read again


def write_pages(
    inputs: Locations,
    out: Location,
    *,
    ocr: str = "auto",
    reader: str | ReadPage | None = None,
    password: str | Iterable[str] | None = None,
    exclude: str | Iterable[str] | None = None,
    language: str | None = None,
    pictures: bool = False,
    no_layout: bool = False,
    redo: bool = False,
    refresh: bool = False,
    prune: bool = False,
    max_prune: int | None = None,
    dry_run: bool = False,
    sample: int | None = None,
    strict: bool = False,
    truth: Location | None = None,
    text: Location | None = None,
    markdown: Location | None = None,
    tables: Location | None = None,
    page_seconds: float = PAGE_SECONDS,
    workers: int | None = None,
    remote: str | None = None,
    spark: SparkSession | None = None,
    progress: ProgressCallback | None = None,
) -> PagesSummary:
    """Bring the pages table at `out` up to date with the PDFs. The keywords are the flags of sail-pdf-ocr."""
    started = time.monotonic()
    check_choice("--ocr", ocr, OCR_MODES)
    check_run_options(sample, prune, max_prune)
    engine_choice, documents = engine_options(workers, remote, spark), document_options(password, page_seconds)
    given, reporter = as_list(inputs), Reporter(progress)
    if not given:
        raise UsageError("give at least one input")
    truth_folder = local_folder("truth", truth)
    folders = export_folders(absolute(out), truth_folder, text=text, markdown=markdown, tables=tables)
    chosen, modules = choose_reader(reader)
    if (chosen := with_languages(chosen, language)).languages and not remote and spark is None and ocr != "never":
        check_worker(chosen)
    inspecting = task_of(inspect_file, documents.limits, modules, passwords=documents.passwords, with_hash=True)
    settings = {"ocr": ocr, "reader": chosen, "passwords": documents.passwords, "layout": not no_layout}
    reading = task_of(read_listed_page, documents.limits, modules, **settings)
    standard = Standard(documents.limits, ocr, not no_layout, refresh, chosen.name if chosen.languages else None)

    with plain_errors():
        listed = list_pdfs(given, reporter.say, as_list(exclude), pictures=pictures)
        files, url, all_paths = spread(listed, sample), absolute(out), {file.path for file in listed}
        paths = [file.path for file in files]
        names = mirrored_names(sorted(all_paths), given) if folders or truth_folder else {}
        transcriptions = load_truth(truth_folder, {path: names[path] for path in paths}) if truth_folder else None
        with open_engine(engine_choice) as engine:
            if dry_run or max_prune is not None:
                check_is_table(url)
                stored = StoredPages.open(url)
                gone = gone_from(given, stored.parts_of.keys() - all_paths, reporter.say) if prune else set()
                if dry_run or len(gone) > (max_prune or 0):
                    plan = plan_run(engine, stored, files, inspecting, standard, gone=gone, redo=redo)
                    check_pruning(plan.events, max_prune)
            if dry_run:
                start_up = time.monotonic() - started
                strata = sample_pages(
                    engine, plan.to_read, documents, reading, None if ocr == "never" else chosen, READ
                )
                estimate = estimate_of(strata, engine.workers, start_up, bytes_of)
                changes: Any = {"events": plan.events, "known_failures": plan.known_failures, "estimate": estimate}
                return checked(PagesSummary(len(files), 0, 0, [], [], None, reporter.notices, **changes), strict)

            with open_writer(url) as table:
                gone = gone_from(given, table.known_paths() - all_paths, reporter.say) if prune else set()
                former = mirrored_names(sorted(all_paths | gone), given) if gone and folders else {}
                exports = Exports(table, folders, former | names, reporter.say)
                if folders:
                    exports.claim()
                since = table.begin_redo((list(map(absolute, given)), ocr, chosen.name, no_layout)) if redo else ""
                update = Update(engine, table, inspecting, reading, reporter, standard, since)
                update.run(files)
                if redo:
                    table.end_redo()
                events = update.events(all_paths, gone)
                if folders:
                    exports.prune(gone)
                    exports.write(paths)
                table.remove(gone)
                table.merge_small_parts()
                with (stored := table.stored()).in_use():
                    rows = stored.frame(engine, [*REPORTED_COLUMNS, *(["text"] if transcriptions else [])])
                    engine.view("pages", rows.join(engine.table("files"), "path", "left_semi"))
                    scores = score(engine, transcriptions) if transcriptions else None
                    counts, errors, failing, outdated = totals(engine, standard)
    if outdated:
        reporter.say(f"Pages that older code or a quicker run has read: {outdated:,}. --refresh reads them again.")
    changes = {"events": events, "known_failures": failing - sum(own.event == "failed" for own in events)}
    work = len(files), update.pages_read, len(gone)
    return checked(PagesSummary(*work, counts, errors, scores, reporter.notices, outdated, **changes), strict)


def local_folder(flag: str, folder: Location | None) -> Path | None:
    if folder is not None and (not str(folder) or is_url(str(folder))):
        raise UsageError(f"--{flag} must be a local folder")
    return None if folder is None else Path(absolute(folder))


def export_folders(out: str, truth: Path | None, **given: Location | None) -> dict[str, Path]:
    folders = {flag: path for flag, folder in given.items() if (path := local_folder(flag, folder))}
    if truth and folders.get("text") == truth:
        raise UsageError("--text would overwrite the transcriptions in --truth")
    for flag, folder in folders.items():
        if folder.is_relative_to(out):
            raise UsageError(f"--{flag} must lie outside --out, which holds nothing but the table")
        if folder.is_file():
            raise UsageError(f"--{flag} must be a folder, and {folder} is a file")
    return folders


def totals(engine: Engine, standard: Standard) -> tuple[list[Count], list[PageError], int, int]:
    """The last are the numbers of files with an error, and of pages that are outdated."""
    counted: Counter[tuple[str, str | None]] = Counter()
    outdated = 0
    for status, source, revision, pages in engine.sql(COUNTS).collect():
        counted[status, source] += pages
        outdated += pages * standard.is_outdated(status, source, revision)
    counts = [Count(*kind, pages) for kind, pages in counted.items()]
    has_errors = any(count.status == "error" for count in counts)
    errors = [PageError(*row) for row in engine.sql(ERRORS).limit(MOST_ERRORS).collect()] if has_errors else []
    failing = engine.sql(ERRORS).select("path").distinct().count() if has_errors else 0
    return counts, errors, failing, outdated
