"""The task that writes a segment: many parts' vectors sorted by cluster, and their postings sorted by term."""

import io
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sail_pdf.core.parquet import open_part, read_part, way_out_of_damage
from sail_pdf.core.storage import retried, write_whole

from .clusters import clusters_of
from .codes import encode
from .files import WAY_OUT, Workplace, new_name
from .schema import DOCUMENT_TERM, LAYOUT, PAGE_RUN, POSTING, SAMPLE, SLOT, TERM_COUNT, as_matrix

POSTINGS_AT_ONCE = 2_000_000  # some 150 MB while they are sorted


class StagedSegment(NamedTuple):
    name: str
    pages: int
    old_pages: int
    length: int
    documents: int


def stage_segment(place: Workplace, parts: Sequence[str], centroids_file: str, sample_step: int) -> StagedSegment:
    """Write a segment's files. One page in `sample_step` also gives its vectors to the sample."""
    name = new_name()
    with way_out_of_damage(f"delete it, and {WAY_OUT}"):
        stage_vectors(place, name, parts, as_matrix(read_part(centroids_file)["centroid"]), sample_step)
        for source, schema, postings, vocabulary in (
            ("terms", POSTING, "postings", "vocabulary"),
            ("document_terms", DOCUMENT_TERM, "document_postings", "document_vocabulary"),
        ):
            counts = count_terms_in(place, source, parts)
            place.stage(vocabulary, name, counts)
            files = [place.file(source, part) for part in parts]
            stage_postings(place.staged(postings, name), in_order(files, schema, counts), schema, postings)
    columns = ["path", SLOT.name, "chunks", "length", "fingerprint"]
    pages = pa.concat_tables(place.read("pages", part, columns) for part in parts)
    documents = pa.concat_tables(place.read("documents", part) for part in parts)
    place.stage("directory", name, directory_of(documents, pages))
    findable = pages.filter((pc.field("chunks") > 0) | (pc.field("length") > 0))
    length = pc.sum(findable["length"], min_count=0).as_py()
    return StagedSegment(name, len(findable), findable["fingerprint"].null_count, length, len(documents))


def directory_of(documents: pa.Table, pages: pa.Table) -> pa.Table:
    """Each document's row, and where its pages lie. They are all in one part: only settled parts get a segment."""
    totals = {"first_slot": (SLOT.name, "min"), "pages": (SLOT.name, "count"), "chunks": ("chunks", "sum")}
    runs = pages.group_by("path", use_threads=False).aggregate(list(totals.values()))
    runs = runs.take(pc.index_in(documents["path"], runs["path"].combine_chunks()))
    for name, (column, total) in totals.items():
        documents = documents.append_column(PAGE_RUN.field(name), runs[f"{column}_{total}"])
    return documents.sort_by("path")


def stage_vectors(place: Workplace, name: str, parts: Sequence[str], centroids: np.ndarray, sample_step: int) -> None:
    def compact(slots: pa.ChunkedArray, vectors: np.ndarray) -> pa.Table:
        clusters = clusters_of(vectors, centroids)
        return pa.table({"cluster": clusters, SLOT.name: slots, **encode(vectors, clusters, centroids)})

    no_rows = compact(pa.chunked_array([[0]], SLOT.type), centroids[:1]).slice(0, 0)
    copies, samples = [no_rows], [SAMPLE.empty_table()]
    for part in parts:
        if len(chunks := place.read("chunks", part, ["page_id", *SAMPLE.names])):
            copies.append(compact(chunks[SLOT.name], as_matrix(chunks["embedding"])))
            samples.append(chunks.filter(chunks["page_id"].to_numpy() % sample_step == 0).select(SAMPLE.names))
    place.stage("vectors", name, pa.concat_tables(copies).sort_by("cluster"))
    place.stage("sample", name, pa.concat_tables(sample.cast(SAMPLE) for sample in samples))


def count_terms_in(place: Workplace, table: str, parts: Sequence[str]) -> pa.Table:
    """How many rows these parts have of each term, sorted by term."""
    counts = [TERM_COUNT.empty_table()]
    for part in parts:
        counted = pc.value_counts(place.read(table, part, ["term"])["term"])
        counts.append(pa.table(counted.flatten(), TERM_COUNT.names).cast(TERM_COUNT))
    total = pa.concat_tables(counts).group_by("term", use_threads=False).aggregate([("count", "sum")])
    return total.select(["term", "count_sum"]).rename_columns(TERM_COUNT.names).cast(TERM_COUNT).sort_by("term")


def in_order(files: Sequence[str], schema: pa.Schema, counts: pa.Table) -> Iterator[pa.Table]:
    """The rows of files that are each sorted by term, merged a range of terms at a time."""
    rows_so_far = np.cumsum(counts["count"].to_numpy(), dtype=np.int64)
    starts = np.flatnonzero(np.diff(rows_so_far // POSTINGS_AT_ONCE, prepend=-1))
    for start, end in pairwise([*starts, len(counts)]):
        terms = counts["term"].slice(start, end - start).combine_chunks()
        pieces = [read_terms(file, schema, terms[0].as_py(), terms[-1].as_py()) for file in sorted(files)]
        rows = pa.concat_tables(pieces).combine_chunks()
        # The sort is stable and the files are in the order of their slots, so each term's slots ascend.
        yield rows.take(np.argsort(pc.index_in(rows["term"], terms).to_numpy(), kind="stable"))


def read_terms(file: str, schema: pa.Schema, first: str, last: str) -> pa.Table:
    """The rows of a sorted file whose terms lie between two, both included."""

    def read() -> pa.Table:
        with open_part(file) as part:
            column, groups = part.schema_arrow.get_field_index("term"), []
            for group in range(part.num_row_groups):
                known = part.metadata.row_group(group).column(column).statistics
                if known is None or not known.has_min_max or (known.min <= last and known.max >= first):
                    groups.append(group)
            return part.read_row_groups(groups, schema.names, use_threads=False)

    return retried(read).filter((pc.field("term") >= first) & (pc.field("term") <= last)).cast(schema)


def stage_postings(url: str, pieces: Iterator[pa.Table], schema: pa.Schema, table: str) -> None:
    data = io.BytesIO()
    with pq.ParquetWriter(data, schema, compression="zstd", write_page_checksum=True, **LAYOUT[table]) as writer:
        for rows in pieces:
            writer.write_table(rows, row_group_size=len(rows))
    write_whole(url, data.getvalue())
