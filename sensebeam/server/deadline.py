"""Cuts off slow clients, on which uvicorn would wait for ever while they hold its connections."""

import asyncio
from dataclasses import dataclass
from typing import Any

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from sensebeam.server import limits


class TimedConnection(H11Protocol):
    """Has a clock, which `DeadlineMiddleware` stops while it is the server's turn."""

    def __init__(self, app_state: dict[str, Any], **others: Any) -> None:
        super().__init__(app_state=app_state | {"connection": self}, **others)

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._clock = self.loop.call_later(limits.CLIENT_SECONDS, transport.abort)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self.stop_clock()

    def stop_clock(self) -> None:
        self._clock.cancel()

    def restart_clock(self) -> None:
        self.stop_clock()
        if not self.transport.is_closing():
            self._clock = self.loop.call_later(limits.CLIENT_SECONDS, self.transport.abort)


@dataclass
class DeadlineMiddleware:
    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection: TimedConnection = scope["state"]["connection"]

        async def timed_receive() -> Message:
            message = await receive()
            if not message.get("more_body"):
                connection.stop_clock()
            return message

        async def timed_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                connection.restart_clock()
            await send(message)

        await self.app(scope, timed_receive, timed_send)
