"""Write the index. The client does, because the engine's own writer saves nothing until a job ends."""

import itertools
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sail_pdf.core.errors import Error
from sail_pdf.core.locking import sole_writer
from sail_pdf.core.options import check_number
from sail_pdf.core.parquet import describe_part, read_part, way_out_of_damage, widened, write_part
from sail_pdf.core.storage import DRAFT, delete, is_url, is_vacant, names_in
from sail_pdf.embedding.chunks import CHUNK_TOKENS, FEWEST_TOKENS
from sail_pdf.embedding.models.embedding import DEFAULT_MODEL, Model, choose_model, load_model

from .index import PART, WAY_OUT, Index, NoManifest
from .mending import from_parts, has_parts, without_damaged_parts
from .schema import LAYOUT, NOTHING_KEPT, SORT_KEYS, TABLES, embedded_schema, empty_tables, split_into_tables

PART_PAGES = 4096  # a query pays for each part, and a change rewrites a whole one


class IndexWriter:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.page_ids: dict[str, np.ndarray] = {}  # by part

    def publish(self, parts: dict[str, int]) -> None:
        """Switch to these parts. Delete all others: those replaced, and those that a killed run left unfinished."""
        self.index = self.index.publish(parts)
        for table in TABLES:
            for name in set(names_in(f"{self.index.url}/{table}", rf"\.?{PART}|{DRAFT}")) - parts.keys():
                delete(self.index.file(table, name))

    def read(self, table: str, part: str, columns: list[str] | None = None) -> pa.Table:
        with way_out_of_damage(f"delete it, and {WAY_OUT}"):
            return read_part(self.index.file(table, part), columns)

    def write(self, pieces: list[dict[str, pa.Table]]) -> str:
        part = f"part-{uuid.uuid4().hex}.parquet"
        for table, keys in SORT_KEYS.items():
            rows = pa.concat_tables(piece[table] for piece in pieces).sort_by([(key, "ascending") for key in keys])
            write_part(self.index.file(table, part), rows, use_dictionary=False, write_page_index=True, **LAYOUT[table])
        return part

    def migrate(self) -> None:
        """Write anew the parts that lack some columns, so that all are alike for other programs. One step switches."""
        wanted, parts = empty_tables(self.index.kept), {}
        for part, pages in self.index.parts.items():
            if describe_part(self.index.file("pages", part))[1].names != wanted["pages"].column_names:
                part = self.write([{table: widened(self.read(table, part), wanted[table].schema) for table in TABLES}])
            parts[part] = pages
        self.publish(parts)

    def commit(self, embedded: list[pa.Table], removed: Iterable[int], *, merge: bool = False) -> None:
        """Add pages in place of their earlier rows, remove others by `page_id`, and if asked, merge the small parts."""
        old_parts = self.index.parts
        new = split_into_tables(pa.concat_tables([embedded_schema(self.index.kept).empty_table(), *embedded]))
        outdated = pa.array([*removed, *new["pages"]["page_id"].to_pylist()], pa.int64())
        for part in old_parts.keys() - self.page_ids.keys():
            self.page_ids[part] = self.read("pages", part, ["page_id"])["page_id"].to_numpy()
        small = [part for part, pages in old_parts.items() if pages < PART_PAGES]
        merged = small if merge and len(small) + bool(embedded) > 1 else []
        rewritten = [part for part in old_parts if part in merged or np.isin(self.page_ids[part], outdated).any()]

        parts = {part: pages for part, pages in old_parts.items() if part not in rewritten}
        current = ~pc.field("page_id").isin(outdated)
        survivors = ({table: self.read(table, part).filter(current) for table in TABLES} for part in rewritten)
        pieces: list[dict[str, pa.Table]] = []
        for piece in itertools.chain(survivors, [new]):
            pieces.append(piece)
            pages = sum(len(gathered["pages"]) for gathered in pieces)
            if pages >= PART_PAGES or (pages and piece is new):
                parts[self.write(pieces)], pieces = pages, []
        if Index.load(self.index.url).writer != self.index.writer:  # an object store has no lock
            raise Error(f"another run has begun writing to {self.index.url}, so this one stops")
        self.publish(parts)

    def staging_file(self) -> str:
        if not is_url(self.index.url):
            Path(self.index.url, "_staging").mkdir(exist_ok=True)
        return self.index.file("_staging", f"{self.index.writer}-{uuid.uuid4().hex}.parquet")

    def clear_staging(self, writer: str) -> None:
        for name in names_in(f"{self.index.url}/_staging", f"{writer}.*"):
            delete(self.index.file("_staging", name))


