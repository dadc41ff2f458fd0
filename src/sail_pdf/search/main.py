"""The command sail-pdf-search."""

import argparse
import os
import re
import shlex
import sys
import tempfile
import threading
import time
import webbrowser
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow.parquet as pq

import sail_pdf
from sail_pdf.core.cli import command
from sail_pdf.core.cli.console import printable, say
from sail_pdf.core.cli.reporting import say_changes
from sail_pdf.core.errors import Error, UsageError
from sail_pdf.core.storage import absolute, read_text

from .build.api import write_index
from .build.summary import IndexSummary
from .demo import DEMO_QUESTION, write_documents
from .query.hits import Hits
from .query.printing import as_csv, as_json, place_of, shown_text
from .query.querying import Flags, SearchIndex, check_questions, search_of
from .query.ranking import SCORES

__all__ = ["main"]

COMMANDS = {"index", "query", "serve"}
OCR_LAUNCHER = Path(__file__).resolve().parents[3] / "multimodal" / "ocr-scanned-pdfs" / "main.py"


def index_command(**options: object) -> None:
    command.run_and_report(write_index, print_summary, **options)


def print_summary(summary: IndexSummary) -> None:
    say_changes(summary, "Documents")
    if summary.estimate:
        return
    for gap in summary.gaps:
        say(gap)
    if summary.gaps:
        pages, files = sum(len(gap.pages) for gap in summary.gaps), sum(not gap.pages for gap in summary.gaps)
        say(f"Pages without text: {pages:,}. Files that failed: {files:,}.")
    if summary.inputs_for_ocr:
        ocr = ["uv", "run", str(OCR_LAUNCHER)] if OCR_LAUNCHER.is_file() else ["sail-pdf-ocr"]
        line = shlex.join([*ocr, *summary.inputs_for_ocr, "--out", "pages"])
        say(f"To search scans and pictures of text, OCR them, then index the table `pages`: {line}")
    print(f"Pages embedded: {summary.pages_embedded:,}. Pages whose vectors were reused: {summary.pages_reused:,}.")
    print(f"In the index: {summary.documents:,} documents, {summary.pages:,} pages, {summary.chunks:,} chunks.")


def print_hits(hits: Hits, home: str) -> None:
    marked = sys.stdout.isatty() and not os.getenv("NO_COLOR")
    if hits.are_poor:
        print("Even the best hit is a poor one: the documents may not answer this.")
    for hit, marks in zip(hits, hits.marks, strict=True):
        place = printable(place_of(hit, home)).replace("\n", "\\n")
        print(f"{hit.rank}. {place}  (score {hit.score:.2f})\n{shown_text(hit, marks, marked)}")
    print("" if hits else "No page has what was asked for.\n", flush=True)


def prompt() -> Iterator[list[str]]:
    say("Ask a question. An empty line ends.")
    while True:
        print("? ", end="", file=sys.stderr, flush=True)
        question = sys.stdin.readline().strip()
        if not question:
            return
        yield [question]


def read_questions(file: Path) -> list[str]:
    questions = [line.strip() for line in re.split(r"[\r\n]", read_text(file)) if line.strip()]
    if not questions:
        raise Error(f"{file} holds no question")
    return questions


def rounds_of_questions(options: argparse.Namespace) -> Iterable[list[str]]:
    check_questions([] if options.question is None else [options.question])
    if options.question and options.questions:
        raise UsageError("give a QUESTION or --questions, not both")
    if options.question or options.questions:
        return [[options.question] if options.question else read_questions(options.questions)]
    if not sys.stdin.isatty():
        raise UsageError("give a QUESTION or --questions FILE")
    return prompt()


def query_command(options: argparse.Namespace) -> None:
    flags = {name: getattr(options, name) for name in Flags.__annotations__ if name in options}
    search_of(options.k, **flags)  # wrong usage is told before the engine starts
    rounds, said, has_rows = rounds_of_questions(options), set[str](), False
    with SearchIndex(options.index, workers=options.workers, remote=options.remote) as index:
        for questions in rounds:
            for question, hits in zip(questions, index.search_each(questions, options.k, **flags), strict=True):
                for notice in hits.notices:
                    if notice not in said:
                        say(notice)
                said = set(hits.notices)
                if options.json:
                    print(*(f"{as_json(hit)}\n" for hit in hits), sep="", end="", flush=True)
                elif options.csv:
                    print_csv(as_csv(hits, with_header=bool(hits) and not has_rows))
                    has_rows |= bool(hits)
                else:
                    print(f"{printable(question)}\n" if options.questions else "", end="")
                    print_hits(hits, home=f"{absolute('.')}/")
    if options.csv and not has_rows:
        print_csv(as_csv(Hits(), with_header=True))


def print_csv(text: str) -> None:
    text = text.replace("\r\n", "\n")  # Windows adds its own
    print(printable(text) if sys.stdout.isatty() else text, end="", flush=True)


