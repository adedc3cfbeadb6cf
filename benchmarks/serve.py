"""`sensebeam serve` under load, with its rows checked against the tagger's."""

import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from itertools import chain

import click
import numpy as np
import orjson
import psutil

import sensebeam
from benchmarks.measure import print_table
from benchmarks.sweep import workloads
from sensebeam.cli.options.common import home_option
from sensebeam.home import Home

COMMAND = [sys.executable, "-c", "from sensebeam.cli import main; main()", "serve", "--port", "0"]
LOADS = [(1, 1), (1, 16), (100, 4)]  # sentences a request, and clients
HEADER = ["Sentences a request", "Clients", "Requests a second", "Median ms", "99% ms", "CPU ms"]


def client(port: int, requests: list[list[str]]) -> list[tuple[float, list[str], bytes]]:
    """Sends each request when the last is answered. Gives its seconds, texts and answer."""
    done = []
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        for texts in requests:
            start, body = time.perf_counter(), orjson.dumps({"texts": texts})
            connection.request("POST", "/tag", body, {"Content-Type": "application/json"})
            answer = connection.getresponse().read()
            done.append((time.perf_counter() - start, texts, answer))
    return done


@click.command(help=__doc__)
@click.option("--sentences", "count", default=10_000, show_default=True, help="For each load.")
@home_option
def main(count: int, home: Home) -> None:
    text = " ".join(" ".join(workloads(home)["documents"]).split())
    sentences = re.findall(r"(?<=\. )[A-Z][a-z][^.]{40,}\.(?= )", text)[:count]
    tagger = sensebeam.load(home=home.path)

    def measure(size: int, clients: int) -> list[object]:
        requests = [sentences[at : at + size] for at in range(0, len(sentences), size)]
        shares = [requests[each::clients] for each in range(clients)]
        start, cpu = time.perf_counter(), sum(server.cpu_times()[:2])
        with ThreadPoolExecutor(clients) as pool:
            done = list(chain.from_iterable(pool.map(partial(client, port), shares)))
        rate = round(len(done) / (time.perf_counter() - start))
        cpu = 1000 * (sum(server.cpu_times()[:2]) - cpu) / len(done)
        for _, texts, answer in done:
            words = [sensebeam.Word(**row) for row in orjson.loads(answer)["rows"]]
            assert words == list(chain.from_iterable(tagger.pipe(texts)))
        waits = np.percentile([1000 * seconds for seconds, _, _ in done], [50, 99]).tolist()
        return [size, clients, rate, *waits, f"{cpu:.2f}"]

    command = [*COMMAND, "--home", str(home.path)]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.findall(r":(\d+)/", server.stderr.readline())[0])
            print_table(HEADER, (measure(*load) for load in LOADS))
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
