"""The real server, on a free port of loopback, in a thread of this process."""

import socket
import threading
from contextlib import contextmanager
from typing import NamedTuple

import requests
import uvicorn

from sensebeam.server import process
from sensebeam.server.app import make_app


class Client(NamedTuple):
    port: int
    server: uvicorn.Server | None = None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def request(self, method, path, **arguments):
        with requests.Session() as session:
            session.trust_env = False  # no proxy
            return session.request(method, self.url + path, timeout=60, **arguments)

    def post(self, path, **arguments):
        return self.request("POST", path, **arguments)

    def rows(self, path, **body):
        answer = self.post(path, json=body)
        assert answer.status_code == 200, answer.text
        return answer.json()["rows"]

    def connect(self, sent=b""):
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=60)
        connection.sendall(sent)
        return connection


def raw_request(body, length=None):
    head = "POST /tag HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {length or len(body)}\r\n\r\n".encode() + body


@contextmanager
def serving(tagger):
    with process.listen("127.0.0.1", 0) as listener:
        server = process.make_server(make_app(tagger))
        client = Client(listener.getsockname()[1], server)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield client
        finally:
            server.should_exit = True
            thread.join()
