"""A corpus's documents, and their way through the front end, a batch at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.arrays import Array
from sensebeam.batch import Batch
from sensebeam.errors import InputError
from sensebeam.tagger import BATCH_CHARACTERS, Tagger
from sensebeam.wordnet.lexicon import NO_POS

_CHARACTERS_A_DOCUMENT_COSTS = 20  # so that a batch of empty documents ends too


class Document(NamedTuple):
    id: str
    text: str  # what the output's offsets refer to
    kept: tuple[Any, ...]
    tokens: Any  # None for raw text; else an object with `analyse`, as in given_tokens.py
    path: str
    line: int | None
    elements: tuple[tuple[int, str], ...] = ()  # if asked for: each run of text's offset and XPath


class Reject(NamedTuple):
    path: str
    line: int | None
    cause: str
    lines: int = 1  # how many are lost with it, at least

    def error(self) -> InputError:
        advice = "With --on-error skip, such records are set aside and the run carries on."
        return InputError(self.path, self.line, f"{self.cause} {advice}")


class Analysed(NamedTuple):
    documents: list[Document]
    batch: Batch
    # For `GivenWords`, each token's first and last word, numbered across the documents.
    first: Array | None = None
    last: Array | None = None


def analyse_documents(
    tagger: Tagger, items: Iterable[Document | Reject], set_aside: Callable[[Reject], None]
) -> Iterator[Analysed]:
    """Batches, in order. Rejects go to `set_aside`, as do documents that give an unknown sense."""
    for documents in _batches(items, set_aside):
        if (given := documents[0].tokens) is None:
            yield Analysed(documents, tagger.front_end.analyse([d.text for d in documents]))
        else:
            yield given.analyse(tagger, documents, set_aside)


def _batches(
    items: Iterable[Document | Reject], set_aside: Callable[[Reject], None]
) -> Iterator[list[Document]]:
    held: list[Document] = []
    size = 0
    for item in items:
        if isinstance(item, Reject):
            set_aside(item)
            continue
        cost = len(item.text) + _CHARACTERS_A_DOCUMENT_COSTS
        if held and (
            size + cost > BATCH_CHARACTERS or type(item.tokens) is not type(held[0].tokens)
        ):
            yield held
            held, size = [], 0
        held.append(item)
        size += cost
    if held:
        yield held


def tag(
    tagger: Tagger, analysed: Analysed, lemmas: tuple[str, ...], coded: bool = False
) -> pa.Table:
    """The tagger's table. With `lemmas`, only their rows."""
    if not lemmas:
        return tagger.tag_batch(analysed.batch, coded)
    pos = np.arange(NO_POS).repeat(len(lemmas))
    entries = tagger.lexicon.find_entries(pa.array(lemmas * NO_POS), pos)
    tags = tagger.tag_batch(replace(analysed.batch, asked=entries[entries >= 0]))
    return tags.filter(pc.is_in(tags["lemma"], pa.array(lemmas)))


def tag_schema(tagger: Tagger) -> pa.Schema:
    """The columns that describe a tagged word."""
    return tagger.sample_rows().drop_columns(["document", "token"]).schema
