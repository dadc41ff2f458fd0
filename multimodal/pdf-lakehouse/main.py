# /// script
# requires-python = ">=3.11,<3.15"
# dependencies = [
# ]
#
# [tool.uv]
# exclude-newer = "2026-12-25T00:00:00Z"
# ///
"""Ask LAKE/files, a Delta table of `id` and PDF `content`, a question: uv run main.py [LAKE QUESTION]"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "src"))  # not needed once sail-pdf is installed
import sail_pdf
from sail_pdf import functions as pdf
from sail_pdf.search.lake_demo import DEMO_QUESTION, demo_lakes

ANSWER = """SELECT id, page, round(vector_cosine_similarity(embedding, asked), 2) AS score, left(text, 60) AS text
    FROM chunks, (SELECT pdf_embed(:question) AS asked) ORDER BY score DESC LIMIT 3"""
FORGET = """MERGE INTO delta.`{table}` old USING wanted ON old.id = wanted.id AND old.version = wanted.version
    WHEN NOT MATCHED BY SOURCE THEN DELETE"""


def keep_up(spark, table, source, make):
    """Delete a table's rows of old documents, and append what `make` gives for the new and changed ones."""
    if (table / "_delta_log").exists():
        source.select("id", "version").distinct().createOrReplaceTempView("wanted")
        spark.sql(FORGET.format(table=str(table).replace("`", "``")))
        source = source.join(spark.read.format("delta").load(str(table)), ["id", "version"], "left_anti")
    print(f"Documents to add to {table.name}: {source.select('id').distinct().count()}")
    make(source).write.format("delta").mode("append").save(str(table))
    return spark.read.format("delta").load(str(table))


def ask(spark, lake, question):
    files = spark.read.format("delta").load(str(lake / "files")).selectExpr("*", "sha2(content, 256) AS version")
    pages = keep_up(spark, lake / "pages", files, lambda new: pdf.read_pages(new, "content"))
    chunks = keep_up(spark, lake / "chunks", pages, lambda new: pdf.embed(pdf.chunk_pages(new), "text"))
    chunks.createOrReplaceTempView("chunks")
    spark.sql(ANSWER, {"question": question}).show(truncate=False)


with sail_pdf.local_spark() as spark:
    pdf.register(spark)
    for lake in [Path(sys.argv[1]).absolute()] if sys.argv[1:] else demo_lakes(spark):
        ask(spark, lake, " ".join(sys.argv[2:]) or DEMO_QUESTION)
