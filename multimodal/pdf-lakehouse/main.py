# /// script
# requires-python = ">=3.11,<3.15"
# dependencies = [
# ]
#
# [tool.uv]
# exclude-newer = "2026-12-25T00:00:00Z"
# ///
"""Ask a Delta table of PDF bytes a question. LAKE/files has the columns id and content. With no arguments, a demo.

uv run main.py LAKE "When are the fees due?"
"""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "src"))  # not needed once sail-pdf is installed
import sail_pdf
from sail_pdf import functions as pdf
from sail_pdf.search.demo import DEMO_QUESTION, write_documents

ANSWER = """SELECT id, page, round(vector_cosine_similarity(embedding, asked), 2) AS score, left(text, 60) AS text
    FROM chunks, (SELECT pdf_embed(:question) AS asked) ORDER BY score DESC LIMIT 3"""


def keep_up(spark, folder, source, make):
    """Add what `make` gives for new and changed documents to a Delta table, and delete the rows of old ones."""
    if (folder / "_delta_log").exists():
        source.select("id", "version").distinct().createOrReplaceTempView("wanted")
        spark.sql(
            f"MERGE INTO delta.`{str(folder).replace('`', '``')}` t USING wanted w ON t.id = w.id AND t.version = w.version WHEN NOT MATCHED BY SOURCE THEN DELETE"
        )
        source = source.join(spark.read.format("delta").load(str(folder)), ["id", "version"], "left_anti")
    print(f"Documents to add to {folder.name}: {source.select('id').distinct().count()}")
    make(source).write.format("delta").mode("append").save(str(folder))
    return spark.read.format("delta").load(str(folder))


def ask(spark, lake, question):
    files = spark.read.format("delta").load(str(lake / "files")).selectExpr("*", "sha2(content, 256) AS version")
    pages = keep_up(spark, lake / "pages", files, lambda new: pdf.read_pages(new, "content"))
    chunks = keep_up(spark, lake / "chunks", pages, lambda new: pdf.embed(pdf.chunk_pages(new), "text"))
    chunks.createOrReplaceTempView("chunks")
    spark.sql(ANSWER, {"question": question}).show(truncate=False)


with sail_pdf.local_spark() as spark, tempfile.TemporaryDirectory() as demo:
    pdf.register(spark)
    if sys.argv[1:]:
        ask(spark, Path(sys.argv[1]).absolute(), " ".join(sys.argv[2:]))
    else:
        write_documents(demo)
        rows = [(file.stem, file.read_bytes()) for file in sorted(Path(demo).glob("*.pdf"))]
        for arrivals in rows[1:], rows[:1]:  # the second run finds one new document
            spark.createDataFrame(arrivals, "id string, content binary").write.format("delta").mode("append").save(
                f"{demo}/files"
            )
            ask(spark, Path(demo), DEMO_QUESTION)
