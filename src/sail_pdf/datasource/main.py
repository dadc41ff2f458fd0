"""Show what spark.read.format("pdf") makes of some PDFs."""

import argparse
import shutil
import tempfile
from pathlib import Path

from sail_pdf.core.cli.command import SAMPLES, add_engine_arguments, run_command
from sail_pdf.core.cli.console import print_table
from sail_pdf.core.isolation.runs import shared_run
from sail_pdf.core.options import engine_options
from sail_pdf.core.spark.sessions import session
from sail_pdf.core.storage import absolute

from .frame import read_pdf
from .source import PdfDataSource

__all__ = ["PdfDataSource", "read_pdf"]

SHOWN_PAGES = 4  # each costs an OCR
SHOWN_COLUMNS = [
    "filename",
    "page_number",
    "concat(image.width, ' x ', image.height) AS image",
    "size(document.bBoxes) AS words",
    r"left(replace(text, '\n', ' '), 40) AS text",
    r"left(replace(document.text, '\n', ' '), 40) AS `document.text`",
    "document.exception",
]


def write_samples(folder: Path) -> str:
    from fpdf import FPDF

    letter = FPDF()
    letter.add_page()
    letter.set_font("helvetica", size=12)
    letter.multi_cell(0, 7, "Dear Sir,\nThe fares on the enclosed notice apply from the first of May.")
    letter.output(str(folder / "letter.pdf"))
    shutil.copy(SAMPLES / "fares.pdf", folder)
    return str(folder)


def run(options: argparse.Namespace) -> None:
    engine = engine_options(options.workers, options.remote, None)
    with tempfile.TemporaryDirectory() as folder, session(engine) as spark:
        inputs = options.inputs or [write_samples(Path(folder))]
        try:
            if len(inputs) == 1:
                spark.dataSource.register(PdfDataSource)
                pages = spark.read.format("pdf").option("workers", engine.workers).load(absolute(inputs[0]))
            else:
                pages = read_pdf(spark, inputs, workers=engine.workers)
            pages.printSchema()
            first = pages.limit(SHOWN_PAGES).selectExpr(*SHOWN_COLUMNS).orderBy("filename", "page_number")
            print_table(first.columns, first.collect())
        finally:
            shared_run().end()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help="a file, folder, glob or URL; none: two samples")
    add_engine_arguments(parser)
    options = parser.parse_args()
    run_command(lambda: run(options), parser)


if __name__ == "__main__":
    main()
