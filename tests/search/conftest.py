"""Most tests run the script's commands in this process, on one Sail server: a start costs more than most tests."""

import json
import sys
from contextlib import ExitStack

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sail_pdf.search import main as search


@pytest.fixture(scope="session")
def sail():
    with ExitStack() as cleanup:
        yield search.start_spark(None, cleanup)


@pytest.fixture(scope="session")
def run_here(sail):
    start_spark = search.start_spark

    def run(*arguments):
        with pytest.MonkeyPatch.context() as patch, ExitStack() as cleanup:
            patch.setattr(sys, "argv", ["main.py", *map(str, arguments)])
            patch.setattr(search, "start_spark", lambda remote, stack: start_spark(remote, stack) if remote else sail)
            options = search.parse_arguments()
            options.job(options, cleanup)

    return run


@pytest.fixture
def cli(run_here, capsys):
    """Run a command, and return what it printed as `out` and `err`."""

    def run(*arguments):
        capsys.readouterr()
        run_here(*arguments)
        return capsys.readouterr()

    return run


@pytest.fixture
def ask(cli):
    def hits(index, *arguments):
        return [json.loads(line) for line in cli("query", "--index", index, "--json", *arguments).out.splitlines()]

    return hits


@pytest.fixture(scope="session")
def pages_table():
    """Write a pages table from a dict of paths and their pages' texts."""

    def write(folder, documents):
        rows = [
            {"path": path, "page": number, "text": text}
            for path, pages in documents.items()
            for number, text in enumerate(pages, 1)
        ]
        folder.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.Table.from_pylist(rows), folder / "pages.parquet")
        return folder

    return write


@pytest.fixture(scope="session")
def model():
    return search.choose_model(search.DEFAULT_MODEL)
