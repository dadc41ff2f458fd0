"""One .txt file for each PDF."""

import itertools
from collections.abc import Callable
from pathlib import Path

from pyspark.sql import DataFrame

from sail_pdf.core.storage import write_whole


def write_texts(pages: DataFrame, folder: Path, names: dict[str, str], say: Callable[[str], object]) -> None:
    rows = pages.where("page IS NOT NULL").orderBy("path", "page").select("path", "text").toLocalIterator()
    for path, of_file in itertools.groupby(rows, lambda row: row.path):
        file = folder / f"{names[path]}.txt"
        text = "\f".join(row.text or "" for row in of_file).encode()
        if file.exists() and file.read_bytes() == text:
            continue
        if file.exists() and file.parent == Path(path).parent:  # it may be someone's own
            say(f"Kept {file}, which differs from what was read: delete it to have it written.")
        else:
            write_whole(file.as_posix(), text)
