"""Open an index for writing: settle its model and its options, lock it, and mend and upgrade it if it needs that."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa

from sail_pdf.core.errors import Error
from sail_pdf.core.locking import sole_writer
from sail_pdf.core.options import check_choice
from sail_pdf.core.parts import open_staging
from sail_pdf.core.progress import Reporter
from sail_pdf.core.spark.engine import Engine
from sail_pdf.core.storage import is_vacant
from sail_pdf.embedding.models.embedding import DEFAULT_MODEL, Model, choose_model, load_model
from sail_pdf.embedding.pages import chunk_tokens_for

from .clusters import CLUSTER_CHOICES
from .files import Workplace
from .index import Index, NoManifest
from .mending import from_parts, has_parts, without_damaged_files
from .schema import FORMAT_VERSION, NOTHING_KEPT
from .writer import IndexWriter, delete_uncounted


class Choices(NamedTuple):
    """What the user says of an index. None leaves it as the index has it, or at the default."""

    model: str | None = None
    chunk_tokens: int | None = None
    cluster: str | None = None
    kept: pa.Schema = NOTHING_KEPT  # to be added to the columns that it keeps


def existing_index(url: str) -> Index | None:
    with suppress(NoManifest):
        return Index.load(url)
    if not is_vacant(url) and not has_parts(url):
        raise Error(f"{url} holds something that is not a search index: give --index a new or empty folder")
    return None


def model_for(index: Index | None, choice: str | None) -> Model:
    if index and index.parts and choice in (None, index.model.name):
        return index.model
    model = choose_model(choice or DEFAULT_MODEL)
    load_model(model)  # fail before anything is written
    if not index or not index.parts:
        return model
    held = index.model
    if (model.name, model.revision, model.weights) != (held.name, held.revision, held.weights):
        raise Error(f"{index.url} holds vectors of {held.name}@{held.revision}: use a new --index")
    return held


def chunk_size_for(index: Index | None, model: Model, choice: int | None) -> int:
    if index and index.parts:
        if choice not in (None, index.chunk_tokens):
            held = f"{index.url} has chunks of {index.chunk_tokens} tokens"
            raise Error(f"{held}, and the scores of two sizes would not compare: use a new --index")
        return index.chunk_tokens
    return chunk_tokens_for(model, choice, "--chunk-tokens")


def with_columns(kept: pa.Schema, more: pa.Schema) -> pa.Schema:
    for field in more:
        if field.name in kept.names and field.type != kept.field(field.name).type:
            held = kept.field(field.name).type
            raise Error(f"the index keeps {field.name} as {held}, and this table has it as {field.type}")
    return pa.schema([*kept, *(field for field in more if field.name not in kept.names)])


def index_as_chosen(url: str, choices: Choices) -> Index:
    """The index as it stands, or an empty one, under the options that a run would give it. This writes nothing."""
    old = existing_index(url)
    model = model_for(old, choices.model)
    index = old or Index(url, model, {})
    check_choice("--cluster", choices.cluster or index.cluster, CLUSTER_CHOICES)
    return replace(
        index,
        model=model,
        chunk_tokens=chunk_size_for(old, model, choices.chunk_tokens),
        cluster=choices.cluster or index.cluster,
        kept=with_columns(index.kept, choices.kept),
    )


@contextmanager
def open_writer(engine: Engine | None, chosen: Index, reporter: Reporter) -> Iterator[IndexWriter]:
    """The one writer of a new or an existing index, which is sound and of the newest format when it is handed over.

    `chosen` is from `index_as_chosen`. Without an engine, the tasks run in this process.
    """
    url, say = chosen.url, reporter.say
    with sole_writer(url) as check_lock:
        found = existing_index(url)  # again, now that nobody else can change it
        if found and found.parts and (found.model, found.chunk_tokens) != (chosen.model, chosen.chunk_tokens):
            raise Error(f"another run has just made {url} in another way")
        if found:
            index = without_damaged_files(found, say)
        elif has_parts(url):
            index = from_parts(chosen, say)
        else:
            index = chosen
        index = replace(index, model=chosen.model, chunk_tokens=chosen.chunk_tokens, cluster=chosen.cluster)
        with open_staging(engine, url, say) as staging:
            place = Workplace(url, staging.folder, with_columns(index.kept, chosen.kept))
            writer = IndexWriter(index, place, staging, check_lock, reporter)
            try:
                if index.version < FORMAT_VERSION or index.kept != place.kept:
                    writer.upgrade()
                elif index != found:
                    writer.publish(index)
                delete_uncounted(writer.index)
                yield writer
            except BaseException:
                with suppress(Error, OSError):  # a commit may have stopped half way. If not now, the next run tidies up
                    check_lock()
                    delete_uncounted(Index.load(url))
                raise
