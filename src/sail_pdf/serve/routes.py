"""What the server answers. All paths lie beneath the token."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from string import Template
from types import SimpleNamespace
from typing import Any
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.types import ASGIApp

from sail_pdf.core.errors import Error, plain_errors
from sail_pdf.core.storage import is_url
from sail_pdf.export.tables import as_csv
from sail_pdf.pages.types import Page
from sail_pdf.search.query.hits import Hit, Hits
from sail_pdf.search.query.printing import as_plain
from sail_pdf.search.query.querying import SearchIndex
from sail_pdf.viewer.picture import GONE, Shares, shares_of, upright_size

from .archive import ServedIndex
from .catalogue import Catalogue, IndexedPage
from .extracted import Extraction, ShownCell
from .failures import failures_in
from .guard import Guard
from .pages import PageFiles, original
from .updating import Updater

MOST_HITS, LONGEST_QUERY, MOST_PIXELS = 100, 2_000, 16e6
SMALLEST_PART = 1e-3  # of a page's width or height
MEDIA_TYPES = {"css": "text/css", "js": "text/javascript"}
STATIC = files("sail_pdf.serve.static")

Handler = Callable[[Request], Response]


def number(request: Request, name: str, least: float, most: float, default: float) -> float:
    try:
        value = float(request.query_params.get(name, default))
    except ValueError:
        value = float("nan")
    if not least <= value <= most:
        raise HTTPException(400, f"{name} must be a number from {least:g} to {most:g}")
    return value


@dataclass
class Site:
    index: SearchIndex
    archive: ServedIndex
    files: PageFiles
    extraction: Extraction
    updater: Updater

    def status(self, request: Request) -> Response:
        work = self.updater.status()  # first, so that an update that has ended is in the catalogue
        catalogue = self.archive.current()
        places = {"root": catalogue.root, "folders": catalogue.folders, "kept": self.archive.kept}
        return JSONResponse(catalogue.counts | work | places | {"version": catalogue.version})

    def failures(self, request: Request) -> Response:
        return JSONResponse([failure._asdict() for failure in failures_in(self.archive.current())])

    def search(self, request: Request) -> Response:
        query, given_folder = (request.query_params.get(name, "") for name in ("q", "folder"))
        if not query.strip() or len(query) > LONGEST_QUERY:
            raise HTTPException(400, f"q must have from 1 to {LONGEST_QUERY:,} characters")
        k, catalogue = int(number(request, "k", 1, MOST_HITS, 10)), self.archive.current()
        if not catalogue.documents:
            return JSONResponse({"hits": [], "notices": ["Nothing has been indexed yet."], "poor": False})
        folder = catalogue.whole_folder(given_folder) if given_folder else None
        if given_folder and not folder:
            raise HTTPException(404, f"no document lies in {given_folder}")
        hits = self.hits_that_exist(query, k, folder=folder, distinct=request.query_params.get("distinct") != "0")
        catalogue = self.archive.current()
        found = [
            as_plain(hit) | {"marks": marks, "shares": boxes_of(hit, catalogue)}
            for hit, marks in zip(hits, hits.marks, strict=True)
        ]
        return JSONResponse({"hits": found, "notices": hits.notices, "poor": hits.are_poor})

    def hits_that_exist(self, query: str, k: int, **flags: Any) -> Hits:
        """Search again for as long as a hit's file turns out to be gone."""
        while True:
            hidden = self.archive.hidden()
            hits = self.index.search(query, k, without=hidden, **flags)
            paths = {path for hit in hits for path in (hit.path, *hit.also_in)}
            self.archive.check(path for path in paths if not is_url(path))  # a store would slow every search
            if paths.isdisjoint(self.archive.hidden()):
                return hits

    def page_of(self, request: Request) -> tuple[Catalogue, IndexedPage]:
        """Find the page that a request names, under its file's new path if that has moved."""
        path = self.archive.whereabouts(request.query_params.get("path", ""))
        if path is None:
            raise HTTPException(404, "the file has been deleted or moved")
        catalogue = self.archive.current()
        page = catalogue.page(path, int(number(request, "page", 1, 1e9, 1)))
        if page is None:
            cause = "the file has no such page" if path in catalogue.paths else "the file is not in the index"
            raise HTTPException(404, cause)
        return catalogue, page

    def page(self, request: Request) -> Response:
        catalogue, page = self.page_of(request)
        try:
            (width, height), problem = self.files.size(page), None
        except Error as error:
            (width, height), problem = (1, 1), str(error)
        width, height = upright_size(Page(width=width, height=height, rotation=page.rotation))
        return JSONResponse(
            {
                "path": page.path,
                "file": page.doc,
                "page": page.page,
                "last_page": catalogue.last_page(page.path),
                "label": page.label,
                "status": page.status,
                "title": page.title,
                "modified": page.modified and page.modified.isoformat(),
                "text": catalogue.text_of(page),
                "width": width,
                "height": height,
                "problem": problem,
                "has_original": problem != GONE,
            }
        )

    def picture(self, request: Request) -> Response:
        _, page = self.page_of(request)
        x, y = (number(request, name, 0, 1, 0) for name in ("x", "y"))
        width, height = (number(request, name, SMALLEST_PART, 1, 1) for name in ("width", "height"))
        picture = self.files.picture(
            page, number(request, "pixels", 1e3, MOST_PIXELS, 2e6), Shares(x, y, width, height)
        )
        return Response(picture, media_type="image/jpeg")

    def tables(self, request: Request) -> Response:
        return JSONResponse([list(map(cell_json, cells)) for cells in self.extraction.tables(*self.page_of(request))])

    def fields(self, request: Request) -> Response:
        return JSONResponse([field._asdict() for field in self.extraction.fields(*self.page_of(request))])

    def table_csv(self, request: Request) -> Response:
        catalogue, indexed = self.page_of(request)
        page = self.extraction.page(catalogue, indexed)
        tables = [block.cells for block in page.blocks or () if block.cells]
        if not tables:
            raise HTTPException(404, "the page has no table")
        chosen = int(number(request, "table", 1, len(tables), 1))
        name = f"{indexed.doc.rpartition('.')[0]}-page-{indexed.page}-table-{chosen}.csv"
        data = as_csv(tables[chosen - 1], page.words_of)
        return Response(data, headers=named("attachment", name), media_type="text/csv")

    def original(self, request: Request) -> Response:
        _, page = self.page_of(request)
        kind, pieces = original(page.path)
        # A browser's own viewer does not run under the page's policy.
        headers = named("inline", page.doc) | {"Content-Security-Policy": "frame-ancestors 'none'"}
        return StreamingResponse(pieces, headers=headers, media_type=kind)


