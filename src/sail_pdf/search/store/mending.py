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
from sail_pdf.embedding.models.embedding import embed_passage
from sail_pdf.embedding.pages import embedded_text

from .index import MANIFEST, PART, Index, name_of
from .schema import PAGE, PAGE_IN_2, SLOT

SAME_VECTOR = 0.995  # processors differ less than this, and the int8 and fp32 weights of one model more
PATHS_NAMED = 10

Say = Callable[[str], object]


def has_parts(url: str) -> bool:
    return all(names_in(f"{url}/{table}", PART) for table in ("pages", "terms"))


def dated_files(index: Index, say: Say) -> list[InputFile]:
    return [file for table in index.contents() for file in list_files(f"{index.url}/{table}", say) if file.modified]


def without_damaged_files(index: Index, say: Say) -> Index:
    """Files are written before their manifest, so one that is newer has been tampered with, and is decoded in full."""
    written = next((file.modified for file in list_files(f"{index.url}/{MANIFEST}", say)), None)
    touched = [
        file.name for file in dated_files(index, say) if not (written and file.modified) or file.modified > written
    ]
    damaged = {name_of(damage): damage for damage in index.damage(thorough=touched)}
    for name, damage in damaged.items():
        if name in index.parts:
            cure = f"Its {index.parts[name]:,} pages leave the index, and come back as their inputs are indexed."
            cure += documents_of(index, name)
        else:
            cure = "It is made again from the index's other tables."
        say(f"Mending the index: {damage.url} is damaged ({damage.cause}). {cure}")
    return index.without(damaged)


def documents_of(index: Index, part: str) -> str:
    """A sentence that names a damaged part's documents, if one of its files still tells them."""
    for table in ("pages", "chunks"):
        with suppress(DamagedPart, FileNotFoundError):
            paths = sorted(read_part(index.file(table, part), ["path"])["path"].unique().to_pylist())
            others = f" and {len(paths) - PATHS_NAMED:,} more" if len(paths) > PATHS_NAMED else ""
            return f" They are of {', '.join(paths[:PATHS_NAMED])}{others}."
    return ""


def from_parts(empty: Index, say: Say) -> Index:
    """An index whose manifest is lost. Of parts that share a page, as a killed commit leaves them, the newer counts.

    Its parts may be of any format, so it passes for format 2, and the upgrade makes all else anew.
    """
    say(f"Mending the index: {empty.url}/{MANIFEST} is missing or damaged, and is made again from the parts.")
    found = {}
    for part in names_in(f"{empty.url}/pages", PART):
        with suppress(DamagedPart):
            found[part] = describe_part(empty.file("pages", part))[0]
    sound = without_damaged_files(replace(empty, parts=found, version=2), say)
    times = {file.name: file.modified for file in dated_files(sound, say)}
    superseded, seen = [], set[int]()
    for part in sorted(sound.parts, key=lambda part: str(times[part]), reverse=True):
        page_ids = read_part(sound.file("pages", part), ["page_id"])["page_id"].to_pylist()
        if seen.isdisjoint(page_ids):
            seen.update(page_ids)
        else:
            superseded.append(part)
    index = sound.without(superseded)
    check_model(index)
    return replace(index, kept=kept_columns_in(index))


def kept_columns_in(index: Index) -> pa.Schema:
    kept: dict[str, pa.Field] = {}
    for part in index.parts:
        schema = describe_part(index.file("pages", part))[1]
        ours = len(PAGE) + 1 if SLOT.name in schema.names else len(PAGE_IN_2)
        kept |= {column.name: column for column in list(schema)[ours:]}
    return pa.schema(kept.values())


def check_model(index: Index) -> None:
    """Only the manifest said which model made the vectors, so try this one on a stored chunk."""
    for part in index.parts:
        for chunk in read_part(index.file("chunks", part)).slice(0, 1).to_pylist():
            vector = embed_passage(embedded_text(chunk.get("context"), chunk["text"]), index.model)
            if len(vector) != len(chunk["embedding"]) or np.dot(vector, chunk["embedding"]) < SAME_VECTOR:
                raise Error(f"{index.url} was not made with {index.model.name}: give its --model to mend it")
            return
