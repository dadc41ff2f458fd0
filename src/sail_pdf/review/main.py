"""The command sail-pdf-review."""

import argparse
import tempfile
from pathlib import Path

from sail_pdf.core.cli.command import add_document_arguments, add_engine_arguments, run_command, with_display
from sail_pdf.core.cli.console import printable
from sail_pdf.core.storage import absolute

from .api import PAGES_SHOWN, write_review
from .card import verdict
from .demo import write_sample_table
from .overview import labelled

__all__ = ["main"]

PAGES_LISTED = 10


def run(options: argparse.Namespace) -> None:
    summary = with_display(write_review, **vars(options))
    for label, value in labelled(summary.totals).items():
        print(f"{label:<16}{value:>9}")
    print(f"\nPages shown in {printable(options.out)}: {len(summary.shown):,}")
    for page in summary.shown[:PAGES_LISTED]:
        print(printable(f"  {verdict(page.status, page.confidence):<12}{page.name}, page {page.page}"))


def demo(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        options.pages = write_sample_table(Path(absolute(folder)))
        options.out = options.out or "ocr-review-sample.html"
        run(options)


def main() -> None:
    parser = argparse.ArgumentParser(description="Write an HTML report on a pages table, with its worst pages.")
    parser.add_argument("pages", nargs="?", metavar="PAGES", help="the folder or URL of a pages table; none: a sample")
    parser.add_argument("--out", metavar="REPORT.html", help="the file or URL of the report")
    parser.add_argument(
        "--limit", type=int, default=PAGES_SHOWN, metavar="N", help="pages to show; default: %(default)s"
    )
    add_document_arguments(parser)
    add_engine_arguments(parser)
    options = parser.parse_args()
    if options.pages is not None and not options.out:
        parser.error("--out is needed: the file for the report")
    command = demo if options.pages is None else run
    run_command(lambda: command(options), parser)


if __name__ == "__main__":
    main()
