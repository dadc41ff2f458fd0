"""Serve the search page, and meanwhile bring its index up to date."""

import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from sail_pdf.core.errors import Error, UsageError, plain_errors
from sail_pdf.core.inputs import Say, list_pdfs
from sail_pdf.core.isolation.runs import run_named
from sail_pdf.core.options import Location, Locations, as_list, check_number, document_options, engine_options
from sail_pdf.core.spark.sessions import session
from sail_pdf.core.storage import absolute
from sail_pdf.search.build.sources import is_pages_table
from sail_pdf.search.demo import write_documents
from sail_pdf.search.query.querying import SearchIndex
from sail_pdf.search.store.index import Index

from .address import HOST, listen, private_folder
from .catalogue import Catalogues
from .pages import Pages
from .updating import Updating

DRAWING_SECONDS = 15
STOPPING_SECONDS = 8


def demo_folder() -> str:
    if not (folder := private_folder("demo") / "documents").exists():
        folder.mkdir()
        write_documents(folder.as_posix())
    return absolute(folder)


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
    workers: int | None = None,
    remote: str | None = None,
    say: Say = lambda _: None,
) -> Iterator[str]:
    """Gives the page's URL. The keywords are the flags of the serve command."""
    import uvicorn  # only this command needs it

    from .routes import Site, application

    check_number("--port", port or 0, 0, 65_535)
    given = list(map(absolute, as_list(inputs)))
    if pages and not given:
        raise UsageError("--pages needs an INPUT to read into it")
    given = given or ([] if index else [demo_folder()])
    with plain_errors(), ExitStack() as stack:
        tables = list(filter(is_pages_table, given))
        if documents := [own for own in given if own not in tables]:
            list_pdfs(documents, lambda _: None, pictures=pictures)  # a wrong input is told at once
        home = None if index and (pages or not documents) else private_folder(sorted(given))
        table_url, index_url = (absolute(own or f"{home}/{name}") for own, name in ((pages, "pages"), (index, "index")))
        if not given:
            Index.load(index_url)
        elif home:
            say(f"What is read is kept in {home}.")
        listener, token = listen(index_url, port, say)
        stack.enter_context(listener)
        options = engine_options(workers, remote, None)
        # A server of someone else's may drop an idle session, which a job mends only if the session is its own.
        shared = {"remote": remote} if remote else {"spark": stack.enter_context(session(options))}
        searched = SearchIndex(index_url, workers=workers, **shared)
        stack.callback(searched.close)
        stack.callback((run := run_named(uuid.uuid4().hex)).end)

        updating = None
        warming = threading.Thread(target=lambda: warm_up(searched, updating), daemon=True)
        stack.callback(lambda: warming.join(STOPPING_SECONDS) if warming.is_alive() else None)
        if given:
            reading = {"password": password, "pictures": pictures, "language": language}
            updating = Updating(documents, tables, table_url, index_url, reading, shared | {"workers": workers}, say)
            threading.Thread(target=updating.run, daemon=True).start()
            stack.callback(updating.done.wait, STOPPING_SECONDS)
            stack.callback(updating.stopped.set)
        warming.start()

        drawing = Pages(run, document_options(password, DRAWING_SECONDS))
        app = application(Site(searched, Catalogues(index_url), drawing, updating), listener.getsockname()[1], token)
        server = uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="off", ws="none", proxy_headers=False))
        (thread := threading.Thread(target=server.run, args=([listener],), daemon=True)).start()
        stack.callback(thread.join, 1)
        stack.callback(setattr, server, "should_exit", True)
        yield f"http://{HOST}:{listener.getsockname()[1]}/{token}/"


def warm_up(index: SearchIndex, updating: Updating | None) -> None:
    """So that the first question does not wait for the models."""
    if updating:
        updating.done.wait()
    with suppress(Error):
        if not (updating and updating.stopped.is_set()):
            index.search("the first question", distinct=True)
