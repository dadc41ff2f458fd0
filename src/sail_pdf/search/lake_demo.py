"""The Delta table of PDFs that the lakehouse example asks when it is given none."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from pyspark.sql import SparkSession

from .demo import DEMO_QUESTION, write_documents

__all__ = ["DEMO_QUESTION", "demo_lakes"]


def demo_lakes(spark: SparkSession) -> Iterator[Path]:
    """Give one lake twice: with three documents in its table `files`, and again once a fourth has arrived."""
    with tempfile.TemporaryDirectory() as folder:
        write_documents(folder)
        late, *early = [(file.stem, file.read_bytes()) for file in sorted(Path(folder).glob("*.pdf"))]
        for arrivals in (early, [late]):
            files = spark.createDataFrame(arrivals, "id string, content binary")
            files.write.format("delta").mode("append").save(f"{folder}/files")
            yield Path(folder)