def existing_index(url: str) -> Index | None:
    with suppress(NoManifest):
        return Index.load(url)
    if not is_vacant(url) and not has_parts(url):
        raise Error(f"{url} holds something that is not a search index: give --index a new or empty folder")
    return None


def model_for(index: Index | None, choice: str | None) -> Model:
    if index and index.parts and choice in (None, index.model.name):
        return index.model
    load_model(model := choose_model(choice or DEFAULT_MODEL))  # fail before anything is written
    if not index or not index.parts:
        return model
    if model[:3] != index.model[:3]:
        raise Error(f"{index.url} holds vectors of {index.model.name}@{index.model.revision}: use a new --index")
    return index.model


def chunk_tokens_for(index: Index | None, model: Model, choice: int | None) -> int:
    if index and index.parts:
        if choice not in (None, index.chunk_tokens):
            held = f"{index.url} has chunks of {index.chunk_tokens} tokens"
            raise Error(f"{held}, and the scores of two sizes would not compare: use a new --index")
        return index.chunk_tokens
    room = model.tokens - len(load_model(model)[0].encode(model.passage_prefix))
    check_number("--chunk-tokens", tokens := min(CHUNK_TOKENS, room) if choice is None else choice, FEWEST_TOKENS, room)
    return tokens


def with_columns(kept: pa.Schema, more: pa.Schema) -> pa.Schema:
    for field in more:
        if field.name in kept.names and field.type != (before := kept.field(field.name).type):
            raise Error(f"the index keeps {field.name} as {before}, and this table has it as {field.type}")
    return pa.schema([*kept, *(field for field in more if field.name not in kept.names)])


def index_as_chosen(
    url: str, old: Index | None, choice: str | None, chunk_tokens: int | None, kept: pa.Schema
) -> Index:
    tokens = chunk_tokens_for(old, model := model_for(old, choice), chunk_tokens)
    return Index(url, model, old.parts if old else {}, chunk_tokens=tokens, kept=kept)


@contextmanager
def open_writer(
    url: str,
    model_choice: str | None,
    say: Callable[[str], object],
    chunk_tokens: int | None = None,
    kept: pa.Schema = NOTHING_KEPT,
) -> Iterator[IndexWriter]:
    """The writer of a new index, or of an existing one, which is first mended and migrated if it needs that."""
    chosen = index_as_chosen(url, existing_index(url), model_choice, chunk_tokens, kept)
    model, tokens = chosen.model, chosen.chunk_tokens
    with sole_writer(url):
        index = existing_index(url)  # again, now that nobody else can change it
        if index and index.parts and (model, tokens) != (index.model, index.chunk_tokens):
            raise Error(f"another run has just made {url} in another way")
        if index:
            index = without_damaged_parts(index, say)
        else:
            index = from_parts(Index(url, model, {}), say) if has_parts(url) else Index(url, model, {})
        index = replace(index, model=model, chunk_tokens=tokens, kept=with_columns(index.kept, kept))
        writer = IndexWriter(replace(index, writer=uuid.uuid4().hex))
        writer.migrate()
        writer.clear_staging(writer="")  # a killed run's
        for name in names_in(url, DRAFT):
            delete(f"{url}/{name}")
        try:
            yield writer
        finally:
            writer.clear_staging(writer.index.writer)
