"""Each language that the home has: F1, calibration, and speed beside that of English."""

from pathlib import Path

import click

from benchmarks.measure import cpu_seconds, eval_option, print_table
from sensebeam.cli.options.common import home_option
from sensebeam.documents import analyse_documents
from sensebeam.evaluation.reports import evaluate_set
from sensebeam.home import Home
from sensebeam.methods.neural import MULTILINGUAL_PART
from sensebeam.options import ENGLISH, Options
from sensebeam.resources.corpus.files import find_corpus
from sensebeam.resources.corpus.input_format import FilePiece
from sensebeam.resources.corpus.options import InputOptions
from sensebeam.resources.corpus.reader import read_documents
from sensebeam.resources.tagged.evaluation_sets import open_evaluation_set
from sensebeam.resources.wordnets.versions import Versions
from sensebeam.tagger import Tagger

SETS = ("2013-es", "2013-fr", "2015-es", "2015-it", "2015-en")
TREEBANKS = {
    ENGLISH: "ewt/en_ewt-ud-test.conllu",
    "es": "spanish-gsd/es_gsd-ud-test.conllu",
    "fr": "french-gsd/fr_gsd-ud-test.conllu",
}


def _conllu_speed(tagger: Tagger, path: Path, repeats: int) -> int:
    """Tokens a second, with reading."""
    corpus = find_corpus([str(path)], InputOptions())

    def run() -> int:
        documents = read_documents([FilePiece(corpus.files[0], 0)] * repeats, corpus.reading)
        batches = [each.batch for each in analyse_documents(tagger, documents, print)]
        list(map(tagger.tag_batch, batches))
        return sum(map(len, batches))

    return int(round(run() / cpu_seconds(run, 2), -2))


def _raw_speed(tagger: Tagger, words: list[str]) -> int:
    texts = [" ".join(words[start : start + 500]) for start in range(0, len(words), 500)]
    tagger.tag_texts(texts[:1])
    return int(round(len(words) / cpu_seconds(lambda: tagger.tag_texts(texts), 1), -2))


def row(home: Home, name: str, method: str, eval_data: Path) -> list[object]:
    language = name[-2:]
    tagger = Tagger(home, Options(method, language=language))
    folder = "unified/semeval2015" if language == ENGLISH else f"multilingual/semeval{name}"
    [data] = (eval_data / folder).glob("*.data.xml")
    test = open_evaluation_set(data, None, Versions(home))
    given = evaluate_set(tagger, test).report
    cells = [name, f"`{method}`", given["f1"]]
    if not tagger.method.calibrated:
        return [*cells, "", "", "", ""]
    raw = evaluate_set(tagger, test, raw=True).report
    errors = ", ".join(f"{report['calibration_error']:.2f}" for report in (given, raw))
    cells += [raw["f1"], errors]
    if name != next(each for each in SETS if each.endswith(language)):
        return [*cells, "", ""]
    treebank, repeats = (
        TREEBANKS.get(language),
        1 if tagger.options.spec.is_slow(tagger.options) else 5,
    )
    conllu = _conllu_speed(tagger, eval_data / "conllu" / treebank, repeats) if treebank else ""
    return [*cells, conllu, _raw_speed(tagger, test.tokens["text"].to_pylist())]


@click.command(help=__doc__)
@click.option("--only", default="", help="The sets whose name has this, such as 2015.")
@eval_option
@home_option
def main(only: str, eval_data: Path, home: Home) -> None:
    def methods(language: str) -> list[str]:
        encoder = "neural" if language == ENGLISH else MULTILINGUAL_PART
        return ["first-sense"] * (language != ENGLISH) + ["hybrid"] + ["neural"] * home.has(encoder)

    names = [name for name in SETS if only in name and name[-2:] in (ENGLISH, *home.lexicons())]
    header = ["SemEval", "Method", "F1", "Raw text", "Calibration error"]
    header += ["Tokens a second: CoNLL-U", "raw"]
    rows = (row(home, name, each, eval_data) for name in names for each in methods(name[-2:]))
    print_table(header, rows)


if __name__ == "__main__":
    main()
