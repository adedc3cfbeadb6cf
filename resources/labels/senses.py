"""`neural` as a teacher of senses, in running text and in WordNet's examples and definitions.

A word has a row for each likely sense: its `sense_key`, and its probability in `sixteenths`.
"""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.arrays import Array, flat, offsets_of, softmax_in_runs
from sensebeam.batch import Batch
from sensebeam.corpus import SenseLabels
from sensebeam.extras import require
from sensebeam.home import Home
from sensebeam.methods.neural.method import Neural
from sensebeam.options import Options
from sensebeam.progress import say
from sensebeam.resources.labels.store import read_labels
from sensebeam.resources.labels.texts import Sample, read_passages
from sensebeam.tagger import Tagger
from sensebeam.wordnet.counts import log_priors
from sensebeam.wordnet.lexicon import Lexicon

# A balance of genres teaches more than a larger amount of one.
SAMPLES = (
    Sample("masc_tagged", "*/[!w]*.txt"),  # its wsj files overlap Senseval-2
    Sample("abc", "*.txt", 0.85, stories=True),
    Sample("state_union", "*-[!E]*.txt", 0.5),  # and so does a speech of Eisenhower's
    Sample("europarl_raw", "english/*.en", 0.3),
    Sample("movie_reviews", "*/*.txt", 0.1),
    Sample("product_reviews_1", "*_*.txt", 0.5),
    Sample("product_reviews_2", "[!R]*.txt", 0.5),
    Sample("gutenberg", "chesterton-*.txt", 0.5),
    Sample("gutenberg", "bryant-*.txt", 0.5),
    Sample("gutenberg", "edgeworth-*.txt", 0.15),
    Sample("gutenberg", "melville-*.txt", 0.1),
)
DEFINITION_SHARE = 0.35
_PASSAGE_CHARACTERS = 6000
_LEAST_SIXTEENTHS = 2
# A checksum for each gloss would outweigh its labels, so a passage holds many, as documents.
_GLOSSES_A_PASSAGE = 100
_DOCUMENT_BREAK = "\f"
# Definitions use senses unlike running text, so SemCor's frequencies have little say in them.
_DEFINITION_PRIORS = (0.1, 0.8)  # the weights of the corpus's and of the gloss tags'


class _Glosses(NamedTuple):
    """Passages, each with its documents' synsets."""

    examples: dict[str, Array]
    definitions: dict[str, Array]  # as "word: definition"


