"""A web server on loopback, which can refuse, break off and resume."""

import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from sensebeam.resources.fetch import download as downloads


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, body = self.server, self.server.files.get(self.path)
        if server.refusals:
            return self.send_error(server.refusals.pop())
        if body is None:
            return self.send_error(404)
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if server.ranges else 0
        server.asked.append((self.path, start))
        if start >= len(body):
            return self.send_error(416)
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body) - start))
        self.end_headers()
        self.wfile.write(body[start:][: server.cut_after])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch, request, tmp_path_factory):
    """With the parameter "https", its certificate is signed by the file `authority`."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloads, "RETRY", downloads.RETRY.new(backoff_factor=0))
    scheme = getattr(request, "param", "http")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked, server.ranges, server.cut_after = {}, [], True, None
        server.refusals, server.url = [], f"{scheme}://127.0.0.1:{server.server_port}"
        if scheme == "https":
            authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            authority.issue_cert("127.0.0.1").configure_cert(context)
            server.socket = context.wrap_socket(server.socket, server_side=True)
            server.authority = tmp_path_factory.mktemp("authority") / "certificate.pem"
            authority.cert_pem.write_to_path(server.authority)
        monkeypatch.setenv("SENSEBEAM_MIRROR", f"{server.url}/channel/")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()
