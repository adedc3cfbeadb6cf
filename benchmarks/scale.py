"""How `tag-corpus` scales with the corpus and the workers.

The corpus is JSON Lines of NLTK's Reuters articles and Gutenberg passages, repeated to size.
"""

import functools
import itertools
import json
import random
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import click
import psutil

from benchmarks.measure import print_table
from sensebeam.cli.options.common import choice, home_option
from sensebeam.home import Home
from sensebeam.options import METHODS, Options
from sensebeam.resources.fetch.nltk_data import corpus_folder

# A shell's background job passes on that Ctrl-C is ignored, hence the first statement.
_MAIN = (
    "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    "from sensebeam.cli import main; main()"
)
COMMAND = [sys.executable, "-c", _MAIN, "tag-corpus"]
_CHARACTERS_A_TOKEN = 5.09
_PASSAGE_PARAGRAPHS = 10


class Measured(NamedTuple):
    tokens: int
    seconds: float
    cpu_seconds: float
    driver_bytes: int
    worker_bytes: int


@functools.cache
def _texts(home: Home) -> list[str]:
    reuters = sorted(corpus_folder("reuters", home).glob("t*/[0-9]*"))
    texts = [path.read_text("latin-1") for path in reuters]
    for path in sorted(corpus_folder("gutenberg", home).glob("*.txt")):
        paragraphs = path.read_text("latin-1").split("\n\n")
        for start in range(0, len(paragraphs), _PASSAGE_PARAGRAPHS):
            texts.append("\n\n".join(paragraphs[start : start + _PASSAGE_PARAGRAPHS]))
    random.Random(0).shuffle(texts)
    return texts


def repeated(texts: Sequence[str], tokens: int) -> Iterator[str]:
    left = tokens * _CHARACTERS_A_TOKEN
    for text in itertools.cycle(texts):
        yield text
        if (left := left - len(text)) < 0:
            return


def sample_texts(home: Home, tokens: int) -> Iterator[str]:
    return repeated(_texts(home), tokens)


def write_texts(texts: Iterable[str], path: Path) -> Path:
    with path.open("w") as stream:
        for number, text in enumerate(texts):
            print(json.dumps({"id": number, "text": text}), file=stream)
    return path


def write_corpus(home: Home, tokens: int, path: Path) -> Path:
    return write_texts(sample_texts(home, tokens), path)


def run_command(corpus: Path, home: Home, method: str, workers: int) -> Measured:
    """The whole command, start-up included. Memory is sampled five times a second."""
    output = corpus.with_name("output")
    command = [*COMMAND, corpus, "--output", output, "--overwrite"]
    command += ["--home", home.path, "--method", method, "--workers", str(workers)]
    start, cpu = time.monotonic(), sum(psutil.Process().cpu_times()[2:4])
    peaks: dict[int, int] = {}
    with psutil.Popen(command) as driver:
        while driver.poll() is None:
            with suppress(psutil.NoSuchProcess):
                for process in (driver, *driver.children()):
                    peaks[process.pid] = max(peaks.get(process.pid, 0), process.memory_info().rss)
            time.sleep(0.2)
    seconds, cpu = time.monotonic() - start, sum(psutil.Process().cpu_times()[2:4]) - cpu
    if driver.returncode:
        raise click.ClickException("tag-corpus failed.")
    tokens = json.loads((output / "_manifest.json").read_text())["counts"]["tokens"]
    return Measured(tokens, seconds, cpu, peaks.pop(driver.pid), max(peaks.values(), default=0))


@click.command()
@click.option("--method", type=choice(METHODS), default=Options.method, show_default=True)
@click.option("--small", default=10.0, show_default=True, help="Millions of tokens.")
@click.option("--large", default=100.0, show_default=True, help="Millions of tokens.")
@click.option("--alone", default=10.0, show_default=True, help="Millions, for one worker.")
@home_option
def main(method: str, small: float, large: float, alone: float, home: Home) -> None:
    runs = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, millions, workers in (
            ("One worker, start-up only", 0.001, 1),
            ("One worker", alone, 1),
            ("Two workers, small", small, 2),
            ("Two workers, large", large, 2),
        ):
            corpus = write_corpus(home, int(millions * 1e6), Path(folder, "corpus.jsonl"))
            runs[name] = run_command(corpus, home, method, workers)
    print_table(
        [method, "Tokens", "Seconds", "CPU seconds", "Tokens a second", "Driver MB", "Worker MB"],
        (
            (name, *run[:3], round(run.tokens / run.seconds), *(n >> 20 or "" for n in run[3:]))
            for name, run in runs.items()
        ),
    )
    print_table(["Measure", "Ratio"], ((name, f"{r:.2f}") for name, r in _ratios(*runs.values())))


def _ratios(*runs: Measured) -> Iterator[tuple[str, float]]:
    start_up, one, small, large = runs

    def rate(run: Measured) -> float:
        return run.tokens / run.seconds

    # Start-up would weigh more on the shorter run, so one worker's time is carried to full size.
    one_on_large = start_up.seconds + (one.seconds - start_up.seconds) * large.tokens / one.tokens
    yield "Time a token, large to small", rate(small) / rate(large)
    yield "Driver's peak memory, large to small", large.driver_bytes / small.driver_bytes
    yield "A worker's peak memory, large to small", large.worker_bytes / small.worker_bytes
    yield "Speed, two workers to one", one_on_large / large.seconds


if __name__ == "__main__":
    main()