def _dealt(texts: pa.Array, synsets: Array, share: float = 1.0) -> dict[str, Array]:
    """Passages that each sample the whole of WordNet."""
    count = -(-len(texts) // _GLOSSES_A_PASSAGE)
    listed = texts.to_pylist()
    hands = (slice(first, None, count) for first in range(int(np.ceil(share * count))))
    return {_DOCUMENT_BREAK.join(listed[hand]): synsets[hand] for hand in hands}


def _glosses(lexicon: Lexicon) -> _Glosses:
    examples = flat(lexicon.synsets["examples"])
    words = pc.replace_substring(pc.list_element(flat(lexicon.synsets["words"]), 0), "_", " ")
    definitions = pc.binary_join_element_wise(words, lexicon.synset_definition, ": ")
    return _Glosses(
        _dealt(pc.list_flatten(examples), pc.list_parent_indices(examples).to_numpy()),
        _dealt(definitions, np.arange(len(definitions)), DEFINITION_SHARE),
    )


def _starts(documents: Sequence[str]) -> Array:
    """Where each starts, once they are joined."""
    return offsets_of(np.array([len(text) + len(_DOCUMENT_BREAK) for text in documents], np.int64))


def passages(home: Home) -> list[str]:
    examples, definitions = _glosses(Lexicon(home))
    return [*read_passages(SAMPLES, home, _PASSAGE_CHARACTERS), *examples, *definitions]


def read_sense_labels(path: Path, home: Home) -> tuple[SenseLabels, SenseLabels]:
    """Those of the running text and examples that the home has, and those of the definitions."""
    texts, labels, left_out = read_labels(path, passages(home))
    if left_out:
        say(f"  {left_out:,} labelled passages are left out, as their text is missing or differs")
    definitions = _glosses(Lexicon(home)).definitions
    defines = np.array([text in definitions for text in texts], bool)
    return _by_document(texts, labels, ~defines), _by_document(texts, labels, defines)


def _by_document(texts: list[str], labels: pa.Table, kept: Array) -> SenseLabels:
    """The labels of the kept passages, numbered by the documents in them."""
    texts = [text for text, keep in zip(texts, kept, strict=True) if keep]
    documents = [document for text in texts for document in text.split(_DOCUMENT_BREAK)]
    labels = labels.filter(kept[labels["passage"].to_numpy()])
    passage = (np.cumsum(kept) - 1)[labels["passage"].to_numpy()]
    start, starts = _starts(texts)[passage] + labels["start"].to_numpy(), _starts(documents)
    document = starts.searchsorted(start, "right") - 1
    labels = labels.set_column(0, "document", [document])
    return SenseLabels(documents, labels.set_column(1, "start", [start - starts[document]]))


@cache
def _teacher(home: Path) -> tuple[Tagger, _Glosses]:
    require("neural-tagging")
    from sensebeam.methods.neural.sessions import fastest_device

    tagger = Tagger(Home(home), Options("neural", device=fastest_device()))  # type: ignore[call-arg]
    return tagger, _glosses(tagger.lexicon)


def describe(home: Home) -> str:
    encoder = home.open("encoder").manifest["settings"]["encoder"]
    return f"sensebeam's neural on {encoder}: {_teacher(home.path)[0].fingerprints()}"


def label(home: Home, texts: list[str]) -> pa.Table:
    tagger, glosses = _teacher(home.path)
    kinds = [(text in glosses.examples, text in glosses.definitions) for text in texts]
    tables = []
    for _, run in groupby(range(len(texts)), kinds.__getitem__):
        numbers = np.fromiter(run, np.int32)
        table = _label_alike(tagger, glosses, [texts[number] for number in numbers])
        tables.append(table.set_column(0, "passage", [numbers[table["passage"].to_numpy()]]))
    return pa.concat_tables(tables)


def _label_alike(tagger: Tagger, glosses: _Glosses, texts: list[str]) -> pa.Table:
    """Passages of one kind are read together, which keeps a GPU busy."""
    documents = _DOCUMENT_BREAK.join(texts).split(_DOCUMENT_BREAK)
    batch = tagger.front_end.analyse(documents)
    if texts[0] in glosses.definitions:
        batch, probability = _read_definitions(tagger, batch, documents)
    elif texts[0] in glosses.examples:
        synsets = np.concatenate([glosses.examples[text] for text in texts])
        batch, probability = tagger.read(_with_shown_senses(tagger, batch, synsets))
    else:
        batch, probability = tagger.read(batch)
    sixteenths, token = np.rint(16 * probability).astype(np.uint8), batch.candidate_token
    kept = (sixteenths >= _LEAST_SIXTEENTHS) & (batch.polysemy[token] > 1)
    start = (_starts(documents)[batch.token_document] + batch.start)[token[kept]]
    passage_starts = _starts(texts)
    passage = passage_starts.searchsorted(start, "right") - 1
    columns = {
        "passage": passage,
        "start": (start - passage_starts[passage]).astype(np.int32),
        "sense_key": tagger.lexicon.sense_key.take(batch.candidates[kept]),
        "sixteenths": sixteenths[kept],
    }
    return pa.table(columns)


def _with_shown_senses(tagger: Tagger, batch: Batch, synsets: Array) -> Batch:
    """WordNet gives the sense of the word that an example shows, so that word gets no label."""
    shown = tagger.lexicon.sense_synset[batch.candidates] == synsets[batch.candidate_document]
    fixed = np.full(len(batch), -1)
    fixed[batch.candidate_token[shown]] = batch.candidates[shown]
    return batch.with_fixed_senses(fixed)


def _read_definitions(tagger: Tagger, batch: Batch, documents: list[str]) -> tuple[Batch, Array]:
    """By the encoder alone. The word that is defined is only context."""
    colons = np.array([text.index(": ") for text in documents])
    batch = batch.with_words(batch.start > colons[batch.token_document])
    encoder = cast(Neural, tagger.method).encoder
    scores = encoder.score(batch)
    for weight, counts in zip(_DEFINITION_PRIORS, encoder.sense_tags, strict=True):
        scores += weight * log_priors(counts[batch.candidates], batch.candidate_token)
    return batch, softmax_in_runs(scores, np.unique(batch.token_candidates))
