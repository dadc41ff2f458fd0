"""How the work is shared between the client and the workers, on a folder of typed PDFs.

uv run tests/benchmarks/workers.py TYPED
"""

import argparse
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))

import sail_pdf
from corpus import typed
from measure import measure
from sail_pdf.core.spark.sessions import remote_session
from servers import free_port, sail_command, serving
from support import OCR

ROUNDS = 3  # on shared cores, one pair of runs can be a fifth off
READ_BYTES = """
import sys, sail_pdf
from sail_pdf import functions as pdf

with sail_pdf.local_spark() as spark:
    files = spark.read.format("binaryFile").option("pathGlobFilter", "*.pdf").load(sys.argv[1])
    pdf.read_pages(files.select("path", "content"), "content", ocr="never").write.parquet(sys.argv[2])
"""


def cpu_of(process):
    times = process.cpu_times()
    return times.user + times.system + times.children_user + times.children_system


@contextmanager
def shares(name, server):
    client_before, workers_before = time.process_time(), cpu_of(server)
    yield
    client, workers = time.process_time() - client_before, cpu_of(server) - workers_before
    print(f"{name}: client {client:.2f} s, workers {workers:.1f} s, ratio {client / workers:.4f}")
    print(f"    so one client can feed about {workers / client:.0f} cores")


def against_a_server(folder, work):
    port = free_port()
    with serving(sail_command(port), port, work, {}) as process, remote_session(f"sc://127.0.0.1:{port}") as spark:
        server, options = psutil.Process(process.pid), {"spark": spark, "workers": 2}
        sail_pdf.write_pages(typed(work / "first.pdf", 1), work / "first-pages", **options)  # start-up is left out
        sail_pdf.write_index(work / "first-pages", work / "first-index", **options)
        with shares("Reading", server):
            sail_pdf.write_pages(folder, work / "pages", ocr="never", **options)
        with shares("Indexing", server):
            sail_pdf.write_index(work / "pages", work / "index", **options)

        peaks = []
        for files in (10, 100):
            for number in range(files):
                typed(work / "made" / f"{number}.pdf", 10)
            remote = ["--remote", f"sc://127.0.0.1:{port}", "--workers", 2]
            peaks.append(
                measure(sys.executable, OCR, work / "made", "--out", work / f"made-{files}", *remote).megabytes
            )
        few, many = peaks
        print(f"The client's memory: {few:.0f} MB for 100 pages, {many:.0f} MB for 1,000, ratio {many / few:.2f}")


def embedded(folder, work):
    command = [sys.executable, OCR, folder, "--ocr", "never", "--workers"]
    time_ratios, cpu_ratios = [], []
    for turn in range(ROUNDS):
        one, two = (measure(*command, workers, "--out", work / f"by-{workers}-{turn}") for workers in (1, 2))
        function = measure(sys.executable, "-c", READ_BYTES, folder, work / f"from-bytes-{turn}")
        print(f"One worker {one.wall:.1f} s, two {two.wall:.1f} s", end=". ")
        print(f"CPU of the command {two.cpu:.1f} s, of read_pages {function.cpu:.1f} s")
        time_ratios.append(two.wall / one.wall)
        cpu_ratios.append(function.cpu / two.cpu)
    print(f"Two workers' time to one's: median {median(time_ratios):.2f}")
    print(f"The CPU of read_pages to the command's: median {median(cpu_ratios):.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder.absolute()
    with tempfile.TemporaryDirectory() as work:
        against_a_server(folder, Path(work))
        embedded(folder, Path(work))
