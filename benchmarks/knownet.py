"""What is gained by learning from untagged text: edges, Tables 5.5 and 5.7, and domains.

The home is not changed. For the thesis's tables, use one built with the open sources.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

import click
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.measure import eval_option, print_table
from benchmarks.roberts_tables import (
    CARRIED,
    DOMAINS,
    RATIOS,
    SETS,
    Indexes,
    Task,
    beside,
    p_value,
)
from sensebeam.adaptation.learning import learn_edges
from sensebeam.adaptation.options import DEFINITIONS, Learning
from sensebeam.adaptation.tally import Counts
from sensebeam.cli.options.common import choice, home_option, sources_option
from sensebeam.evaluation.answers import Answers, answer_rows
from sensebeam.evaluation.reports import evaluate_set
from sensebeam.evaluation.scoring import Report, judge, summarise
from sensebeam.evaluation.sets import EvaluationSet, prepared
from sensebeam.graph.assembly import add_sources
from sensebeam.graph.graph import Graph
from sensebeam.graph.links import Links
from sensebeam.home import Home, Recipe
from sensebeam.options import Options
from sensebeam.pipelines.adapt import adapt
from sensebeam.pipelines.build_knownet import Inputs, count_corpus, open_teacher
from sensebeam.pipelines.runner import Runner
from sensebeam.pipelines.train_models import train_models, training_job
from sensebeam.resources.corpus.options import InputOptions
from sensebeam.resources.fetch.nltk_data import corpus_folder
from sensebeam.resources.tagged.evaluation_sets import open_evaluation_set
from sensebeam.resources.wordnets.versions import Versions
from sensebeam.tagger import Tagger
from sensebeam.tokens import with_columns
from sensebeam.wordnet.lexicon import Lexicon
from sensebeam.wordnet.versions import BASE

SECTIONS = ("ssi", "hybrid", "thesis", "domain", "scale")
CORPORA = {
    "reuters": "t*/[0-9]*",
    "abc": "*.txt",
    "gutenberg": "*.txt",
    "movie_reviews": "*/*.txt",
    "state_union": "*.txt",
    "webtext": "*.txt",
}
DOMAIN_CORPORA = ("reuters", "abc", "state_union", "movie_reviews", "gutenberg")
DOCUMENT_CHARACTERS = 10_000
TABLE_5_5 = {5: "55.8 55.3 55.5", 10: "56.1 55.6 55.8", 15: "57.0 56.5 56.8", 20: "56.9 56.4 56.6"}
TABLE_5_7 = {
    "No carried sentences": (Options("ssi"), "- 57.1 58.0 57.8 58.5"),
    "Carried sentences": (Options("ssi", carry=1), "- 56.9 58.3 58.9 58.1"),
    "Exhaustive": (Options("ssi", exhaustive=True), "- 56.8 57.6 57.2 58.0"),
    "Carried, exhaustive": (Options("ssi", carry=1, exhaustive=True), "- 57.0 58.1 58.5 57.8"),
}
# A child's peak memory starts from its parent's, so a small process stands in between.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1000, file=sys.stderr)
"""


