"""The command sail-pdf-ocr."""

import argparse
import itertools
import tempfile

import pyarrow as pa

from sail_pdf.core.cli.command import (
    SAMPLES,
    add_document_arguments,
    add_engine_arguments,
    add_reading_arguments,
    add_run_arguments,
    run_and_report,
    run_command,
)
from sail_pdf.core.cli.console import print_table, printable, say
from sail_pdf.core.cli.reporting import say_changes
from sail_pdf.reading.page import OCR_MODES

from .api import write_pages
from .scoring import Scores
from .summary import PagesSummary

__all__ = ["main"]

ERRORS_SHOWN = 10


def print_scores(scores: Scores) -> None:
    def show(rows: pa.Table) -> None:
        print_table(rows.column_names, (row.values() for row in rows.to_pylist()))

    show(scores.pages.drop_columns(["path", "text", "truth"]))
    worst = max(scores.pages.to_pylist(), key=lambda row: row["cer"] or 0)
    if worst["cer"]:
        print(printable(f"Worst page: {worst['file']}, page {worst['page']}"))
        lines = itertools.zip_longest((worst["text"] or "").split("\n"), worst["truth"].split("\n"), fillvalue="")
        print_table(["read", "transcription"], lines)
    show(scores.by_status)


def run(options: argparse.Namespace) -> None:
    if not options.inputs:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            samples = {"inputs": [SAMPLES], "out": options.out or folder, "truth": options.truth or SAMPLES}
            return run(argparse.Namespace(**vars(options) | samples))
    run_and_report(write_pages, print_summary, **vars(options))


def print_summary(summary: PagesSummary) -> None:
    say_changes(summary, "Files")
    if summary.estimate:
        return
    say(f"Pages read: {summary.pages_read:,}. Files: {summary.files:,}.")
    if summary.scores:
        print_scores(summary.scores)
    print_table(["status", "source", "pages"], summary.counts)
    if summary.errors:
        print_table(
            ["file", "page", "error"],
            ((error.file, error.page, error.error) for error in summary.errors[:ERRORS_SHOWN]),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description="Turn PDFs into a Parquet table with one row per page.")
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help="a file, folder, glob or URL; none: the samples")
    parser.add_argument("--out", metavar="PAGES", help="the folder or URL of the pages table")
    parser.add_argument("--ocr", choices=OCR_MODES, default="auto", help="auto decides page by page")
    parser.add_argument("--reader", help="tuned (the default), plain, FILE.py:FUNCTION or MODULE:FUNCTION")
    parser.add_argument("--no-layout", action="store_true", help="take typed pages as stored: quick, and without boxes")
    add_reading_arguments(parser)
    add_document_arguments(parser)
    add_run_arguments(parser)
    parser.add_argument("--redo", action="store_true", help="read the inputs again, even if the table has them")
    parser.add_argument("--refresh", action="store_true", help="read again only the pages that older code has read")
    parser.add_argument("--truth", metavar="FOLDER", help="score against one .txt per PDF")
    parser.add_argument("--text", metavar="FOLDER", help="also write one .txt per PDF")
    parser.add_argument("--markdown", metavar="FOLDER", help="also write one .md per PDF")
    parser.add_argument("--tables", metavar="FOLDER", help="also write one .csv per table")
    parser.add_argument("--figures", action="store_true", help="with --markdown, also write each figure as a picture")
    add_engine_arguments(parser)
    options = parser.parse_intermixed_args()
    if options.inputs and not options.out:
        parser.error("--out is needed: the folder for the pages table")
    run_command(lambda: run(options), parser)


if __name__ == "__main__":
    main()
