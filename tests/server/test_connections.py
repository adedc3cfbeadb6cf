"""The server stays up, and frees its connections, whatever clients do."""

import json
import socket
import struct
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from starlette.responses import Response

import sensebeam
from sensebeam.server import app, limits
from tests.servers import raw_request, serving

LONG = "Dogs bark. " * (app.SHORT_CHARACTERS // 10)
REQUEST = raw_request(json.dumps({"texts": [LONG]}).encode())


@pytest.fixture
def tagger(home):
    return sensebeam.load(home=home.path)


@pytest.fixture
def held(tagger, monkeypatch):
    """Long texts wait in the tagger until `held.go` is set. `held.calls` lists them."""
    held = SimpleNamespace(calls=[], go=threading.Event())

    def pipe(texts, pipe=tagger.pipe):
        if texts == [LONG]:
            held.calls.append(texts)
            assert held.go.wait(60)
        return pipe(texts)

    monkeypatch.setattr(tagger, "pipe", pipe)
    return held


def wait_until(condition):
    end = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.01)


def wait_for_connections(client, count):
    wait_until(lambda: len(client.server.server_state.connections) == count)


def test_past_the_limit_on_connections_requests_are_refused_until_some_close(tagger):
    with serving(tagger) as client, ExitStack() as stack:
        for _ in range(limits.CONNECTIONS - 1):
            stack.enter_context(client.connect())
        assert client.rows("/tag", texts=["dog"])
        wait_for_connections(client, limits.CONNECTIONS - 1)
        stack.enter_context(client.connect())
        assert client.post("/tag", json={"texts": ["dog"]}).status_code == 503
        stack.close()
        wait_for_connections(client, 0)
        assert client.rows("/tag", texts=["dog"])


def test_slow_clients_are_cut_off(tagger, monkeypatch):
    monkeypatch.setattr(limits, "CLIENT_SECONDS", 0.3)
    monkeypatch.setattr(app, "_answer", lambda *_: Response(bytes(30_000_000)))  # past any buffer
    silent, in_head, in_body, refused = b"", REQUEST[:30], REQUEST[:-9], raw_request(b"{", 10**9)
    with serving(tagger) as client, ExitStack() as stack:
        client.server.config.timeout_keep_alive = 600
        for sent in (silent, in_head, in_body, refused, REQUEST, REQUEST * 3):  # none reads
            stack.enter_context(client.connect(sent))
        with client.connect(REQUEST[:-2000]) as dripping, pytest.raises(ConnectionError):
            for byte in REQUEST[-2000:]:
                dripping.send(bytes([byte]))
                time.sleep(0.02)
        wait_for_connections(client, 0)


def test_the_servers_own_time_does_not_count_against_a_client(tagger, held, monkeypatch):
    monkeypatch.setattr(limits, "CLIENT_SECONDS", 0.5)
    tagger.tag(LONG)  # its first use holds the GIL for long
    with serving(tagger) as client, client.connect(REQUEST) as waiting:
        wait_until(lambda: held.calls)
        with client.connect() as silent:
            assert silent.recv(1) == b""  # so the time allowed has passed
        held.go.set()
        assert waiting.recv(12) == b"HTTP/1.1 200"


def test_long_requests_hold_up_no_short_one_and_are_skipped_once_dropped(tagger, held):
    with serving(tagger) as client, ThreadPoolExecutor(app.THREADS) as pool:
        answers = [pool.submit(client.rows, "/tag", texts=[LONG]) for _ in range(app.THREADS)]
        wait_until(lambda: len(held.calls) == app.THREADS)
        with client.connect(REQUEST):  # it waits for a thread
            assert client.rows("/tag", texts=["dog"])
        wait_for_connections(client, app.THREADS)
        held.go.set()
        assert all(answer.result() for answer in answers)
    assert len(held.calls) == app.THREADS


def test_dropped_and_garbled_requests_do_no_harm(tagger, caplog):
    caplog.set_level("ERROR")
    with serving(tagger) as client:
        for sent in (b"", REQUEST[:30], REQUEST[:-9], REQUEST):
            client.connect(sent).close()
            with client.connect(sent) as reset:
                reset.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        chunked = REQUEST.partition(b"Content-Length")[0] + b"Transfer-Encoding: chunked\r\n\r\n"
        for sent in (b"\x16\x03\x01 hello\r\n\r\n", chunked + b"zz\r\n", b"GET /" + b"a" * 20_000):
            with client.connect(sent) as connection:
                assert connection.recv(12) == b"HTTP/1.1 400"
        assert client.rows("/tag", texts=["dog"])
        wait_for_connections(client, 0)
    assert caplog.text == ""
