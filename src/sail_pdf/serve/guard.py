"""Let in only the requests that name this machine, and know the token."""

import secrets
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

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
