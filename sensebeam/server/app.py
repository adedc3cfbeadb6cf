"""The routes."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import orjson
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import JSONResponse

from sensebeam.api import SenseTagger, Word, word_dicts
from sensebeam.errors import SensebeamError
from sensebeam.options import Options
from sensebeam.server import limits
from sensebeam.server.batching import Batcher
from sensebeam.server.bodies import AtRequest, OffsetUnit, Refusal, Rows, TagRequest
from sensebeam.server.origins import SameOriginMiddleware
from sensebeam.server.page import page
from sensebeam.server.utf16 import from_utf16, rows_to_utf16

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")
THREADS = 4
SHORT_CHARACTERS = 2_000  # a few milliseconds: too little work to hand to a thread

_AT_COLUMNS = ("rank", "particle_start", "particle_end")
_ANSWERS: dict[int | str, dict[str, Any]] = {
    200: {"model": Rows},
    400: {"description": "The Host header names another server, or the body cannot be read."},
    403: {"model": Refusal, "description": "The request comes from another site's page."},
    413: {"description": "The body is too large."},
    415: {"model": Refusal, "description": "The body's type is not `application/json`."},
    422: {"model": Refusal, "description": "The body is not JSON of the right shape."},
    503: {"description": "The server is busy."},
}


def make_app(tagger: SenseTagger, hosts: Sequence[str] = LOOPBACK_NAMES) -> FastAPI:
    """It answers only to `hosts`, so that no site can point a name of its own at it."""
    app = FastAPI(
        title="sensebeam",
        version="1",  # of these routes
        description=f"Word senses for text. {limits.STATED}",
        max_body_size=limits.BODY_BYTES,
        exception_handlers={RequestValidationError: _malformed, SensebeamError: _mistaken},
        generate_unique_id_function=lambda route: route.name,
        docs_url=None,  # these two pages load their code from another site
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # which could hold text
    )
    app.add_middleware(SameOriginMiddleware)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False)
    options, batcher, threads = tagger.engine.options, Batcher(tagger), asyncio.Semaphore(THREADS)
    front_page = page(f"{tagger.engine.lexicon.title}, by {options.spec.name}")

    def is_short(texts: list[str]) -> bool:
        return not options.slow and len(texts) + sum(map(len, texts)) <= SHORT_CHARACTERS

    async def in_thread(request: Request, work: Callable[[], Response]) -> Response:
        async with threads:
            if await request.is_disconnected():  # it gave up while it waited
                return Response(status_code=503)
            return await asyncio.to_thread(work)

    @app.post("/tag", responses=_ANSWERS)
    async def tag(body: TagRequest, request: Request) -> Response:
        """A row for each word that has a sense, as `sensebeam tag --format jsonl` gives."""
        answer = partial(_answer, options, body.offset_unit, body.texts)
        if is_short(body.texts):
            return answer(await batcher.pipe(body.texts))
        return await in_thread(request, lambda: answer(tagger.pipe(body.texts)))

    @app.post("/at", responses=_ANSWERS)
    async def at(body: AtRequest, request: Request) -> Response:
        """A row for each sense of the word or multiword at an offset, best first.

        A split particle gives its verb. A place with no sense gives no rows.
        """

        def look_up() -> Response:
            text, unit = body.text, body.offset_unit
            offset = from_utf16(text, body.offset) if unit == "utf-16" else body.offset
            return _answer(options, unit, [text], [tagger.at(text, offset)], _AT_COLUMNS)

        return look_up() if is_short([body.text]) else await in_thread(request, look_up)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the models are loaded."""
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def index() -> Response:
        return front_page

    return app


def _answer(
    options: Options,
    unit: OffsetUnit,
    texts: list[str],
    words: Iterable[list[Word]],
    also: tuple[str, ...] = (),
) -> Response:
    rows = []
    for position, (text, own) in enumerate(zip(texts, words, strict=True)):
        found, doc_id = word_dicts(own, options, also), str(position)
        for row in found:
            row["doc_id"] = doc_id
        if unit == "utf-16":
            rows_to_utf16(found, text)
        rows += found
    return Response(orjson.dumps({"rows": rows}), media_type="application/json")


async def _malformed(request: Request, error: RequestValidationError) -> Response:
    """FastAPI's own answer quotes the body, which a client may log."""
    if isinstance(error.body, bytes):
        return JSONResponse({"detail": "Send the header Content-Type: application/json."}, 415)
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        detail = f"The body is not JSON, at character {first['loc'][1]}: {first['ctx']['error']}."
    else:
        detail = f"{'.'.join(map(str, first['loc']))}: {first['msg']}."
    return JSONResponse({"detail": detail}, 422)


async def _mistaken(request: Request, error: SensebeamError) -> Response:
    return JSONResponse({"detail": str(error)}, 422)
