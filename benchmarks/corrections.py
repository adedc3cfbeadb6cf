"""What 20 corrections a word gain, simulated from gold keys, and what they cost.

Each fold of a domain of Koeling's is scored in turn, with corrections from the other folds.
Senseval-2's lexical sample is scored on its test set, with corrections from its training set.
"""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from typing import Any

import click
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks import durham_lexical_samples
from benchmarks.measure import cpu_seconds, eval_option, print_table
from benchmarks.roberts_tables import DOMAINS, SETS
from sensebeam.adaptation.corrections import Correction, example_tables, learn
from sensebeam.adaptation.domain import save_domain
from sensebeam.adaptation.examples import Examples
from sensebeam.adaptation.features import WordVectors
from sensebeam.cli.options.common import home_option, sources_option
from sensebeam.evaluation.sets import EvaluationSet
from sensebeam.explore.review import WIDTH, choose_uses
from sensebeam.home import Home
from sensebeam.options import Options
from sensebeam.resources.tagged.evaluation_sets import map_key, open_evaluation_set
from sensebeam.resources.tagged.lexical_samples import read_examples
from sensebeam.resources.wordnets.versions import Versions
from sensebeam.tagger import Tagger

Use = dict[str, Any]
Trial = tuple[list[Use], list[Use]]  # the uses that may be corrected, and those that are scored
CORRECTIONS = 20
SEEDS = 2
_TIMED_TEXTS, _TIMINGS = 1000, 25


def use_of(left: str, text: str, right: str, gold: Iterable[str]) -> Use:
    whole = left + text + right
    return {"left": left, "text": text, "right": right, "whole": whole, "gold": list(gold)}


def koeling_uses(test: EvaluationSet, domain: str) -> Iterator[Use]:
    sentences = defaultdict(list)
    for row in test.tokens.select(["doc_id", "text", "instance"]).to_pylist():
        if f".{domain}." in row["doc_id"]:
            sentences[row["doc_id"]].append(row)
    for name, rows in sentences.items():
        words = [row["text"] for row in rows]
        at = next(at for at, row in enumerate(rows) if row["instance"])
        left, right = " ".join([*words[:at], ""]), " ".join(["", *words[at + 1 :]])
        yield use_of(left, words[at], right, test.gold[name])


def sample_uses(text: Path, key: Path, versions: Versions) -> Iterator[Use]:
    examples = read_examples([text], key)
    gold = {example.id: dict.fromkeys(example.senses, 1.0) for example in examples}
    gold = map_key(gold, versions.lexicon, "1.7", versions)
    for example in examples:
        text, (start, end) = example.text, example.span
        yield use_of(text[:start][-WIDTH:], text[start:end], text[end:][:WIDTH], gold[example.id])


def tagged(tagger: Tagger, uses: list[Use]) -> list[Use]:
    """From raw text. A use that gets no row has no `sense_key`."""
    rows = tagger.tag_texts([use["whole"] for use in uses])
    starts = np.array([len(use["left"]) for use in uses])
    rows = rows.filter(rows["start"].to_numpy() == starts[rows["document"].to_numpy()])
    found = {row["document"]: row for row in rows.to_pylist()}
    return [use | found.get(number, {"sense_key": None}) for number, use in enumerate(uses)]


def correctable(tagger: Tagger, uses: Iterable[Use]) -> list[Use]:
    """Those that are read as the word of a gold sense, each with the `sense` to correct it to."""
    lexicon, kept = tagger.lexicon, []
    numbers = {key: number for number, key in enumerate(lexicon.sense_key.to_pylist())}
    for use in (use for use in tagged(tagger, list(uses)) if use["sense_key"]):
        entry = lexicon.sense_entry[tag := numbers[use["sense_key"]]]
        gold = [numbers[key] for key in use["gold"] if numbers.get(key) in lexicon.senses_of(entry)]
        if gold and len(lexicon.senses_of(entry)) > 1:
            kept.append(
                use | {"entry": entry, "sense": tag if tag in gold else gold[0], "weight": 1}
            )
    return kept


