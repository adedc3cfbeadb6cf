"""`neural` in the given home: accuracy, the cost of int8, and speed against a GlossBERT's work."""

import resource
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from benchmarks.measure import cpu_seconds, eval_option, print_table
from sensebeam.batch import Batch
from sensebeam.cli.options.common import home_option
from sensebeam.documents import Analysed, tag
from sensebeam.evaluation.reports import evaluate_set
from sensebeam.home import Home
from sensebeam.methods.neural.encoder import Encoder
from sensebeam.methods.neural.method import Neural
from sensebeam.options import Options
from sensebeam.resources.fetch.nltk_data import corpus_folder
from sensebeam.resources.tagged.evaluation_sets import open_evaluation_set
from sensebeam.resources.wordnets.versions import Versions
from sensebeam.tagger import Tagger
from sensebeam.wordnet.lexicon import Lexicon

BASELINE = "google-bert/bert-base-uncased"
BASELINE_SENTENCES = 6
TUNING_SET = "semeval2007"
ARTICLES = 60  # of Reuters
OTHER_TEXTS = {
    "Science news": ("abc", "science.txt"),
    "A speech": ("state_union", "1995-Clinton.txt"),
    "A novel": ("gutenberg", "austen-persuasion.txt"),
}
CHARACTERS = 60_000  # of each
LEMMAS = ("bank", "plant", "charge", "interest", "issue")


def accuracy_rows(tagger: Tagger, eval_data: Path) -> list[list[object]]:
    folder = eval_data / "unified" / "ALL"
    test = open_evaluation_set(
        next(folder.glob("ALL.data.xml*")),
        next(folder.glob("ALL.gold.key.txt*")),
        Versions(tagger.home),
    )
    untuned = np.array([not instance.startswith(TUNING_SET) for instance in test.gold])
    int8 = tagger.method
    assert isinstance(int8, Neural)
    in_float32 = replace(int8, encoder=Encoder(tagger.home.open("encoder"), quantised=False))
    rows = []
    for name, method, raw in (
        ("hybrid", int8.hybrid, False),
        ("neural in float32", in_float32, False),
        ("neural --raw", int8, True),
        ("neural", int8, False),
    ):
        tagger.method = method
        result = evaluate_set(tagger, test, raw)
        report, rarity = result.report, result.report["by_rarity"]
        rows.append(
            [
                name,
                f"{report['f1']:.2f}",
                result.outcomes.scores(untuned)["f1"],
                rarity["not_first"]["f1"],
                rarity["unseen"]["f1"],
                f"{report['calibration_error']:.3f}",
            ]
        )
    return rows


def baseline_speed(batch: Batch, lexicon: Lexicon) -> float:
    """Tokens a second when BERT reads the sentence and a gloss for each ambiguous candidate."""
    import torch

    from sensebeam.methods.neural.training import load_pretrained

    torch.set_num_threads(1)
    model, tokenizer = load_pretrained(BASELINE)
    sentences = len(batch.sentence_tokens) - 1
    seconds, timed_pieces, all_pieces = 0.0, 0, 0
    for sentence in range(sentences):
        start, end = batch.sentence_tokens[sentence : sentence + 2]
        candidates = np.arange(*batch.token_candidates[[start, end]])
        candidates = candidates[batch.polysemy[batch.candidate_token[candidates]] > 1]
        if not len(candidates):
            continue
        synsets = lexicon.sense_synset[batch.candidates[candidates]]
        glosses = lexicon.synset_definition.take(synsets).to_pylist()
        texts = [" ".join(batch.text[start:end].to_pylist())] * len(glosses)
        pairs = sorted(tokenizer(texts, glosses, truncation=True)["input_ids"], key=len)
        all_pieces += sum(map(len, pairs))
        # It is too slow to run whole. Pairs of like length stand for the rest, without padding.
        if sentence % (sentences // BASELINE_SENTENCES) == 0:
            alike = pairs[len(pairs) // 2 :][:12]
            pieces = torch.tensor([pair[: len(alike[0])] for pair in alike])
            begun = time.process_time()
            with torch.inference_mode():
                model(pieces)
            seconds += time.process_time() - begun
            timed_pieces += pieces.numel()
    return len(batch) / (seconds * all_pieces / timed_pieces)


def read_articles(home: Home) -> list[str]:
    paths = sorted((corpus_folder("reuters", home) / "test").iterdir())[:ARTICLES]
    return [path.read_text(encoding="latin-1") for path in paths]


def lemmas_rows(tagger: Tagger) -> list[list[object]]:
    kinds = {"Financial news": read_articles(tagger.home)}
    for name, (corpus, file) in OTHER_TEXTS.items():
        kinds[name] = [
            (corpus_folder(corpus, tagger.home) / file).read_text("latin-1")[:CHARACTERS]
        ]
    return [[name, *_lemmas_row(tagger, texts)] for name, texts in kinds.items()]


def _lemmas_row(tagger: Tagger, texts: list[str]) -> list[object]:
    def rows(lemmas: tuple[str, ...]) -> int:
        return len(tag(tagger, Analysed([], tagger.front_end.analyse(texts)), lemmas))

    some, every = cpu_seconds(lambda: rows(LEMMAS), 2), cpu_seconds(lambda: rows(()), 1)
    return [rows(LEMMAS), every / some]


def speed_rows(tagger: Tagger) -> list[list[object]]:
    articles = read_articles(tagger.home)
    batch = tagger.front_end.analyse(articles)
    sentence = ["She paid the cheque in at the bank, and the old man gave up his seat on Monday."]
    baseline = baseline_speed(batch, tagger.lexicon)
    rows: list[list[object]] = []
    for name, texts, repeats in (("one sentence", sentence, 20), ("news articles", articles, 3)):
        tokens = len(tagger.front_end.analyse(texts))
        speed = tokens / cpu_seconds(lambda texts=texts: tagger.tag_texts(texts), repeats)
        rows.append([f"neural, {name}", tokens, round(speed), round(speed / baseline)])
    return [*rows, [f"{BASELINE}, a pair a candidate", len(batch), baseline, 1]]


def training_row(home: Home, encoder: str) -> list[object]:
    command = ["train-models", "--method", "neural", "--encoder", encoder, "--home", str(home.path)]
    begun = time.monotonic()
    subprocess.run([Path(sys.executable).with_name("sensebeam"), *command], check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    minutes = (time.monotonic() - begun) / 60, (usage.ru_utime + usage.ru_stime) / 60
    return [encoder, *minutes, usage.ru_maxrss // 1024]


@click.command()
@click.option("--train", metavar="ENCODER", help="First time the training of small or base.")
@click.option("--only", type=click.Choice(["accuracy", "speed", "lemmas"]))
@eval_option
@home_option
def main(home: Home, eval_data: Path, train: str | None, only: str | None) -> None:
    if train:
        print_table(["Training", "Minutes", "CPU minutes", "Peak MB"], [training_row(home, train)])
    tagger = Tagger(home, Options(method="neural"))
    if only in (None, "accuracy"):
        header = ["F1", "ALL", f"Without {TUNING_SET}", "Not the first sense", "Not in SemCor"]
        print_table([*header, "Calibration error"], accuracy_rows(tagger, eval_data))
    if only in (None, "lemmas"):
        header = [f"--lemmas {','.join(LEMMAS)}", "Rows", "Times as fast as all words"]
        print_table(header, lemmas_rows(tagger))
    if only in (None, "speed"):
        print_table(["From raw text", "Tokens", "Tokens a second", "Ratio"], speed_rows(tagger))


if __name__ == "__main__":
    main()
