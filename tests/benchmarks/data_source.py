"""What queries on a 10,000-page PDF cost, by either route, beside reading four whole pages.

uv run tests/benchmarks/data_source.py
"""

import sys
import tempfile
from pathlib import Path

from corpus import typed
from measure import measure

PROGRAM = """
import sys, time
from pysail.spark import SparkConnectServer
from pyspark.sql import SparkSession
from sail_pdf.datasource import PdfDataSource, read_pdf

server = SparkConnectServer("127.0.0.1", 0)
server.start()
spark = SparkSession.builder.remote("sc://{}:{}".format(*server.listening_address)).create()
spark.dataSource.register(PdfDataSource)
long, short, source = sys.argv[1], sys.argv[2], spark.read.format("pdf")
start = time.perf_counter()
rows = eval(sys.argv[3])
print(rows, time.perf_counter() - start)
"""
QUERIES = {
    "read_pdf(spark, short).toArrow().num_rows": 4,
    "read_pdf(spark, long).count()": 10_000,
    "read_pdf(spark, long).where('length(text) > 3000').count()": 10_000,
    "source.option('columns', 'text').load(long).where('length(text) > 3000').count()": 10_000,
    "len(read_pdf(spark, long).limit(1).collect())": 1,
    "len(source.load(long).limit(1).collect())": 1,
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        pdfs = typed(Path(scratch, "long.pdf"), 10_000), typed(Path(scratch, "short.pdf"), 4)
        print("query s  process s     MB")
        for query, expected in QUERIES.items():
            cost = measure(sys.executable, "-c", PROGRAM, *pdfs, query)
            rows, seconds = cost.stdout.split()
            assert int(rows) == expected
            print(f"{float(seconds):7.1f} {cost.wall:10.1f} {cost.megabytes:6.0f}  {query}", flush=True)
