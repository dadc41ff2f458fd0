"""Embed the texts in a column, as the search index does."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, FloatType, NullType, StringType, StructField, StructType

from sail_pdf.core.errors import UsageError
from sail_pdf.core.isolation.runs import shared_run
from sail_pdf.core.options import Location, engine_options
from sail_pdf.core.spark.pickling import send_code_with_udfs, udf_for
from sail_pdf.embedding.models.embedding import (
    DEFAULT,
    DEFAULT_MODEL,
    Model,
    choose_model,
    embed_passage,
    embed_question,
)

from .columns import check_has, check_no_clash, with_plain_names

EMBEDDING = StructField("embedding", ArrayType(FloatType()))


def embed(
    df: DataFrame,
    column: str,
    *,
    model: Location = DEFAULT_MODEL,
    questions: bool = False,
    workers: int | None = None,
) -> DataFrame:
    """Add the column `embedding`: for each text a vector of unit length, and null for null.

    The texts are embedded again each time that the result is used, so write it before you query it.

    Args:
        df: Any DataFrame of a Spark Connect session. All its columns are passed through.
        column: The name of a column of strings. A text that is longer than the model takes is cut.
        model: A Hugging Face `REPOSITORY[@REVISION]`, or a folder that the workers can read. By default it is
            all-MiniLM-L6-v2, whose vectors have 384 numbers.
        questions: The texts are to search with. Some models put another prompt before those.
        workers: How many texts are embedded at once. By default, one for each core of the client.

    Example:
        embed(chunk_pages(pages), "text").write.parquet("chunks")
    """
    check_has(df, [column])
    kind = df.schema[column].dataType
    if not isinstance(kind, StringType | NullType):
        raise UsageError(f"the column {column!r} must hold strings, not {kind.simpleString()}")
    check_no_clash(df.columns, [EMBEDDING.name])
    partitions, chosen = engine_options(workers, None, None).workers, choose_model(str(model))
    numbered, place = with_plain_names(df), df.columns.index(column)

    def add_vectors(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield batch.append_column(EMBEDDING.name, vectors_of(batch.column(place), chosen, questions))

    udf, schema = udf_for(df.sparkSession, add_vectors), StructType([*numbered.schema, EMBEDDING])
    # Sail runs all partitions at once, so their number is what bounds the work.
    embedded = numbered.repartition(partitions).mapInArrow(udf, schema)
    return embedded.toDF(*df.columns, EMBEDDING.name)


def embed_function(model: Location = DEFAULT_MODEL, questions: bool = False) -> Any:
    """The scalar function `pdf_embed`. The default model is pinned already, and is not fetched until it is used."""
    chosen = DEFAULT if model == DEFAULT_MODEL else choose_model(str(model))

    def embed_texts(texts: pa.Array) -> pa.Array:
        return vectors_of(texts, chosen, questions)

    send_code_with_udfs()
    # PySpark's stubs demand the UDF's type, and its code warns if that is given.
    return F.arrow_udf(embed_texts, EMBEDDING.dataType)  # type: ignore[call-overload]


def vectors_of(texts: pa.Array, model: Model, questions: bool) -> pa.Array:
    embed_text, vectors, run = embed_question if questions else embed_passage, [], shared_run()
    with run.task():
        for text in texts.cast(pa.large_string()).to_pylist():
            run.check()
            vectors.append(None if text is None else embed_text(text, model))
    return pa.array(vectors, pa.list_(pa.float32()))
