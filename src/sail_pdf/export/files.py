"""The files that each kind of export makes of one document."""

import posixpath
from collections import Counter
from collections.abc import Callable, Sequence

from sail_pdf.pages.flow import flow_of
from sail_pdf.pages.types import Block, Page

from .markdown import markdown_of
from .names import file_name
from .tables import as_csv

SUFFIXES = {"text": (".txt",), "markdown": (".md", ".png"), "tables": (".csv",)}
TEXT_COLUMNS = ["page", "status", "text"]
LAYOUT_COLUMNS = ["source", "width", "height", "rotation", "blocks", "words"]  # plain text needs none of these

Files = dict[str, bytes]  # by name within the export folder
SavePicture = Callable[[str, Page, Block], bool]  # takes the file's name, and says whether the figure could be drawn


def has_failed(pages: Sequence[Page]) -> bool:
    """Whether nothing of a document could be read."""
    return all(page.page is None or (page.status == "error" and not page.text) for page in pages)


def files_of(kind: str, pages: Sequence[Page], stem: str, save_picture: SavePicture | None = None) -> Files:
    """Pictures are large, so they go to `save_picture` one by one. A document that has failed has no files."""
    if has_failed(pages):
        return {}
    if kind == "text":
        return {file_name(stem, ".txt"): "\f".join(page.text or "" for page in pages).encode()}
    if kind == "tables":
        return table_files(pages, stem)
    return {file_name(stem, ".md"): illustrated(pages, stem, save_picture).encode()}


def table_files(pages: Sequence[Page], stem: str) -> Files:
    files: Files = {}
    counts: Counter[int] = Counter()
    for passage in flow_of(pages):
        if passage.cells:
            counts[passage.page] += 1
            name = file_name(stem, f"-page-{passage.page}-table-{counts[passage.page]}.csv")
            files[name] = as_csv(passage.cells, passage.words_of)
    return files


def illustrated(pages: Sequence[Page], stem: str, save_picture: SavePicture | None) -> str:
    if save_picture is None:
        return markdown_of(pages)
    counts: Counter[int | None] = Counter()

    def picture_of(page: Page, figure: Block) -> str | None:
        counts[page.page] += 1
        name = file_name(stem, f"-page-{page.page}-figure-{counts[page.page]}.png")
        return posixpath.basename(name) if save_picture(name, page, figure) else None

    return markdown_of(pages, picture_of)
