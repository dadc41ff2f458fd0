"""Read a document from a path or from bytes. The commands and the functions all read through this.

The work is done in child processes, so a crash, a hang or a runaway becomes the error of one page.
"""

import posixpath
from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from sail_pdf.core.isolation.limits import PAGE_SECONDS
from sail_pdf.core.isolation.runs import Run, shared_run
from sail_pdf.core.isolation.workers import Row, Task, isolated, isolated_once, task_of
from sail_pdf.core.options import DocumentOptions, check_choice, document_options
from sail_pdf.pages.types import Page

from .ocr_choice import Reader, ReadPage, choose_reader, with_languages
from .page import OCR_MODES
from .steps import take_step

SETTLED_BY = ("page", "width", "height", "rotation", "blocks")  # the columns that settling looks at
OF_THE_FILE = ("path", "file", "size", "modified", "sha256", "page_count")
STRETCH_PAGES = 64  # after so many, a long document looks again for idle cores
FEWEST_FOR_A_CHILD = 4  # pages; fewer are not worth its start


class Reading(NamedTuple):
    """How documents are to be read. It is made on the client, and holds all that a worker needs."""

    task: Task
    ocr: str
    layout: bool
    reader: Reader
    documents: DocumentOptions


def reading_with(
    *,
    ocr: str = "auto",
    reader: str | ReadPage | None = None,
    language: str | None = None,
    no_layout: bool = False,
    password: str | Iterable[str] | None = None,
    page_seconds: float = PAGE_SECONDS,
) -> Reading:
    """Check the options of reading, which are the OCR command's."""
    check_choice("--ocr", ocr, OCR_MODES)
    documents = document_options(password, page_seconds)
    chosen, modules = choose_reader(reader)
    chosen = with_languages(chosen, language)
    settings = {"ocr": ocr, "reader": chosen, "passwords": documents.passwords, "layout": not no_layout}
    return Reading(task_of(take_step, documents.limits, modules, **settings), ocr, not no_layout, chosen, documents)


def read_document(source: str | bytes, reading: Reading, run: Run | None = None) -> Iterator[Page]:
    """Give a document's pages in order, or one page without a number if it does not open.

    Args:
        source: A path, a URL, or the document's bytes.
        reading: The options, from `reading_with`.
        run: The run whose child processes do the work. By default, those that all lazy queries share.

    Example:
        for page in read_document("letter.pdf", reading_with(ocr="never")):
            print(page.page, page.status, page.text)
    """
    for rows in document_rows(run or shared_run(), reading.task, source):
        if isinstance(rows, list):
            yield from map(Page.from_row, rows)


def document_rows(
    run: Run, task: Task, source: str | bytes, name: str | None = None, cores: int = 1
) -> Iterator[list[Row] | int | None]:
    """Do `read_document` for a UDF: count pages as they are read, give None while one is slow, and at last the rows.

    `name` becomes the `path` of a document that is given as bytes. A long document takes as many of the `cores` as
    the run's other documents leave idle.
    """
    if isinstance(source, bytes):
        task, file = task._replace(content=source), Row(path=name, is_sent=True)
    else:
        file = Row(path=source)
    file["file"] = posixpath.basename(file["path"]) if file["path"] else None
    file |= isolated_once(run, task, file, affinity=file["path"])
    if file.get("error"):
        yield [file | {"status": "error"}]
        return
    rows: list[Row] = []
    numbers = range(1, file["page_count"] + 1)
    for start in range(0, len(numbers), STRETCH_PAGES):
        stretch = numbers[start : start + STRETCH_PAGES]
        children = max(1, min(cores - run.busy_children(), len(stretch) // FEWEST_FOR_A_CHILD))
        rows += yield from read_spans(run, task, file, stretch, children)
    yield settled(run, task, rows)


def read_spans(
    run: Run, task: Task, file: Row, numbers: Sequence[int], children: int = 1
) -> Generator[int | None, None, list[Row]]:
    """Read some pages of an inspected file, and return their rows in order. It yields as `document_rows` does."""
    rows: list[Row] = []
    for new_rows in read_numbered_pages(run, task, file, numbers, children):
        rows += new_rows
        yield len(new_rows) or None
    return sorted(rows, key=lambda row: row["page"])


def read_numbered_pages(
    run: Run, task: Task, file: Row, numbers: Sequence[int], children: int = 1
) -> Iterator[list[Row]]:
    """Give the rows of some pages of an inspected file as they are read, and no rows now and then while none is."""
    where = {name: file.get(name) for name in ("path", "version", "sha256", "is_sent")}
    about = {name: file.get(name) for name in OF_THE_FILE}
    shares: list[list[Row]] = [[] for _ in range(children)]
    for place, number in enumerate(numbers):  # two at a time, since every other page of a scan may be an empty back
        shares[place // 2 % children].append(where | {"page": number})
    for answers in zip_longest(*(isolated(run, task, share, affinity=file["path"]) for share in shares)):
        answered = [answer for answer in answers if answer is not None]
        yield [{"status": "error"} | result | about | {"page": request["page"]} for request, result in answered]


def settled_blocks(run: Run, task: Task, rows: Sequence[Row]) -> list[list[object] | None]:
    """Give the new blocks of each page of a whole document, or None where its own roles hold."""
    if len(rows) < 2 or not any(row.get("blocks") for row in rows):
        return [None] * len(rows)
    pages = [{name: row.get(name) for name in SETTLED_BY} for row in rows]
    return isolated_once(run, task, {"pages": pages}).get("blocks") or [None] * len(rows)


def settled(run: Run, task: Task, rows: list[Row]) -> list[Row]:
    """Give the rows the roles that need the whole document, such as running heads and the levels of headings."""
    changes = settled_blocks(run, task, rows)
    return [row if blocks is None else row | {"blocks": blocks} for row, blocks in zip(rows, changes, strict=True)]
