"""Open English WordNet beside WordNet 3.0: accuracy on old and new senses, and speed."""

from dataclasses import replace
from pathlib import Path

import click

from benchmarks.measure import cpu_seconds, eval_option, print_table
from sensebeam.api import SenseTagger
from sensebeam.cli.options.common import home_option
from sensebeam.evaluation.reports import evaluate_set
from sensebeam.evaluation.sets import EvaluationSet
from sensebeam.home import Home
from sensebeam.options import WN30, Options
from sensebeam.resources.tagged.evaluation_sets import open_evaluation_set
from sensebeam.resources.wordnets.versions import Versions
from sensebeam.tagger import Tagger
from sensebeam.tokens import batch_from_tokens
from sensebeam.wordnet.lexicon import Lexicon

SENTENCES = Path(__file__).with_name("new_senses.tsv")


def expressible(test: EvaluationSet, home: Home) -> EvaluationSet:
    numbers = Lexicon(home.select("oewn", None)).sense_wn30
    kept = set(Lexicon(home).sense_key.take(numbers[numbers >= 0]).to_pylist())
    return replace(test, gold={name: item for name, item in test.gold.items() if kept & {*item}})


def sentences_right(tagger: SenseTagger) -> list[int]:
    """Of those for new senses, and of those for old ones."""
    right = []
    for line in SENTENCES.read_text("utf-8").splitlines():
        if not line.startswith("#"):
            keys, marked = line.split("\t")
            words = tagger.tag(marked.replace("[", "").replace("]", ""))
            chosen = {word.sense_key for word in words if word.start == marked.index("[")}
            right.append(bool(chosen & {*keys.split()}))
    return [sum(right[::2]), sum(right[1::2])]


def row(home: Home, options: Options, test: EvaluationSet, copies: int) -> list[object]:
    tagger = Tagger(home, options)
    texts = list(batch_from_tokens(test.tokens, tagger.lexicon).document_texts()) * copies
    seconds = cpu_seconds(lambda: tagger.tag_texts(texts), 2 * copies)
    right = ["", ""] if options.lexicon == WN30 else sentences_right(SenseTagger(home, options))
    f1 = evaluate_set(tagger, test).report["f1"]
    speed = int(round(copies * len(test.tokens) / seconds, -2))
    return [f"`{options.method}`", options.lexicon, len(test.gold), f1, *right, speed]


@click.command(help=__doc__)
@click.option("--method", "methods", multiple=True, default=("hybrid", "neural"))
@eval_option
@home_option
def main(methods: tuple[str, ...], eval_data: Path, home: Home) -> None:
    test = open_evaluation_set(eval_data / "unified/ALL/ALL.data.xml", None, Versions(home))
    test = expressible(test, home)
    runs = (Options(method, lexicon=name) for method in methods for name in (WN30, "oewn"))
    header = ["Method", "Lexicon", "Instances", "F1", "New senses right, of 50"]
    header += ["Older rivals right, of 50", "Tokens a second"]
    print_table(header, (row(home, each, test, 1 if each.slow else 3) for each in runs))


if __name__ == "__main__":
    main()