def by_word(uses: list[Use]) -> list[list[Use]]:
    words = defaultdict(list)
    for use in uses:
        words[use["entry"]].append(use)
    return list(words.values())


def folded(uses: list[Use], folds: int) -> Iterator[Trial]:
    for random in map(Random, range(SEEDS)):
        dealt = [use for word in by_word(uses) for use in random.sample(word, len(word))]
        for fold in range(folds):
            yield [use for at, use in enumerate(dealt) if at % folds != fold], dealt[fold::folds]


def corrected(tagger: Tagger, uses: list[Use], folder: Path) -> Tagger:
    corrections = [
        Correction(*(use[name] for name in ("whole", "start", "end", "entry", "sense")))
        for use in uses
    ]
    table, lexicon = pa.concat_tables(example_tables(corrections, tagger)), tagger.lexicon
    lesson = learn(Examples.read(table, lexicon), WordVectors.open(tagger.home))
    save_domain(folder, {"corrections": lesson.examples.table()}, {})
    return Tagger(tagger.home, Options(domain=str(folder)))


def right(uses: list[Use]) -> int:
    return sum(use["sense_key"] in use["gold"] for use in uses)


def side_effects(taggers: tuple[Tagger, Tagger], trial: Trial) -> tuple[int, str]:
    """How many rows of other words the second tagger changes, and how much slower it is."""
    texts = [use["whole"] for use in trial[1][:_TIMED_TEXTS]]
    untaught = ~pc.field("lemma").isin([use["lemma"] for use in trial[0]])
    before, after = (
        {tuple(row.values()) for row in each.tag_texts(texts).filter(untaught).to_pylist()}
        for each in taggers
    )
    times = [
        [cpu_seconds(lambda each=each: each.tag_texts(texts), 1) for each in taggers]
        for _ in range(_TIMINGS)
    ]
    return len(before ^ after), f"{np.median([slow / fast for fast, slow in times]) - 1:.1%}"


def row(name: str, tagger: Tagger, trials: list[Trial], folder: Path) -> list[object]:
    counts = np.zeros(4)
    for pool, scored in trials:
        drawn = [use for word in by_word(pool) for use in word[:CORRECTIONS]]
        chosen = [word[at] for word in by_word(pool) for at in choose_uses(word, CORRECTIONS)]
        taggers = [corrected(tagger, uses, folder) for uses in (drawn, chosen)]
        counts += [len(scored), right(scored), *(right(tagged(each, scored)) for each in taggers)]
    before, at_random, reviewed = (100 * counts[1:] / counts[0]).tolist()
    gone = f"{(reviewed - before) / (100 - before):.0%}"
    effects = side_effects((tagger, taggers[1]), trials[-1])
    return [name, int(counts[0]) // SEEDS, before, at_random, reviewed, gone, *effects]


@click.command(help=__doc__)
@click.option("--folds", default=4, show_default=True)
@home_option
@eval_option
@sources_option
def main(folds: int, home: Home, eval_data: Path, sources: Path | None) -> None:
    tagger, versions = Tagger(home, Options()), Versions(home, sources)
    files = (eval_data / "koeling2005" / name for name in SETS["koeling2005"])
    koeling = open_evaluation_set(*files, versions)
    sets = {
        name.replace("bnc", "BNC"): list(
            folded(correctable(tagger, koeling_uses(koeling, name)), folds)
        )
        for name in DOMAINS
    }
    names = filter(None, durham_lexical_samples.SETS["senseval2"])
    paths = [eval_data / "senseval2-lexsample" / name for name in names]
    pool, test = (correctable(tagger, sample_uses(*at, versions)) for at in (paths[:2], paths[2:]))
    sets["Senseval-2"] = [(Random(seed).sample(pool, len(pool)), test) for seed in range(SEEDS)]
    header = ["Text", "Scored", "Before", "At random", "By `review`", "Errors gone"]
    with tempfile.TemporaryDirectory() as scratch:
        rows = (row(name, tagger, trials, Path(scratch, "model")) for name, trials in sets.items())
        print_table([*header, "Other words changed", "Slower"], rows)


if __name__ == "__main__":
    main()
