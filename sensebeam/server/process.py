"""The server's process: its socket, its log, and how it stops."""

import asyncio
import errno
import logging
import signal
import socket
import traceback
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from sensebeam.errors import SensebeamError
from sensebeam.server import limits
from sensebeam.server.deadline import DeadlineMiddleware, TimedConnection

GRACE_SECONDS = 5  # for the requests in hand; Docker kills after 10


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SensebeamError(f"Port {port} is taken. Choose another with --port.") from None
        raise SensebeamError(f"Check --host and --port: {error.strerror}.") from None
    # asyncio sets this only on sockets of its own. Without it each answer waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def make_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        DeadlineMiddleware(app),
        http=TimedConnection,
        ws="none",
        lifespan="off",
        proxy_headers=False,
        limit_concurrency=limits.CONNECTIONS + 1,  # the first that it refuses
        timeout_graceful_shutdown=GRACE_SECONDS,
        access_log=False,  # a URL may hold text
        log_config=None,
    )
    return uvicorn.Server(config)


class _NoMessages(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        """Where it was raised, and its type. Its message may quote a user's text."""
        return "".join([*traceback.format_tb(ei[2]), ei[0].__name__])


def log_without_text() -> None:
    """Only the server's own faults are logged: a client learns of its mistakes from the answer."""
    handler = logging.StreamHandler()
    handler.setFormatter(_NoMessages("%(asctime)s %(message)s"))
    handler.addFilter(lambda r: not (r.exc_info and r.exc_info[0] is asyncio.CancelledError))
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)


def stop_on_signals(server: uvicorn.Server) -> None:
    """uvicorn raises its signal again once it has stopped, which would give a failing exit code."""

    def stop(number: int, frame: object) -> None:
        server.should_exit = True
        signal.signal(number, signal.SIG_DFL)  # so that a second one does not wait

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
