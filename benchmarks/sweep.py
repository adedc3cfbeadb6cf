"""Times each path to the tagger, in turn with another checkout if one is given.

The texts are NLTK's ABC news and State of the Union addresses, on which no path was tuned.
`neural` is timed in homes that have an encoder.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.measure import print_table
from benchmarks.scale import repeated, write_texts
from sensebeam.api import batches
from sensebeam.cli.options.common import home_option
from sensebeam.home import Home
from sensebeam.options import Options
from sensebeam.resources.fetch.nltk_data import corpus_folder
from sensebeam.tagger import Tagger

ROOT = Path(__file__).parent.parent
SENTENCE = "The committee plans to take up the question of higher interest rates next week."
INTERFACES = {
    "bare": "Bare tagger",
    "tag_column": "`tag_column`",
    "pipe": "`pipe`",
    "TagSenses": "`TagSenses`",
    "spaCy": "spaCy component",
}
_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


class Checkout(NamedTuple):
    root: Path
    home: Path

    def start(self, *arguments: object, **streams: int) -> subprocess.Popen:
        """Python on this checkout, with its bytecode kept as an install's is."""
        changed = {"PYTHONPATH": str(self.root), "PYTHONDONTWRITEBYTECODE": ""}
        command = [sys.executable, "-P", *map(str, arguments)]
        return subprocess.Popen(command, env=os.environ | changed, text=True, **streams)

    def run(self, *arguments: object) -> float:
        """The wall seconds of a command."""
        project = tomllib.loads((self.root / "pyproject.toml").read_text())["project"]
        module, function = project["scripts"]["sensebeam"].split(":")
        code, start = f"from {module} import {function}; {function}()", time.perf_counter()
        command = self.start("-c", code, *arguments, "--home", self.home, stdout=subprocess.DEVNULL)
        if command.wait():
            raise click.ClickException(f"{arguments[0]} failed in {self.root}.")
        return time.perf_counter() - start


class Probes(NamedTuple):
    """Warm processes of `benchmarks/probe.py`."""

    processes: list[subprocess.Popen]

    @classmethod
    def of(cls, checkout: Checkout, method: str, count: int, stack: ExitStack) -> "Probes":
        arguments = ROOT / "benchmarks" / "probe.py", checkout.home, method
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return cls([stack.enter_context(checkout.start(*arguments, **pipes)) for _ in range(count)])

    def seconds(self, interface: str, path: Path) -> float:
        """One process's CPU time, or the mean wall time of several that run at once."""
        for process in self.processes:
            print(json.dumps([interface, str(path)]), file=process.stdin, flush=True)
        cpu, wall = zip(*(json.loads(p.stdout.readline()) for p in self.processes), strict=True)
        return cpu[0] if len(cpu) == 1 else sum(wall) / len(wall)


def workloads(home: Home) -> dict[str, list[str]]:
    news = (path.read_text("latin-1") for path in sorted(corpus_folder("abc", home).glob("*.txt")))
    addresses = sorted(corpus_folder("state_union", home).glob("*.txt"))
    texts = [*"\n\n".join(news).split("\n\n"), *(path.read_text("latin-1") for path in addresses)]
    random.Random(0).shuffle(texts)
    clauses = (part for text in texts for part in re.split(r"[.,]\s", text))
    return {"documents": texts, "short records": [part for part in clauses if 20 < len(part) < 80]}


class Sample(NamedTuple):
    path: Path  # a JSON list
    tokens: int

    @classmethod
    def of(cls, texts: list[str], tokens: int, home: Home, folder: Path) -> "Sample":
        texts, path = list(repeated(texts, tokens)), folder / f"{tokens}.json"
        path.write_text(json.dumps(texts))
        front_end = Tagger(home, Options("first-sense")).front_end
        return cls(path, sum(len(front_end.analyse(some)) for _, some in batches(texts)))


def in_turn(timers: Sequence[Callable[[], float]], rounds: int) -> list[float]:
    """Each one's least time."""
    times = [[timer() for timer in timers] for _ in range(rounds)]
    return list(map(min, zip(*times, strict=True)))


