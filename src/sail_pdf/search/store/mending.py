"""Bring a damaged index back to a sound one that lacks some pages. Indexing then reads those again."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa

from sail_pdf.core.errors import Error
from sail_pdf.core.inputs import InputFile, list_files
from sail_pdf.core.parquet import DamagedPart, describe_part, read_part
from sail_pdf.core.storage import names_in
from sail_pdf.embedding.models.embedding import embed

from .index import MANIFEST, PART, Index
from .schema import PAGE, TABLES

SAME_VECTOR = 0.995  # processors differ less than this, and the int8 and fp32 weights of one model more
PATHS_NAMED = 10

Say = Callable[[str], object]


def has_parts(url: str) -> bool:
    return all(names_in(f"{url}/{table}", PART) for table in ("pages", "terms"))


def part_files(url: str, say: Say) -> list[InputFile]:
    return [file for table in TABLES for file in list_files(f"{url}/{table}", say) if file.modified]


def without_damaged_parts(index: Index, say: Say) -> Index:
    """Parts are written before their manifest, so one that is newer has been tampered with, and is decoded in full."""
    written = max((file.modified for file in list_files(f"{index.url}/{MANIFEST}", say) if file.modified), default=None)
    touched = [file.name for file in part_files(index.url, say) if not written or (file.modified or written) > written]
    parts = dict(index.parts)
    for part, damage in index.damage(thorough=touched):
        lost = f"{parts.pop(part):,} pages leave the index, and come back as their inputs are indexed"
        say(f"Mending the index: {damage.url} is damaged ({damage.cause}). Its {lost}.{documents_of(index, part)}")
    return replace(index, parts=parts)


def documents_of(index: Index, part: str) -> str:
    for table in ("pages", "chunks"):
        with suppress(DamagedPart, FileNotFoundError):
            paths = sorted(read_part(index.file(table, part), ["path"])["path"].unique().to_pylist())
            others = f" and {len(paths) - PATHS_NAMED:,} more" if len(paths) > PATHS_NAMED else ""
            return f" They are of {', '.join(paths[:PATHS_NAMED])}{others}."
    return ""


def from_parts(empty: Index, say: Say) -> Index:
    """An index whose manifest is lost. Of parts that share a page, as a killed save leaves them, the newer counts."""
    say(f"Mending the index: {empty.url}/{MANIFEST} is missing or damaged, and is made again from the parts.")
    times = {file.name: file.modified for file in part_files(empty.url, say)}
    found = {}
    for part in names_in(f"{empty.url}/pages", PART):
        with suppress(DamagedPart):
            found[part] = describe_part(empty.file("pages", part))[0]
    sound = without_damaged_parts(replace(empty, parts=found), say)
    parts, seen = {}, set[int]()
    for part in sorted(sound.parts, key=lambda part: str(times[part]), reverse=True):
        page_ids = read_part(sound.file("pages", part), ["page_id"])["page_id"].to_pylist()
        if seen.isdisjoint(page_ids):
            seen.update(page_ids)
            parts[part] = sound.parts[part]
    widest = max((describe_part(sound.file("pages", part))[1] for part in parts), key=len, default=PAGE)
    check_model(index := replace(sound, parts=parts, kept=pa.schema(list(widest)[len(PAGE) :])))
    return index


def check_model(index: Index) -> None:
    """Only the manifest said which model made the vectors, so try this one on a stored chunk."""
    for part in index.parts:
        for chunk in read_part(index.file("chunks", part), ["text", "embedding"]).slice(0, 1).to_pylist():
            vector = embed(index.model.passage_prefix + chunk["text"], index.model)
            if len(vector) != len(chunk["embedding"]) or np.dot(vector, chunk["embedding"]) < SAME_VECTOR:
                raise Error(f"{index.url} was not made with {index.model.name}: give its --model to mend it")
            return
