"""Learns a domain model from untagged text, from corrections, or from both."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from sensebeam.adaptation.corrections import Correction, example_tables, latest, learn
from sensebeam.adaptation.domain import Domain, check_replaceable, read_domain, save_domain
from sensebeam.adaptation.examples import SCHEMA, Examples
from sensebeam.adaptation.features import WordVectors
from sensebeam.adaptation.frequencies import DomainFrequencies, sense_uses
from sensebeam.adaptation.learning import summary_of
from sensebeam.adaptation.options import DEFINITIONS, Learning
from sensebeam.adaptation.phrases import phrase_table
from sensebeam.errors import SensebeamError
from sensebeam.home import Home
from sensebeam.options import Options
from sensebeam.pipelines.build_knownet import Inputs, count_corpus, open_teacher
from sensebeam.pipelines.runner import Runner
from sensebeam.progress import say
from sensebeam.resources import storage
from sensebeam.resources.corpus.options import InputOptions
from sensebeam.resources.tagged.corrections import read_corrections
from sensebeam.tagger import Tagger
from sensebeam.transforms.taggers import TaggerRecipe


def adapt(
    inputs: Sequence[str],
    output: Path,
    *,
    home: Home,
    corrections: Sequence[Path] = (),
    options: Options = Options(),  # noqa: B008 (all three are frozen)
    reading: InputOptions = InputOptions(),  # noqa: B008
    runner: Runner = Runner(),  # noqa: B008
) -> dict[str, Any]:
    """Writes the folder `output`, whole or not at all.

    It adds to `options.domain`'s corrections and phrases. `inputs` replace its sense frequencies.
    """
    storage.use_beam_options(runner.beam_args)
    check_replaceable(output := output.expanduser().resolve())
    if DEFINITIONS in inputs:
        raise SensebeamError(f"{DEFINITIONS} gives edges alone. Use it with build-knownet.")
    tables = read_domain(Path(options.domain))[0] if options.domain else {}
    options = replace(options, domain=None)
    teacher = open_teacher(home, options)
    if not teacher.open().method.calibrated:
        raise SensebeamError(f"{options.method} gives no probabilities. Use hybrid or neural.")
    corrected, phrases = read_corrections(corrections, teacher.open().lexicon)

    summary: dict[str, Any] = {"method": options.method}
    if inputs:
        found = Inputs.find(inputs, reading)
        tables["frequencies"], read = _frequencies(found, teacher, runner, output.parent)
        summary |= read
    if corrected:
        tagger = Tagger(home, replace(options, parts=True))
        tables["corrections"], learnt = _corrections(corrected, tables, tagger)
        summary |= learnt
    if phrases:
        tables["phrases"] = phrase_table(phrases, tables.get("phrases"))
        summary["phrases"] = len(tables["phrases"])
    save_domain(output, tables, summary)
    return summary


def _corrections(
    corrections: Sequence[Correction], tables: dict[str, pa.Table], tagger: Tagger
) -> tuple[pa.Table, dict[str, Any]]:
    """The table of these and of the domain's earlier corrections, and what to report of it."""
    tagger.method = Domain(tables, tagger.home, tagger.lexicon).adapt(tagger.method)
    new = pa.concat_tables([SCHEMA.empty_table(), *example_tables(corrections, tagger)])
    if not new:
        raise SensebeamError(f"No correction falls on a word that {tagger.lexicon.title} has.")
    table = latest(pa.concat_tables([tables.get("corrections", new[:0]), new]))
    lesson = learn(Examples.read(table, tagger.lexicon), WordVectors.open(tagger.home))
    checked = [each.was_right for each in corrections if each.was_right is not None]
    return lesson.examples.table(), {
        "right_as_tagged": sum(checked) / len(checked) if checked else None,
        "corrections": len(lesson.examples.entry),
        "words": len(set(lesson.examples.entry.tolist())),
        "left_out": len(corrections) - len(new),
        "held_out": {"before": lesson.before, "after": lesson.after},
    }


def _frequencies(
    inputs: Inputs, teacher: TaggerRecipe, runner: Runner, scratch: Path
) -> tuple[pa.Table, dict[str, Any]]:
    (home := teacher.open().home.root).open("corpus")  # fail before any work
    learning = Learning(kinds=(), frequencies=True)
    counts = count_corpus(inputs, teacher, learning, runner, str(scratch))
    uses = sense_uses(counts, teacher.open().lexicon)
    if not uses.any():
        raise SensebeamError("The corpus has no word with several senses. Is it English text?")
    say("Reading SemCor, to compare")
    plain = Options(lexicon=teacher.options.lexicon, language=teacher.options.language)
    frequencies = DomainFrequencies.learn(uses, Tagger(home, plain))
    return frequencies.table(), summary_of(counts, None) | {"changes": frequencies.changes()}