def row(path: str, name: str, tokens: int, seconds: Sequence[float]) -> list[object]:
    own, *others = seconds
    compared = [cell for other in others for cell in (f"{other:.2f}", f"{other / own:.2f}")]
    return [path, name, tokens, round(tokens / own), f"{own:.2f}", *compared]


class CorpusRun(NamedTuple):
    tokens: int
    seconds: float
    bare_rate: float  # tokens a second of two bare taggers, just before and after


def tag_corpus(checkout: Checkout, corpus: Path, sample: Sample) -> CorpusRun:
    with ExitStack() as stack, tempfile.TemporaryDirectory(dir=corpus.parent) as output:
        bare = partial(Probes.of(checkout, Options.method, 2, stack).seconds, "bare", sample.path)
        before = bare()
        seconds = checkout.run("tag-corpus", corpus, "--output", output, "--workers", 2)
        tokens = json.loads(Path(output, "_manifest.json").read_text())["counts"]["tokens"]
        return CorpusRun(tokens, seconds, 4 * sample.tokens / (before + bare()))


def interfaces(
    checkouts: list[Checkout], method: str, paths: dict[str, str], name: str, sample: Sample
) -> Iterator[list[object]]:
    with ExitStack() as stack:
        probes = [Probes.of(checkout, method, 1, stack) for checkout in checkouts]
        for interface, path in paths.items():
            timers = [partial(probe.seconds, interface, sample.path) for probe in probes]
            yield row(path, name, sample.tokens, in_turn(timers, 2))


@click.command(help=__doc__)
@click.option("--against", type=_FOLDER, help="Another checkout.")
@click.option("--against-home", type=_FOLDER, help="A home that it built.")
@click.option("--scale", default=1.0, help="Multiplies the size of each input.")
@home_option
def main(against: Path | None, against_home: Path | None, scale: float, home: Home) -> None:
    if bool(against) != bool(against_home):
        raise click.UsageError("Give both --against and --against-home.")
    checkouts = [Checkout(ROOT, home.path), *([Checkout(against, against_home)] if against else [])]
    cold = in_turn([partial(checkout.run, "tag", SENTENCE) for checkout in checkouts], 7)
    rows, costs = [row("`sensebeam tag`, cold", "a sentence", len(SENTENCE.split()) + 1, cold)], []
    with tempfile.TemporaryDirectory() as temporary:
        folder, inputs = Path(temporary), workloads(home)

        def sample(name: str, tokens: int) -> Sample:
            return Sample.of(inputs[name], int(tokens * scale), home, folder)

        for name, size in {"documents": 30_000_000, "short records": 6_000_000}.items():
            corpus = write_texts(repeated(inputs[name], int(size * scale)), folder / "corpus.jsonl")
            bare_sample = sample(name, 800_000)
            os.sync()  # or the first run would wait for the corpus to be written
            runs = [tag_corpus(checkout, corpus, bare_sample) for checkout in checkouts]
            tokens, seconds = runs[0].tokens, [run.seconds for run in runs]
            rows.append(row("`tag-corpus`, two workers", name, tokens, seconds))
            ratios = (run.seconds * run.bare_rate / tokens for run in runs)
            costs.append([name, *(round(100 * (ratio - 1)) for ratio in ratios)])
            rows += interfaces(checkouts, Options.method, INTERFACES, name, sample(name, 300_000))
        if able := list(takewhile(lambda each: Home(each.home).has("encoder"), checkouts)):
            paths = {"bare": "Bare `neural`"}
            rows += interfaces(able, "neural", paths, "documents", sample("documents", 25_000))
    other = ["The other's seconds", "Times as fast"] if against else []
    print_table(["Path", "Input", "Tokens", "Tokens a second", "Seconds", *other], rows)
    other = ["The other's"] if against else []
    print_table(["`tag-corpus` over two bare taggers", "Per cent", *other], costs)


if __name__ == "__main__":
    main()
