"""Who may use the server: only its own pages, under its own names, and with its key."""

import re
import secrets
from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOCAL_NAMES = ("127.0.0.1", "localhost", "[::1]")
_MOST_BYTES = 16_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    """This refuses a request, or passes it on to an application."""

    def __init__(self, application: ASGIApp, names: Collection[str], root: str) -> None:
        self._application, self._names, self._root = application, names, root

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._application)(scope, receive, with_headers)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        # Another site can point its own name at this machine, and would then be its own origin.
        if re.sub(r":\d*$", "", host) not in self._names:
            return PlainTextResponse("This server answers only at the address it printed.", 403)
        is_own = headers.get("origin", f"http://{host}") == f"http://{host}"
        is_a_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
        is_fetched = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        if not is_own or (is_fetched and not is_a_link):
            return PlainTextResponse("This server answers only its own pages.", 403)
        begins = f"{scope['path']}/"[: len(self._root)]
        if not secrets.compare_digest(begins.encode(), self._root.encode()):
            return PlainTextResponse("Use the whole address that was printed, with its key.", 403)
        size = len(scope["query_string"]) + int(headers.get("content-length", 0))
        if size > _MOST_BYTES or "transfer-encoding" in headers:
            words = f"That request is too large: keep it under {_MOST_BYTES:,} bytes."
            return PlainTextResponse(words, 413)
        return None
