# /// script
# requires-python = ">=3.11,<3.15"
# dependencies = [
#     "babel==2.19.0", "charset-normalizer==3.5.3", "fonttools==4.69.1", "fpdf2==2.9.0", "fsspec==2026.9.0",
#     "huggingface-hub==1.33.0", "numpy==2.4.6", "onnx==1.24.0", "onnxruntime==1.32.0",
#     "opencv-python-headless==5.0.0.93", "pikepdf==10.13.0.post1", "pillow==13.0.0", "psutil==7.2.2",
#     "pyarrow==27.0.0", "pypdfium2==5.15.2", "pysail==0.7.2", "pyspark-client==4.1.3", "pystemmer==3.1.0",
#     "rapidocr==3.10.0", "regex==2026.12.23", "s3fs==2026.9.0", "safetensors==0.8.0", "tokenizers==0.22.2",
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
    FROM chunks, (SELECT pdf_embed(:question) AS asked)
    ORDER BY vector_cosine_similarity(embedding, asked) DESC LIMIT 2"""
FORGET = """MERGE INTO delta.`{table}` old USING wanted ON old.id = wanted.id AND old.version = wanted.version
    WHEN NOT MATCHED BY SOURCE THEN DELETE"""


def keep_up(spark, table, source, make):
    """Delete a table's rows of old documents, and append what `make` gives for the new and changed ones."""
    if (table / "_delta_log").exists():
        source.select("id", "version").distinct().createOrReplaceTempView("wanted")
        spark.sql(FORGET.format(table=table))
        source = source.join(spark.read.format("delta").load(str(table)), ["id", "version"], "left_anti")
    print(f"Documents to add to {table.name}: {source.select('id').distinct().count()}")
    make(source).write.format("delta").mode("append").save(str(table))
    return spark.read.format("delta").load(str(table))


def ask(spark, lake, question):
    if "%" in lake.as_uri():  # Sail would write to "a%20b" for "a b"
        sys.exit(f"error: Sail's Delta tables need a path without spaces, accents or other signs, unlike {lake}")
    files = spark.read.format("delta").load(str(lake / "files"))
    files = files.selectExpr("id", "content", "coalesce(sha2(content, 256), 'none') AS version")
    pages = keep_up(spark, lake / "pages", files, lambda new: pdf.read_pages(new, "content"))
    chunks = keep_up(spark, lake / "chunks", pages, lambda new: pdf.embed(pdf.chunk_pages(new), "text"))
    chunks.createOrReplaceTempView("chunks")
    spark.sql(ANSWER, {"question": question}).show(truncate=False)


with sail_pdf.local_spark() as spark:
    pdf.register(spark)
    for lake in [Path(sys.argv[1]).absolute()] if sys.argv[1:] else demo_lakes(spark):
        ask(spark, lake, " ".join(sys.argv[2:]) or DEMO_QUESTION)
