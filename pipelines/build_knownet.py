"""Learns graph edges from a corpus."""

import os
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import pyarrow.parquet as pq

from sensebeam.adaptation.learning import learn_edges, summary_of
from sensebeam.adaptation.options import DEFINITIONS, Learning
from sensebeam.adaptation.tally import Counts, add_up
from sensebeam.errors import SensebeamError
from sensebeam.home import Home
from sensebeam.options import Options
from sensebeam.pipelines.corpus_plan import plan_corpus, split_size
from sensebeam.pipelines.runner import Progress, Runner
from sensebeam.pipelines.train_models import training_job
from sensebeam.progress import say
from sensebeam.resources import storage
from sensebeam.resources.corpus.files import Corpus, find_corpus
from sensebeam.resources.corpus.not_data import describe_left_out
from sensebeam.resources.corpus.options import InputOptions
from sensebeam.resources.corpus.splits import Split
from sensebeam.resources.destinations import check_destination
from sensebeam.transforms.count_corpus import AddCounts, CountCorpus, Counting
from sensebeam.transforms.taggers import TaggerRecipe

_DEFINITIONS_AT_ONCE = 5000


@dataclass(frozen=True)
class Inputs:
    corpus: Corpus | None
    definitions: bool

    @classmethod
    def find(cls, names: Sequence[str], reading: InputOptions) -> Self:
        paths = [name for name in names if name != DEFINITIONS]
        corpus = find_corpus(paths, reading) if paths else None
        if corpus and corpus.left_out:
            say(describe_left_out(corpus.left_out))
        return cls(corpus, DEFINITIONS in names)


def open_teacher(home: Home, options: Options) -> TaggerRecipe:
    if options.model or options.ranked or options.inventories:
        raise SensebeamError(
            "Learning takes one sense a word. Drop --model, --top-k, --lazy and --inventory."
        )
    if options.domain:
        raise SensebeamError("Edges are learnt without a domain model. Drop --domain.")
    return TaggerRecipe.of(str(home.path), options)


def count_corpus(
    inputs: Inputs,
    teacher: TaggerRecipe,
    learning: Learning,
    runner: Runner,
    scratch: str,
    split_bytes: int | None = None,
) -> Counts:
    """`scratch` is a folder that all workers can reach. Nothing is left in it."""
    cuts, corpus = f"{scratch}/.cuts-{uuid.uuid4().hex}", inputs.corpus
    work: list[Split | range] = []
    if inputs.definitions:
        synsets = range(len(teacher.open().lexicon.synset_id))
        work += [synsets[at : at + _DEFINITIONS_AT_ONCE] for at in synsets[::_DEFINITIONS_AT_ONCE]]
    try:
        if corpus:
            size = split_bytes or split_size(corpus, teacher.options, runner)
            work += plan_corpus(corpus, size, cuts, runner)
        say(f"Reading the text with {teacher.options.method}")
        job = Counting(
            teacher, learning, corpus.reading if corpus else InputOptions(), runner.beam_args
        )
        progress = Progress("Counting", lambda output: int(output[0] == 0), {"unit": "part"})
        shards = runner.apply(CountCorpus(job), work, progress, combine=AddCounts())
        return add_up(counts for _, counts in shards)
    finally:
        storage.delete_folder(cuts)


def build_knownet(
    inputs: Sequence[str],
    output: str,
    *,
    home: Home,
    learning: Learning = Learning(),  # noqa: B008 (all four are frozen)
    options: Options = Options(),  # noqa: B008
    reading: InputOptions = InputOptions(),  # noqa: B008
    runner: Runner = Runner(),  # noqa: B008
    overwrite: bool = False,
    split_bytes: int | None = None,
) -> dict[str, Any]:
    """Writes a Parquet edge table to a path or URL, whole or not at all. Gives its counts."""
    storage.use_beam_options(runner.beam_args)
    if not output.lower().endswith(".parquet"):
        raise SensebeamError(f"--output must name a Parquet file, such as {output}/edges.parquet.")
    if home.select(options.lexicon, options.language) is not home.root:
        raise SensebeamError("Edges are learnt for WordNet 3.0. Drop --lexicon and --language.")
    found = Inputs.find(inputs, reading)
    files = [file.stored.path for file in found.corpus.files] if found.corpus else []
    output = check_destination(output, [*files, *options.files], overwrite)
    teacher, folder = open_teacher(home, options), os.path.dirname(output)
    with storage.creating(output, folder) as stream:
        counts = count_corpus(found, teacher, learning, runner, folder, split_bytes)
        edges = learn_edges(counts, learning, training_job(home, runner))
        pq.write_table(edges, stream, compression="zstd")
    return summary_of(counts, edges)
