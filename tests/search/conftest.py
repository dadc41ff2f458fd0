"""Most tests run the commands in this process: starting Python costs more than most tests."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sail_pdf.search.main import make_parser


@pytest.fixture(scope="session")
def run_here():
    def run(*arguments):
        options = make_parser().parse_args(list(map(str, arguments)))
        del options.parser
        vars(options).pop("job")(options)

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
