"""`sensebeam serve` as a process: where it listens, what it logs, and how it stops."""

import re
import signal
import socket
import sys
from contextlib import contextmanager
from subprocess import PIPE, STDOUT, Popen

import psutil
import pytest

from tests.installs import TAGGING, variables_with_only
from tests.servers import Client, raw_request

# With a fault whose message quotes the text, and less patience than the real one.
FAULTY = """
from sensebeam import api, cli
from sensebeam.server import process
api.SenseTagger.at = lambda self, text, offset: int(text)
process.GRACE_SECONDS = 0.1
cli.main()
"""


@pytest.fixture
def started(home, tmp_path):
    """Runs the command in the install for tagging alone, with the extra."""
    variables = variables_with_only([*TAGGING, "fastapi", "uvicorn"], tmp_path / "packages")

    @contextmanager
    def start(*arguments, code="from sensebeam.cli import main; main()"):
        command = [sys.executable, "-S", "-c", code, "serve", "--port", "0", "--home", home.path]
        with Popen([*command, *arguments], env=variables, stdout=PIPE, stderr=STDOUT) as server:
            try:
                line = server.stdout.readline().decode()
                port = re.match(r"Serving on http://127\.0\.0\.1:(\d+)/", line)
                assert port, line
                yield server, Client(int(port[1]))
            finally:
                server.kill()

    return start


def test_it_serves_on_loopback_and_finishes_its_requests_on_sigterm(started):
    with started("--top-k", "2", "--allow-host", "wsd.example") as (server, client):
        (listener,) = psutil.Process(server.pid).net_connections()
        assert listener.laddr.ip == "127.0.0.1"
        request = raw_request(b'{"texts": ["a bank"]}')
        with client.connect(request[:-1]) as unfinished, client.connect() as idle:
            assert [row["rank"] for row in client.rows("/tag", texts=["a bank"])] == [1, 2]
            assert len(client.rows("/at", text="a bank", offset=2)) == 10
            health = client.request("GET", "/health", headers={"Host": "wsd.example"})
            assert health.json() == {"status": "ok"}
            server.terminate()
            assert idle.recv(1) == b""
            unfinished.sendall(request[-1:])
            assert unfinished.recv(12) == b"HTTP/1.1 200"
        assert (server.wait(60), server.stdout.read()) == (0, b"")


def test_it_logs_no_text_and_ctrl_c_does_not_wait_for_a_stalled_client(started):
    with (
        started(code=FAULTY) as (server, client),
        client.connect(raw_request(b'{"texts": ["secret', 100)),
    ):
        assert client.rows("/tag?q=secret", texts=["secret"])
        assert client.request("GET", "/secret").status_code == 404
        assert client.post("/tag", json={"texts": "secret"}).status_code == 422
        fault = client.post("/at", json={"text": "secret", "offset": 0})
        assert (fault.status_code, "secret" in fault.text) == (500, False)
        assert client.rows("/tag", texts=["secret"])
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0
        log = server.stdout.read().decode()
    assert "ValueError" in log
    assert "secret" not in log
    assert "CancelledError" not in log


def test_a_port_that_is_taken_is_named(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        result = cli("serve", "--port", port := other.getsockname()[1], "--home", tmp_path)
    assert result.exit_code == 1
    assert f"Port {port} is taken. Choose another with --port." in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Run `sensebeam setup`"),
        ("--allow-host http://wsd.example", "Give no scheme or port"),
        ("--allow-host wsd.example:80", "Give no scheme or port"),
        ("--allow-host wsd.*", "is not a host's name"),
    ],
)
def test_a_mistake_gives_one_message(cli, tmp_path, arguments, message):
    result = cli("serve", "--port", 0, "--home", tmp_path, *arguments.split())
    assert result.exit_code > 0
    assert message in result.stderr
