"""Turn PDFs into a Parquet table with one row per page.

Spark SQL finds the files that the table lacks. One UDF fingerprints them and counts their pages. A second reads the
pages. Rows stream back and are saved as they come, so the same call resumes after any interruption.
"""

import time
from collections.abc import Iterable
from pathlib import Path

from pyspark.sql import SparkSession

from sail_pdf.core.changes import check_run_options, checked, spread
from sail_pdf.core.errors import UsageError, plain_errors
from sail_pdf.core.inputs import list_pdfs
from sail_pdf.core.isolation.limits import PAGE_SECONDS
from sail_pdf.core.isolation.workers import task_of
from sail_pdf.core.options import Location, Locations, as_list, check_choice, document_options, engine_options
from sail_pdf.core.progress import ProgressCallback, Reporter
from sail_pdf.core.spark.engine import open_engine
from sail_pdf.core.storage import absolute, is_url
from sail_pdf.documents.opening import inspect_file
from sail_pdf.export.names import mirrored_names
from sail_pdf.reading.ocr_choice import ReadPage, check_worker, choose_reader, with_languages
from sail_pdf.reading.page import OCR_MODES, read_listed_page

from .freshness import Freshness
from .job import Job
from .scoring import load_truth
from .summary import PagesSummary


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
    truth_folder, url = local_folder("truth", truth), absolute(out)
    folders = export_folders(url, truth_folder, text=text, markdown=markdown, tables=tables)
    chosen, modules = choose_reader(reader)
    if (chosen := with_languages(chosen, language)).languages and not remote and spark is None and ocr != "never":
        check_worker(chosen)
    inspecting = task_of(inspect_file, documents.limits, modules, passwords=documents.passwords, with_hash=True)
    settings = {"ocr": ocr, "reader": chosen, "passwords": documents.passwords, "layout": not no_layout}
    reading = task_of(read_listed_page, documents.limits, modules, **settings)
    freshness = Freshness(documents.limits, ocr, not no_layout, refresh, chosen.name if chosen.languages else None)

    with plain_errors():
        listed = list_pdfs(given, reporter.say, as_list(exclude), pictures=pictures)
        files, paths = spread(listed, sample), {file.path for file in listed}
        names = mirrored_names(sorted(paths), given) if folders or truth_folder else {}
        truths = load_truth(truth_folder, {file.path: names[file.path] for file in files}) if truth_folder else None
        job = Job(url, given, paths, files, documents, chosen, inspecting, reading, freshness, reporter, redo, prune)
        with open_engine(engine_choice) as engine:
            if max_prune is not None and not dry_run:
                job.check_pruning(engine, max_prune)
            summary = job.dry_run(engine, max_prune, started) if dry_run else job.run(engine, folders, names, truths)
    return checked(summary, strict)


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
