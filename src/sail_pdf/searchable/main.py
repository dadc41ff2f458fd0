"""The command sail-pdf-searchable."""

import argparse
import tempfile
from contextlib import closing
from pathlib import Path

from sail_pdf.core.cli.command import add_document_arguments, add_engine_arguments, run_command, with_display
from sail_pdf.core.cli.console import printable
from sail_pdf.core.storage import absolute, read_whole
from sail_pdf.documents.pdf import Pdf

from .api import CopiesNotWritten, SearchableSummary, write_searchable

__all__ = ["main"]


def print_summary(summary: SearchableSummary) -> None:
    for copy in summary.copies:
        if copy.note:
            print(printable(f"{copy.result.capitalize()}: {copy.path}: {copy.note}"))
    written, kept, skipped = map(summary.count, ("written", "kept", "skipped"))
    print(f"Copies written: {written:,}. Already done: {kept:,}. Skipped: {skipped:,}.", flush=True)
    if pruned := summary.count("pruned"):
        print(f"Copies pruned: {pruned:,}.")


def run(options: argparse.Namespace) -> None:
    try:
        print_summary(with_display(write_searchable, **vars(options)))
    except CopiesNotWritten as failure:
        print_summary(failure.summary)
        raise


def demo(options: argparse.Namespace) -> None:
    from .demo import SCANS, write_sample_table

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        folder = Path(absolute(temporary))
        options.pages, options.out = write_sample_table(folder), absolute(options.out or folder / "searchable")
        run(options)
        for name in SCANS:
            print(f"\n{name}")
            for label, place in ("scan", (folder / "scans").as_posix()), ("copy", options.out):
                with closing(Pdf(read_whole(f"{place}/{name}"))) as pdf, pdf.page(1) as page:
                    print(f"  text of the {label}: {' '.join(page.text_layer().split()) or '(none)'}")
                    if box := page.find("pears"):
                        left, bottom, right, top = map(round, box)
                        print(f'  "pears" is marked from x={left} to {right}, y={bottom} to {top}')


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Write copies of scanned PDFs in which text can be found and selected."
    )
    parser.add_argument("pages", nargs="?", metavar="PAGES", help="the folder or URL of a pages table; none: a sample")
    parser.add_argument("--out", metavar="FOLDER", help="the folder or URL for the copies")
    parser.add_argument("--root", metavar="FOLDER", help="what --out mirrors; default: the PDFs' folder")
    parser.add_argument("--prune", action="store_true", help="remove the copies of files that the table no longer has")
    add_document_arguments(parser)
    add_engine_arguments(parser)
    options = parser.parse_args()
    if options.pages is not None and not options.out:
        parser.error("--out is needed: the folder for the copies")
    run_command(lambda: (demo if options.pages is None else run)(options), parser)


if __name__ == "__main__":
    main()
