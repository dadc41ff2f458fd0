"""Turn PDFs into a Parquet table with one row per page.

Spark SQL finds the files that the table lacks. One UDF fingerprints them and counts their pages. A second reads the
pages and writes them as parts, which the client commits as they come, so the same call resumes after any interruption.
"""

import time
from collections.abc import Iterable

from pyspark.sql import SparkSession

from sail_pdf.core.changes import check_run_options, checked, spread
from sail_pdf.core.errors import UsageError, plain_errors
from sail_pdf.core.inputs import list_pdfs
from sail_pdf.core.isolation.limits import PAGE_SECONDS
from sail_pdf.core.options import Location, Locations, as_list, engine_options
from sail_pdf.core.progress import ProgressCallback, Reporter
from sail_pdf.core.spark.engine import open_engine
from sail_pdf.core.storage import absolute
from sail_pdf.export.names import mirrored_names
from sail_pdf.export.options import export_options, local_folder
from sail_pdf.reading.document import reading_with
from sail_pdf.reading.ocr_choice import ReadPage, check_worker

from .freshness import Freshness
from .run import OcrRun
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
    figures: bool = False,
    page_seconds: float = PAGE_SECONDS,
    workers: int | None = None,
    remote: str | None = None,
    spark: SparkSession | None = None,
    progress: ProgressCallback | None = None,
) -> PagesSummary:
    """Bring a pages table up to date with some PDFs. The keywords are the flags of sail-pdf-ocr.

    Args:
        inputs: One or more files, folders, globs or URLs.
        out: The table's folder or URL.
        ocr: "auto" decides page by page. "always" and "never" do not.
        reader: "tuned", "plain", "FILE.py:FUNCTION", "MODULE:FUNCTION", or a function that does the OCR.
        password: One or more passwords to try on locked files.
        exclude: Globs of paths or names to leave out.
        language: Tesseract's codes for scripts that the tuned reader lacks, such as "rus".
        pictures: Read the JPEG, PNG, WebP and TIFF files in folders too.
        no_layout: Take typed pages' text as it is stored, which is quick and gives no words or blocks.
        redo: Read the inputs again, even if the table has them.
        refresh: Read again only the pages that older code or a quicker run has read.
        prune: Remove the files that are gone from beneath the inputs.
        max_prune: Raise an error, and change no row, if more files would be pruned.
        dry_run: Write nothing, and give the events and an estimate.
        sample: Take only so many files, spread over the inputs.
        strict: Raise an error, after all the work, if any input has an error row.
        truth: A folder with a transcription of each PDF, to score the text against.
        text: A folder that gets one .txt for each PDF.
        markdown: A folder that gets one .md for each PDF.
        tables: A folder that gets one .csv for each table.
        figures: With `markdown`, also write each figure as a picture.
        page_seconds: A page that takes longer, OCR aside, becomes an error row.
        workers: How many pages are read at once. By default, one for each core.
        remote: The sc:// address of a running Spark Connect server.
        spark: A Spark Connect session of your own. With neither, Sail is started in this process.
        progress: Is called with each notice, event and count.

    Example:
        summary = write_pages("scans", "pages", markdown="markdown")
        print(summary.pages_read, summary.event_counts)
    """
    started = time.monotonic()
    check_run_options(sample, prune, max_prune)
    engine_choice = engine_options(workers, remote, spark)
    given, reporter = as_list(inputs), Reporter(progress)
    if not given:
        raise UsageError("give at least one input")
    truth_folder, url = local_folder("truth", truth), absolute(out)
    exporting = export_options(url, truth_folder, text=text, markdown=markdown, tables=tables, figures=figures)
    reading = reading_with(
        ocr=ocr, reader=reader, language=language, no_layout=no_layout, password=password, page_seconds=page_seconds
    )
    script_reader = reading.reader.name if reading.reader.languages else None
    if script_reader and not remote and spark is None and ocr != "never":
        check_worker(reading.reader)

    with plain_errors():
        listed = list_pdfs(given, reporter.say, as_list(exclude), pictures=pictures)
        files, paths = spread(listed, sample), {file.path for file in listed}
        truths = None
        if truth_folder:
            names = mirrored_names(sorted(paths), given)
            truths = load_truth(truth_folder, {file.path: names[file.path] for file in files})
        run = OcrRun(
            url=url,
            inputs=given,
            listed=paths,
            files=files,
            reading=reading,
            freshness=Freshness(reading.documents.limits, ocr, reading.layout, refresh, script_reader),
            reporter=reporter,
            redo=redo,
            prune=prune,
            max_prune=max_prune,
            started=started,
        )
        with open_engine(engine_choice) as engine:
            summary = run.dry_run(engine) if dry_run else run.run(engine, exporting, truths)
    return checked(summary, strict)
