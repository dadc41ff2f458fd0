"""The command sail-pdf-search."""

import argparse
import json
import os
import re
import shlex
import sys
import tempfile
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from sail_pdf.core.command import add_document_arguments, add_engine_arguments, run_command, with_display
from sail_pdf.core.console import printable, say
from sail_pdf.core.errors import Error, UsageError
from sail_pdf.core.parquet import read_part
from sail_pdf.core.storage import absolute, read_text

from .api import write_index
from .demo import DEMO_QUESTION, write_documents
from .index import Index
from .passages import passage
from .querying import SearchIndex, check_query
from .ranking import SCORES
from .searcher import Hit

__all__ = ["main"]

OCR_LAUNCHER = Path(__file__).resolve().parents[3] / "multimodal" / "ocr-scanned-pdfs" / "main.py"


def index_command(**options: object) -> None:
    summary = with_display(write_index, **options)
    if options.get("prune"):
        say(f"Documents pruned: {summary.documents_pruned:,}.")
    for gap in summary.gaps:
        say(gap)
    if summary.gaps:
        pages, files = sum(len(gap.pages) for gap in summary.gaps), sum(not gap.pages for gap in summary.gaps)
        say(f"Pages without text: {pages:,}. Files that failed: {files:,}.")
    if summary.inputs_for_ocr:
        ocr = ["uv", "run", str(OCR_LAUNCHER)] if OCR_LAUNCHER.is_file() else ["sail-pdf-ocr"]
        command = shlex.join([*ocr, *summary.inputs_for_ocr, "--out", "pages"])
        say(f"To search scans, OCR them, then index the table `pages`: {command}")
    print(f"Pages embedded: {summary.pages_embedded:,}. Pages whose vectors were reused: {summary.pages_reused:,}.")
    print(f"In the index: {summary.documents:,} documents, {summary.pages:,} pages, {summary.chunks:,} chunks.")


def print_hits(hits: list[Hit], home: str) -> None:
    wrapper = textwrap.TextWrapper(100, "   ", "   ", break_long_words=False, break_on_hyphens=False)
    marked = sys.stdout.isatty() and not os.getenv("NO_COLOR")
    for hit in hits:
        document = printable(hit.path.removeprefix(home)).replace("\n", "\\n")
        print(f"{hit.rank}. {document}, page {hit.page}  (score {hit.score:.2f})")
        print(wrapper.fill(passage(printable(" ".join(hit.text.split())), hit.question, marked=marked)))
    print("" if hits else "No page has any of these words.\n", flush=True)


def prompt() -> Iterator[list[str]]:
    say("Ask a question. An empty line ends.")
    while True:
        print("? ", end="", file=sys.stderr, flush=True)
        if not (question := sys.stdin.readline().strip()):
            return
        yield [question]


def read_questions(file: Path) -> list[str]:
    questions = [line.strip() for line in re.split(r"[\r\n]", read_text(file)) if line.strip()]
    if not questions:
        raise Error(f"{file} holds no question")
    return questions


def rounds_of_questions(options: argparse.Namespace) -> Iterable[list[str]]:
    check_query([] if options.question is None else [options.question], options.k, options.mode)
    if options.question and options.questions:
        raise UsageError("give a QUESTION or --questions, not both")
    if options.question or options.questions:
        return [[options.question] if options.question else read_questions(options.questions)]
    if not sys.stdin.isatty():
        raise UsageError("give a QUESTION or --questions FILE")
    return prompt()


def query_command(options: argparse.Namespace) -> None:
    rounds = rounds_of_questions(options)
    with SearchIndex(options.index, workers=options.workers, remote=options.remote) as index:
        for questions in rounds:
            answers = index.search_each(questions, options.k, mode=options.mode, path=options.path)
            for question, hits in zip(questions, answers, strict=True):
                if options.json:
                    print(*(f"{json.dumps(vars(hit))}\n" for hit in hits), sep="", end="", flush=True)
                    continue
                if options.questions:
                    print(printable(question))
                print_hits(hits, home=f"{absolute('.')}/")


def demo(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        write_documents(folder := absolute(temporary))
        index_command(inputs=[folder], index=(url := f"{folder}/index"), **vars(options))
        chunks, stored = defaultdict(list), Index.load(url)
        for part in stored.parts:
            for page in read_part(stored.file("pages", part)).to_pylist():
                chunks[page["doc"]].append(page["chunks"])
        print(f"\n{'document':24}pages  chunks")
        for name in sorted(chunks):
            print(f"{name:24}{len(chunks[name]):5}{sum(chunks[name]):8}")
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
    index.add_argument("--model", metavar="M", help="a new index's ONNX model: a folder, or REPOSITORY[@REVISION]")
    add_document_arguments(index)
    index.add_argument("--prune", action="store_true", help="remove the documents that are gone from the inputs")

    query = commands.add_parser("query", help="find the pages that answer a question")
    query.set_defaults(job=query_command, parser=query)
    query.add_argument("question", nargs="?", metavar="QUESTION", help="none: ask at a prompt")
    query.add_argument("-k", type=int, default=5, metavar="N", help="pages to show (default: 5)")
    query.add_argument("--mode", choices=list(SCORES), default="hybrid", help="default: hybrid, both together")
    query.add_argument("--path", metavar="GLOB", help="search only such files or folders")
    query.add_argument("--questions", type=Path, metavar="FILE", help="answer one question per line")
    query.add_argument("--json", action="store_true", help="print one JSON object per hit")

    add_engine_arguments(parser)
    for command in (index, query):
        command.add_argument("--index", required=True, metavar="FOLDER", help="the index's folder or URL")
        add_engine_arguments(command)
    return parser


def main() -> None:
    parser = make_parser()
    # A command's defaults would silently replace options given before it.
    if sys.argv[1:2] not in (["index"], ["query"]) and {"index", "query"} & set(sys.argv[2:]):
        parser.error("put the command first, and its options after it")
    options = parser.parse_args()
    job, parser = vars(options).pop("job"), vars(options).pop("parser")
    run_command(lambda: job(options), parser)


if __name__ == "__main__":
    main()