def serve_command(options: argparse.Namespace) -> None:
    opens_browser = not vars(options).pop("no_browser")
    with sail_pdf.serving(**vars(options), say=say) as url:
        print(url, flush=True)
        say("Ctrl-C stops the server.")
        if opens_browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()  # a text browser would block
        while True:
            time.sleep(3600)


def print_sizes(index: Path) -> None:
    """The index is plain Parquet, so any reader can count its rows."""
    pages, chunks = (Counter(pq.read_table(index / table)["doc"].to_pylist()) for table in ("pages", "chunks"))
    print(f"\n{'document':24}pages  chunks")
    for name in sorted(pages):
        print(f"{name:24}{pages[name]:5}{chunks[name]:8}")


def demo(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        folder = absolute(temporary)
        url = f"{folder}/index"
        write_documents(folder)
        index_command(inputs=[folder], index=url, **vars(options))
        print_sizes(Path(temporary, "index"))
        print(f"\n{DEMO_QUESTION}\n")
        with SearchIndex(url, **vars(options)) as index:
            print_hits(index.search(DEMO_QUESTION, k=3), home=f"{folder}/")


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description="Search PDFs by meaning and by keyword. With no command: a demo.")
    parser.set_defaults(job=demo, parser=parser)
    commands = parser.add_subparsers(metavar="COMMAND")

    index = commands.add_parser("index", help="add PDFs or a pages table to an index")
    index.set_defaults(job=lambda options: index_command(**vars(options)), parser=index)
    index.add_argument("inputs", nargs="+", metavar="INPUT", help="a file, folder, glob or URL, or a pages table")
    index.add_argument("--model", metavar="M", help="a new index's model: a folder, or REPOSITORY[@REVISION]")
    command.add_document_arguments(index)
    index.add_argument("--chunk-tokens", type=int, metavar="N", help="the size of a new index's chunks (default: 160)")
    index.add_argument("--keep", action="append", metavar="COLUMN", help="carry a table's own column into the hits")
    index.add_argument("--refresh", action="store_true", help="index again what an older release has indexed")
    index.add_argument(
        "--cluster",
        choices=["auto", "always", "never"],
        help="whether a query reads only the nearest vectors (default: as before, or auto: in a large index)",
    )
    command.add_run_arguments(index)

    query = commands.add_parser("query", help="find the pages that answer a question")
    query.set_defaults(job=query_command, parser=query)
    query.add_argument("question", nargs="?", metavar="QUESTION", help="none: ask at a prompt")
    query.add_argument("-k", type=int, default=5, metavar="N", help="hits to show (default: 5)")
    query.add_argument("--mode", choices=list(SCORES), default="hybrid", help="default: hybrid, both together")
    query.add_argument("--path", action="append", metavar="GLOB", help="search only such files or folders")
    query.add_argument("--where", metavar="SQL", help="search only the pages and documents for which this holds")
    query.add_argument("--passages", type=int, default=1, metavar="N", help="the most hits on one page (default: 1)")
    query.add_argument("--rerank", action=argparse.BooleanOptionalAction, help="default: in hybrid mode")
    query.add_argument("--literal", action="store_true", help="take quotes, +, - and * as plain text")
    query.add_argument("--distinct", action="store_true", help="give a page once, however many copies there are")
    query.add_argument("--exact", action="store_true", help="score every page, even in a large index")
    query.add_argument("--questions", type=Path, metavar="FILE", help="answer one question per line")
    formats = query.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="print one JSON object per hit")
    formats.add_argument("--csv", action="store_true", help="print the hits for a spreadsheet")

    serve = commands.add_parser("serve", help="open a search page, and keep its index up to date with the inputs")
    serve.set_defaults(job=serve_command, parser=serve)
    serve.add_argument(
        "inputs", nargs="*", metavar="INPUT", help="documents or a pages table; none: --index, or a demo"
    )
    serve.add_argument("--pages", metavar="FOLDER", help="the inputs' pages table; default: in the user's cache")
    serve.add_argument("--index", metavar="FOLDER", help="their index; default: in the user's cache")
    serve.add_argument("--port", type=int, metavar="N", help="default: the one that this index had last")
    serve.add_argument("--no-browser", action="store_true", help="only print the page's address")
    serve.add_argument("--password", action="append", default=[], help="may be repeated; or SAIL_PDF_PASSWORD")
    serve.add_argument("--max-prune", type=int, metavar="N", help="let so many files go from an empty or lost folder")
    command.add_reading_arguments(serve)
    command.add_engine_arguments(serve)

    command.add_engine_arguments(parser)
    for subcommand in (index, query):
        subcommand.add_argument("--index", required=True, metavar="FOLDER", help="the index's folder or URL")
        command.add_engine_arguments(subcommand)
    return parser


def main() -> None:
    parser = make_parser()
    # A command's defaults would silently replace options given before it.
    if not COMMANDS & set(sys.argv[1:2]) and COMMANDS & set(sys.argv[2:]):
        parser.error("put the command first, and its options after it")
    options = parser.parse_args()
    job, parser = vars(options).pop("job"), vars(options).pop("parser")
    command.run_command(lambda: job(options), parser)


if __name__ == "__main__":
    main()
