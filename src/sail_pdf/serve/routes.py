"""What the server answers. All paths lie beneath the token."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from typing import Any
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sail_pdf.core.errors import Error, plain_errors
from sail_pdf.core.isolation.workers import Row
from sail_pdf.export.tables import as_csv
from sail_pdf.search.query.printing import as_plain
from sail_pdf.search.query.querying import SearchIndex
from sail_pdf.viewer.assets import with_viewer
from sail_pdf.viewer.picture import WHOLE, upright_box

from .catalogue import Catalogues
from .pages import Pages, original
from .updating import Updating

MOST_HITS, LONGEST_QUERY, MOST_PIXELS = 100, 2_000, 16e6
POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
POLICY += "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
HEADERS = {"X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer", "Cache-Control": "no-store"}


@dataclass
class Guard:
    """A web page elsewhere can send requests here, and can point a name of its own at this machine."""

    app: ASGIApp
    port: int
    token: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in (HEADERS | {"Content-Security-Policy": POLICY}).items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        is_ours = Headers(scope=scope).get("host") in (f"127.0.0.1:{self.port}", f"localhost:{self.port}")
        given = scope["path"].removeprefix("/").partition("/")[0]
        is_allowed = is_ours and secrets.compare_digest(given.encode(errors="replace"), self.token.encode())
        refusal = PlainTextResponse("Open the address that sail-pdf-search serve has printed.", 403)
        await (self.app if is_allowed else refusal)(scope, receive, with_headers)


def number(request: Request, name: str, least: float, most: float, default: float | None = None) -> float:
    try:
        if least <= (value := float(request.query_params.get(name, default))) <= most:  # type: ignore[arg-type]
            return value
    except (TypeError, ValueError):
        pass
    raise HTTPException(400, f"{name} must be a number from {least:g} to {most:g}")


@dataclass
class Site:
    index: SearchIndex
    catalogues: Catalogues
    pages: Pages
    updating: Updating | None

    def status(self, request: Request) -> Response:
        is_updating = (
            self.updating is not None and not self.updating.done.is_set()
        )  # first: the index may then be newer
        catalogue, counts = self.catalogues.current(), dict(self.updating.counts) if self.updating else {}
        held = {"documents": catalogue.documents, "pages": len(catalogue.pages), **catalogue.gaps()}
        steps = {step: {"done": own.done, "total": own.total} for step, own in counts.items()}
        work = {"updating": is_updating, "steps": steps, "errors": self.updating.errors if self.updating else []}
        return JSONResponse(held | work | {"root": catalogue.root, "folders": catalogue.folders})

    def search(self, request: Request) -> Response:
        query, folder = (request.query_params.get(name, "") for name in ("q", "folder"))
        if not query.strip() or len(query) > LONGEST_QUERY:
            raise HTTPException(400, f"q must have from 1 to {LONGEST_QUERY:,} characters")
        catalogue, k = self.catalogues.current(), int(number(request, "k", 1, MOST_HITS, 10))
        if folder and folder not in catalogue.folders:
            raise HTTPException(404, f"no document lies in {folder}")
        if not catalogue.documents:
            return JSONResponse({"hits": [], "notices": ["Nothing has been indexed yet."], "poor": False})
        distinct = request.query_params.get("distinct") != "0"
        hits = self.index.search(query, k, path=catalogue.root + folder if folder else None, distinct=distinct)
        found: list[Row] = [as_plain(hit) | {"marks": marks} for hit, marks in zip(hits, hits.marks, strict=True)]
        for hit in found:
            page = catalogue.page(hit["path"], hit["page"])
            boxes = hit["boxes"] if page and page["width"] else []
            hit["shares"] = [upright_box(list(own.values()), size_of(page), turn_of(page)) for own in boxes if page]
        return JSONResponse({"hits": found, "notices": hits.notices, "poor": hits.are_poor})

    def page_of(self, request: Request) -> Row:
        path, page = request.query_params.get("path", ""), int(number(request, "page", 1, 1e9, 1))
        if found := self.catalogues.current().page(path, page):
            return found
        raise HTTPException(404, "the index has no such page")

    def page(self, request: Request) -> Response:
        page, catalogue, problem = self.page_of(request), self.catalogues.current(), None
        try:
            size = self.pages.look(page)["size"]
        except Error as error:
            size, problem = (1, 1), str(error)
        width, height = size[:: -1 if turn_of(page) % 180 else 1]
        told = {name: page[name] for name in ("path", "page", "label", "status", "title")} | {"file": page["doc"]}
        told |= {"last_page": catalogue.last_page(page["path"]), "text": catalogue.text_of(page)}
        return JSONResponse(told | {"width": width, "height": height, "problem": problem})

    def picture(self, request: Request) -> Response:
        page, pixels = self.page_of(request), number(request, "pixels", 1e3, MOST_PIXELS, 2e6)
        sides = zip(("x", "y", "width", "height"), (0, 0, 1e-3, 1e-3), WHOLE, strict=True)
        part = tuple(number(request, name, least, 1, whole) for name, least, whole in sides)
        return Response(
            self.pages.look(page, pixels=pixels, part=part, rotation=turn_of(page))["picture"], media_type="image/jpeg"
        )

    def tables(self, request: Request) -> Response:
        return JSONResponse([[cell._asdict() for cell in own] for own in self.pages.tables_on(self.page_of(request))])

    def table_csv(self, request: Request) -> Response:
        tables = self.pages.tables_on(page := self.page_of(request))
        chosen = int(number(request, "table", 1, len(tables), 1))
        name = f"{page['doc'].rpartition('.')[0]}-page-{page['page']}-table-{chosen}.csv"
        return Response(as_csv(tables[chosen - 1]), headers=named("attachment", name), media_type="text/csv")

    def original(self, request: Request) -> Response:
        kind, pieces = original((page := self.page_of(request))["path"])
        # A browser's own viewer does not run under the page's policy.
        headers = named("inline", page["doc"]) | {"Content-Security-Policy": "frame-ancestors 'none'"}
        return StreamingResponse(pieces, headers=headers, media_type=kind)


def size_of(page: Row) -> tuple[float, float]:
    return page["width"], page["height"]


def turn_of(page: Row) -> int:
    return page["rotation"] or 0


def named(how: str, name: str) -> dict[str, str]:
    return {"Content-Disposition": f"{how}; filename*=UTF-8''{quote(name, safe='')}"}


def answering(handler: Callable[[Request], Response]) -> Callable[[Request], Response]:
    def answer(request: Request) -> Response:
        try:
            with plain_errors():
                return handler(request)
        except HTTPException as refusal:
            return JSONResponse({"error": refusal.detail}, refusal.status_code)
        except Error as error:
            return JSONResponse({"error": str(error)}, 409)

    return answer


def application(site: Site, port: int, token: str) -> ASGIApp:
    def asset(text: str, kind: str) -> Callable[[Request], Response]:
        return lambda _: Response(text, media_type=kind)

    handlers: dict[str, Any] = {
        "/": asset(files(__package__).joinpath("search.html").read_text("utf-8"), "text/html"),
        "/search.css": asset(with_viewer(__package__, "search.css"), "text/css"),
        "/search.js": asset(with_viewer(__package__, "search.js"), "text/javascript"),
        **{f"/api/{own.__name__}": own for own in (site.status, site.search, site.page, site.tables)},
        **{"/picture": site.picture, "/table.csv": site.table_csv, "/original": site.original},
    }
    routes = [Route(path, answering(handler)) for path, handler in handlers.items()]
    return Guard(Starlette(routes=[Mount(f"/{token}", routes=routes)]), port, token)
