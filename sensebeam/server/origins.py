"""Refuses requests that a browser makes for another site's page."""

from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

_REFUSAL = JSONResponse({"detail": "Other sites' pages may not call this server."}, 403)


@dataclass
class SameOriginMiddleware:
    """CORS alone would hide the answer from such a page, but still do the work."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (_REFUSAL if _is_foreign(Headers(scope=scope)) else self.app)(scope, receive, send)


def _is_foreign(headers: Headers) -> bool:
    # The browser's own verdict comes first, since a proxy may have rewritten Host.
    if "origin" not in headers or headers.get("sec-fetch-site") == "same-origin":
        return False
    return headers["origin"].partition("://")[2] != headers.get("host", "").lower()