def boxes_of(hit: Hit, catalogue: Catalogue) -> list[Shares]:
    page = catalogue.page(hit.path, hit.page)
    if page is None:
        return []
    return list(filter(None, (shares_of(SimpleNamespace(**box), page.shape) for box in hit.boxes)))


def cell_json(shown: ShownCell) -> dict[str, Any]:
    judged = shown._asdict()
    return judged.pop("cell")._asdict() | judged


def named(disposition: str, name: str) -> dict[str, str]:
    return {"Content-Disposition": f"{disposition}; filename*=UTF-8''{quote(name, safe='')}"}


def refusal(request: Request, cause: str, status: int) -> Response:
    """Programs get JSON. Someone who has followed a link gets a page."""
    if "text/html" in request.headers.get("accept", "") and "/api/" not in request.url.path:
        page = Template(STATIC.joinpath("refusal.html").read_text("utf-8"))
        return HTMLResponse(page.substitute(cause=escape(cause)), status)
    return JSONResponse({"error": cause}, status)


def answering(handler: Handler) -> Handler:
    def answer(request: Request) -> Response:
        try:
            with plain_errors():
                return handler(request)
        except HTTPException as error:
            return refusal(request, error.detail, error.status_code)
        except Error as error:
            return refusal(request, str(error), 409)

    return answer


def one_at_a_time(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
    """Queue the requests, and skip those that the browser has given up meanwhile."""
    turn = asyncio.Lock()

    async def answer(request: Request) -> Response:
        await request.body()  # or the end of the body would hide that of the connection
        async with turn:
            if await request.is_disconnected():
                return Response(status_code=204)
            return await run_in_threadpool(handler, request)

    return answer


def static_routes() -> list[Route]:
    def route(path: str, text: str, kind: str) -> Route:
        return Route(path, lambda _: Response(text, media_type=kind))

    routes = [route("/", STATIC.joinpath("search.html").read_text("utf-8"), "text/html")]
    for file in [*STATIC.iterdir(), *files("sail_pdf.viewer").iterdir()]:
        kind = MEDIA_TYPES.get(file.name.rpartition(".")[2])
        if kind:
            routes.append(route(f"/{file.name}", file.read_text("utf-8"), kind))
    return routes


def application(site: Site, port: int, token: str) -> ASGIApp:
    routes = [
        Route("/api/status", answering(site.status)),
        Route("/api/failures", answering(site.failures)),
        Route("/api/search", one_at_a_time(answering(site.search))),
        Route("/api/page", answering(site.page)),
        Route("/api/tables", answering(site.tables)),
        Route("/api/fields", answering(site.fields)),
        Route("/picture", answering(site.picture)),
        Route("/table.csv", answering(site.table_csv)),
        Route("/original", answering(site.original)),
        *static_routes(),
    ]
    return Guard(Starlette(routes=[Mount(f"/{token}", routes=routes)]), port, token)