class Bench:
    def __init__(self, home: Home, eval_data: Path, sources: Path | None, scratch: Path) -> None:
        self.home, self.eval_data, self.scratch = home, eval_data, scratch
        self.versions = Versions(home, sources)
        self._counts: dict[str, Counts] = {}

    def read(self, name: str) -> list[str]:
        paths = sorted(corpus_folder(name, self.home).glob(CORPORA[name]))
        texts, size = (path.read_text("latin-1") for path in paths), DOCUMENT_CHARACTERS
        return [text[at : at + size] for text in texts for at in range(0, len(text), size)]

    @cached_property
    def texts(self) -> list[str]:
        texts = [text for name in CORPORA for text in self.read(name)]
        random.Random(0).shuffle(texts)
        return texts

    def saved(self, texts: list[str], name: str = "texts") -> str:
        path = self.scratch / f"{name}.jsonl"
        path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        return str(path)

    def corpus(self, percent: int, copies: int = 1) -> str:
        texts = self.texts[: len(self.texts) * percent // 100] * copies
        return self.saved(texts, f"{percent}x{copies}")

    def counts(self, name: str) -> Counts:
        if name not in self._counts:
            inputs, teacher = (
                Inputs.find([name], InputOptions()),
                open_teacher(self.home, Options()),
            )
            found = count_corpus(inputs, teacher, Learning(), Runner(), str(self.scratch))
            self._counts[name] = found
        return self._counts[name]

    def edges(self, name: str, label: str | None = None, words: int = Learning.words) -> pa.Table:
        with self.copy() as home:
            edges = learn_edges(
                self.counts(name), Learning(words=words), training_job(home, Runner())
            )
        return edges.filter(pc.field("label") == label) if label else edges

    @contextmanager
    def copy(self, edges: pa.Table | None = None, method: str = "") -> Iterator[Home]:
        """Parts are replaced and never written to, so links to their files will do."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            for name in ("lexicon", "graph", "models"):
                shutil.copytree(self.home.path / name, Path(folder, name), copy_function=os.link)
            Path(folder, "sources").symlink_to(self.home.path / "sources")
            home = Home(folder)
            if edges is not None:
                extend_graph(home, edges)
                train_models(training_job(home, Runner()), [method])
            yield home

    @cached_property
    def all_words(self) -> EvaluationSet:
        files = (
            self.eval_data / "unified/ALL" / f"ALL.{end}" for end in ("data.xml", "gold.key.txt")
        )
        return open_evaluation_set(*files, self.versions)


def report_on(test: EvaluationSet, home: Home, method: str) -> Report:
    outcomes = judge(
        test.gold, Answers(answer_rows(Tagger(home, Options(method)), test.tokens)).best
    )
    return summarise(test.gold, outcomes) | {"credit": outcomes.credit}


def edge_table(bench: Bench, method: str) -> None:
    whole = bench.corpus(100)
    settings = {"signatures and pairs": (whole, None), "definitions": (DEFINITIONS, None)}
    if method == "ssi":
        settings = {"signatures": (whole, "knownet"), "pairs": (whole, "related")} | settings
    base = report_on(bench.all_words, bench.home, method)

    def row(name: str, edges: int, report: Report) -> list[object]:
        rest = report["by_set"]["all but semeval2007"]["f1"]
        gain = f"{report['f1'] - base['f1']:+.1f}"
        return [name, edges, report["f1"], gain, p_value(report, base), rest]

    def rows() -> Iterator[list[object]]:
        yield row("none", 0, base)
        for name, setting in settings.items():
            edges = bench.edges(*setting)
            with bench.copy(edges, method) as home:
                yield row(name, len(edges), report_on(bench.all_words, home, method))

    print_table([f"{method}: edges", "Links", "F1 on ALL", "Gain", "p", "Less semeval2007"], rows())


def thesis_tables(bench: Bench) -> None:
    def indexes(home: Home) -> Indexes:
        found = Indexes(home)
        found.unweighted = found.build("none")  # few hubs: as exact, and quick to build
        return found

    task = Task(bench.eval_data / "senseval2-allwords", indexes(bench.home), bench.versions)
    whole, base = bench.corpus(100), task.report(CARRIED)
    rows = [["none", 0, *beside((base[name] for name in RATIOS), "52.3 51.9 52.1"), ""]]
    scores = {name: [task.report(options)["f1"]] for name, (options, _) in TABLE_5_7.items()}
    for words, thesis in TABLE_5_5.items():
        edges = bench.edges(whole, "knownet", words)
        with bench.copy(edges, "ssi") as home:
            task.indexes = indexes(home)
            report = task.report(CARRIED)
            cells = beside((report[name] for name in RATIOS), thesis)
            rows.append([f"KnowNet-{words}", len(edges), *cells, p_value(report, base)])
            for name, (options, _) in TABLE_5_7.items():
                scores[name].append(task.report(options)["f1"])
    print_table(["Table 5.5", "Links", "Precision", "Recall", "F1", "p"], rows)
    print_table(
        ["Table 5.7", "None", *(f"KnowNet-{words}" for words in TABLE_5_5)],
        ([name, *beside(scores[name], thesis)] for name, (_, thesis) in TABLE_5_7.items()),
    )


def extend_graph(home: Home, edges: pa.Table) -> None:
    """As `build-graph --edges` would, without reading the other sources again."""
    before, old, lexicon = home.open("graph"), Graph.open(home), Lexicon(home)
    edges = with_columns(edges, **{at: lexicon.find_synsets(edges[at]) for at in ("start", "end")})
    sources, settings = {"learnt": [Links.read(edges, BASE, "learnt")]}, before.manifest["settings"]
    with home.build(Recipe("graph", ("lexicon",), before.manifest["sources"], settings)) as draft:
        draft.copy_content(before.path)
        draft.counts.update(before.manifest["counts"])
        add_sources(draft, old, lexicon, sources, tuple(settings["without"]))


def domain_table(bench: Bench, teachers: dict[str, tuple[Home, Options]]) -> None:
    """`hybrid` tags. A set's own text is its sentences, with no gold sense."""
    files = (bench.eval_data / "koeling2005" / name for name in SETS["koeling2005"])
    koeling = prepared(Tagger(bench.home, Options()), open_evaluation_set(*files, bench.versions))
    sets = {name: _part(koeling, f".{name}.") for name in DOMAINS} | {"ALL": bench.all_words}

    def model(texts: list[str], teacher: str) -> str:
        home, options = teachers[teacher]
        adapt([bench.saved(texts)], bench.scratch / "domain", home=home, options=options)
        return str(bench.scratch / "domain")

    def f1(domain: str | None, *tests: EvaluationSet) -> list[float]:
        tagger = Tagger(bench.home, Options(domain=domain))
        return [evaluate_set(tagger, test).report["f1"] for test in tests]

    def own(test: EvaluationSet, step: int, teacher: str) -> float:
        documents = test.tokens.group_by("doc_id", use_threads=False).aggregate([("text", "list")])
        texts = list(map(" ".join, documents["text_list"].to_pylist()))
        return f1(model(texts[::step], teacher), test)[0]

    def rows() -> Iterator[list[object]]:
        yield ["none", "", *f1(None, *sets.values())]
        yield ["the set's own", "hybrid", *(own(test, 1, "hybrid") for test in sets.values())]
        for teacher in teachers:
            yield ["half of that", teacher, *(own(test, 2, teacher) for test in sets.values())]
        for name in DOMAIN_CORPORA:
            yield [f"`{name}`", "hybrid", *f1(model(bench.read(name), "hybrid"), *sets.values())]
        tenth = bench.read("reuters")[::10]
        for teacher in teachers:
            yield ["a tenth of `reuters`", teacher, *f1(model(tenth, teacher), *sets.values())]

    print_table(["Text", "Teacher", "BNC", "Sports", "Finance", "ALL"], rows())


def _part(test: EvaluationSet, mark: str) -> EvaluationSet:
    tokens = test.tokens.filter(pc.match_substring(test.tokens["doc_id"], mark))
    return replace(test, tokens=tokens, gold={k: v for k, v in test.gold.items() if mark in k})


def scale_table(bench: Bench) -> None:
    command = [sys.executable, "-c", "from sensebeam.cli import main; main()"]
    command += ["build-knownet", "--json", "--overwrite", "--workers=1"]
    command += [f"--home={bench.home.path}", f"--output={bench.scratch / 'edges.parquet'}"]

    def row(name: str, corpus: str) -> list[object]:
        measured = [sys.executable, "-c", _MEASURE, *command, corpus]
        done = subprocess.run(measured, capture_output=True, text=True, check=True)
        summary, (seconds, peak) = json.loads(done.stdout), map(float, done.stderr.split()[-2:])
        return [name, summary["tokens"], sum(summary["edges"].values()), seconds, round(peak)]

    sizes = {"a tenth": (10, 1), "that tenth, ten times": (10, 10), "all": (100, 1)}
    rows = (row(name, bench.corpus(*size)) for name, size in sizes.items())
    print_table(["Text", "Tokens", "Links", "CPU s", "Peak MB"], rows)


@click.command(help=__doc__)
@click.option("--only", type=choice(SECTIONS), multiple=True, help="May be repeated.")
@click.option("--teacher", "others", multiple=True, help="A home whose encoder is to teach.")
@eval_option
@sources_option
@home_option
def main(
    only: tuple[str, ...],
    others: tuple[str, ...],
    eval_data: Path,
    sources: Path | None,
    home: Home,
) -> None:
    for method in ("hybrid", "ssi"):
        Tagger(home, Options(method))  # a missing model is named before the long run
    teachers = {"hybrid": (home, Options())}
    for other in map(Home, others):
        encoder = other.open("encoder").manifest["settings"]["encoder"]
        teachers[encoder.rpartition("/")[2]] = other, Options("neural")
    domains = partial(domain_table, teachers=teachers)
    tables = {"thesis": thesis_tables, "domain": domains, "scale": scale_table}
    with tempfile.TemporaryDirectory(prefix=".benchmark-", dir=home.path) as scratch:
        bench = Bench(home, eval_data, sources, Path(scratch))
        for section in only or SECTIONS:
            tables[section](bench) if section in tables else edge_table(bench, section)


if __name__ == "__main__":
    main()
