"""Serve the search page, and keep its index up to date meanwhile."""

import socket
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import uvicorn
from pyspark.sql import SparkSession
from starlette.types import ASGIApp

from sail_pdf.core.errors import Error, UsageError, plain_errors
from sail_pdf.core.inputs import Say, list_pdfs
from sail_pdf.core.isolation.runs import run_named
from sail_pdf.core.options import Location, Locations, as_list, check_number, document_options, engine_options
from sail_pdf.core.spark.sessions import session
from sail_pdf.core.storage import absolute, is_url
from sail_pdf.ocr.api import write_pages
from sail_pdf.search.build.api import write_index
from sail_pdf.search.build.sources import is_pages_table
from sail_pdf.search.demo import write_documents
from sail_pdf.search.query.querying import SearchIndex
from sail_pdf.search.store.index import Index

from .address import HOST, listen, private_folder
from .archive import ServedIndex
from .extracted import Extraction
from .pages import PageFiles, PageTables
from .routes import Site, application
from .updating import FollowedInputs, Updater

DRAWING_SECONDS = 15
ANSWER_SECONDS = 1  # for the last requests
STOPPING_SECONDS = 8  # for a job to save its work; a command allows ten in all after Ctrl-C


@dataclass(frozen=True)
class Stores:
    pages: str
    index: str
    are_ours: bool  # both lie in our cache


def demo_folder() -> str:
    folder = private_folder("demo") / "documents"
    if not folder.exists():
        folder.mkdir()
        write_documents(folder.as_posix())
    return absolute(folder)


def sorted_inputs(given: list[str], pictures: bool, say: Say) -> FollowedInputs:
    """Tell documents from pages tables. A wrong input is refused at once, but an empty folder may yet fill."""
    tables = list(filter(is_pages_table, given))
    documents = [path for path in given if path not in tables]
    for path in documents:
        try:
            list_pdfs([path], lambda _: None, pictures=pictures)
        except Error as error:
            if is_url(path) or not Path(path).is_dir():
                raise
            say(f"Waiting for documents, as there is {error}")
    return FollowedInputs(documents, tables, pictures)


def stores_for(inputs: FollowedInputs, pages: Location | None, index: Location | None, say: Say) -> Stores:
    """Choose where the pages table and the index are kept: where the user says, or else in the cache."""
    if index and (pages or not inputs.documents):
        return Stores(absolute(pages) if pages else "", absolute(index), are_ours=False)
    home = private_folder(sorted(inputs.documents + inputs.tables))
    say(f"What is read is kept in {home}.")
    return Stores(absolute(pages or home / "pages"), absolute(index or home / "index"), not pages and not index)


@contextmanager
def in_background(work: Callable[[], object], stop: Callable[[], object], seconds: float) -> Iterator[None]:
    """Run `work` in a thread. On the way out, call `stop` and wait so long for it to end."""
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop()
        thread.join(seconds)


def answering_on(listener: socket.socket, app: ASGIApp) -> AbstractContextManager[None]:
    """Run the web server. Its own logging setup would switch on PySpark's logger, which prints every cancelled call."""
    settings = uvicorn.Config(app, log_config=None, log_level="error", lifespan="off", ws="none", proxy_headers=False)
    server = uvicorn.Server(settings)
    return in_background(lambda: server.run([listener]), lambda: setattr(server, "should_exit", True), ANSWER_SECONDS)


@contextmanager
def serving(
    inputs: Locations | None = None,
    *,
    pages: Location | None = None,
    index: Location | None = None,
    port: int | None = None,
    password: str | Iterable[str] | None = None,
    pictures: bool = False,
    language: str | None = None,
    max_prune: int | None = None,
    workers: int | None = None,
    remote: str | None = None,
    spark: SparkSession | None = None,
    say: Say = lambda _: None,
) -> Iterator[str]:
    """Serve the search page for the length of a `with` block, and give its URL.

    Args:
        inputs: Files, folders, globs, URLs or pages tables, which are read, indexed and followed in the background.
            With none, `index` is served as it is, or else a demo.
        pages: Where the documents' pages table is kept. By default, in the user's cache.
        index: Where the index is kept. By default, in the user's cache.
        port: The port on 127.0.0.1. By default, the one that this index had last.
        password: One or several, for locked PDFs.
        pictures: Whether to read JPEG, PNG, WebP and TIFF files in folders too.
        language: Tesseract's codes, for scripts that our own model does not read.
        max_prune: So many files may count as deleted at once although their folder is empty or cannot be reached.
        workers: How many tasks run at once. By default, one for each core.
        remote: The sc:// URL of a Spark Connect server to use.
        spark: A session of your own to use.
        say: Is called with each notice.

    Example:
        >>> with sail_pdf.serving("invoices") as url:
        ...     input(f"Open {url}, and press Enter to stop.")
    """
    check_number("--port", port or 0, 0, 65_535)
    check_number("--max-prune", max_prune or 0, 0, 10**9)
    options, documents = engine_options(workers, remote, spark), document_options(password, DRAWING_SECONDS)
    given = list(map(absolute, as_list(inputs)))
    if pages and not given:
        raise UsageError("--pages needs an INPUT to read into it")
    if not given and not index:
        given = [demo_folder()]
    with plain_errors(), ExitStack() as stack:
        followed = sorted_inputs(given, pictures, say)
        stores = stores_for(followed, pages, index, say)
        if not given:
            Index.load(stores.index)  # a missing index is refused at once
        listener, token = listen(stores.index, port, say)
        stack.enter_context(listener)
        _, port = listener.getsockname()

        # A server of someone else's may drop an idle session, which a job mends only if the session is its own.
        engine: dict[str, Any] = {"remote": remote} if remote else {"spark": stack.enter_context(session(options))}
        searched = stack.enter_context(closing(SearchIndex(stores.index, workers=workers, **engine)))
        run = run_named(uuid.uuid4().hex)
        stack.callback(run.end)

        archive = ServedIndex(
            stores.index, followed.documents, max_prune, private_folder(stores.index) / "departed.json"
        )
        archive.recall()
        reading: dict[str, Any] = {"password": password, "pictures": pictures, "language": language}
        read = partial(write_pages, out=stores.pages, workers=workers, **reading, **engine)
        add_to_index = partial(write_index, index=stores.index, workers=workers, **engine)
        updater = Updater(followed, stores.pages, read, add_to_index, stores.are_ours, archive, say, bool(given))
        stack.enter_context(in_background(lambda: warm_up(searched, updater), updater.stop, STOPPING_SECONDS))
        stack.enter_context(in_background(updater.run, updater.stop, STOPPING_SECONDS))

        tables = PageTables()
        files = PageFiles(run, documents, tables)
        site = Site(searched, archive, files, Extraction(tables, files), updater)
        stack.enter_context(answering_on(listener, application(site, port, token)))
        yield f"http://{HOST}:{port}/{token}/"


def warm_up(index: SearchIndex, updater: Updater) -> None:
    """Ask a question once the index is there, so that the user's first does not wait for the models."""
    updater.first_update_ended.wait()
    if not updater.stopped.is_set():
        with suppress(Error):
            index.search("the first question", distinct=True)
