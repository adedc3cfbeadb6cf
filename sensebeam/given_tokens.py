"""Documents that come already divided into words, and how each kind becomes a batch."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np
import pyarrow as pa

from sensebeam.arrays import Array, offsets_of, ranges
from sensebeam.batch import NO_FRAME, Batch
from sensebeam.documents import Analysed, Document, Reject
from sensebeam.tagger import Tagger
from sensebeam.text.front_end import Tokenised
from sensebeam.wordnet.lexicon import VERB


@dataclass
class GivenLemmas:
    """Tokens that are looked up by their own lemma and part of speech."""

    table: pa.Table  # a token table

    @staticmethod
    def analyse(
        tagger: Tagger, documents: list[Document], set_aside: Callable[[Reject], None]
    ) -> Analysed:
        # Numbers, because neighbours that share an id would be taken for one document.
        tables = [
            table.set_column(0, "doc_id", pa.repeat(str(number), len(table)))
            for number, table in enumerate(document.tokens.table for document in documents)
        ]
        return Analysed(documents, tagger.front_end.analyse_tokens(pa.concat_tables(tables)))


@dataclass
class GivenWords:
    """A document's lines, and a list for each thing that its words have."""

    lines: list[str] = field(default_factory=list)  # with one blank line after each sentence
    line: list[int] = field(default_factory=list)  # where in `lines`
    form: list[str] = field(default_factory=list)
    start: list[int] = field(default_factory=list)
    end: list[int] = field(default_factory=list)
    sentence: list[int] = field(default_factory=list)
    lemma: list[str | None] = field(default_factory=list)
    tag: list[str | None] = field(default_factory=list)
    head: list[int] = field(default_factory=list)  # a word of the document, or -1
    label: list[str] = field(default_factory=list)
    # The senses in MISC, by first word: the key, the last word, and the line in the file.
    fixed: dict[int, tuple[str, int, int]] = field(default_factory=dict)
    columns: tuple[str, ...] = ()  # CoNLL-U Plus names them; MISC is always one

    @staticmethod
    def analyse(
        tagger: Tagger, documents: list[Document], set_aside: Callable[[Reject], None]
    ) -> Analysed:
        keys = [key for document in documents for key, _, _ in document.tokens.fixed.values()]
        senses = (
            dict(zip(keys, tagger.lexicon.find_senses(pa.array(keys)), strict=True)) if keys else {}
        )
        sound = []
        for document in documents:
            unknown = [
                (key, line) for key, _, line in document.tokens.fixed.values() if senses[key] < 0
            ]
            if unknown:
                cause = f"has the sense {unknown[0][0][:60]!r}, which is no key of the wordnet."
                set_aside(Reject(document.path, unknown[0][1], cause))
            else:
                sound.append(document)
        words: list[GivenWords] = [document.tokens for document in sound]
        bases = offsets_of(np.array([len(each.line) for each in words], np.int64))
        starts, ends = np.ones(bases[-1], bool), np.arange(bases[-1])
        fixed = np.full(bases[-1], -1, np.int32)
        for each, base in zip(words, bases, strict=False):
            for word, (key, end, _) in each.fixed.items():
                fixed[base + word], ends[base + word] = senses[key], base + end
                starts[base + word + 1 : base + end + 1] = False
        batch, first, last = tagger.front_end.analyse_tokenised(list(map(_tokenised, sound)))
        first, last = np.flatnonzero(starts)[first], ends[starts][last]
        if keys:
            batch = _with_fixed(tagger, batch, fixed[first])
        if tagger.options.needs_frames and any(map(_is_parsed, words)):
            batch = _with_frames(batch, words, bases, first, last)
        return Analysed(sound, batch, first, last)


def _is_parsed(words: GivenWords) -> bool:
    return any(label != "_" for label in words.label)


def _tokenised(document: Document) -> Tokenised:
    """A multiword whose sense is given becomes one token."""
    words: GivenWords = document.tokens
    columns = {"start": words.start, "end": words.end, "sentence": words.sentence}
    given: dict[str, list] = columns | {"lemma": words.lemma}
    if any(words.tag):
        given["tag"] = words.tag
    if _is_parsed(words):
        given["frame"] = [NO_FRAME] * len(words.line)  # found later, once multiwords are known
    if words.fixed:
        given["alone"] = [word in words.fixed for word in range(len(words.line))]
        given["end"] = list(words.end)
        inner: set[int] = set()
        for word, (_, last, _) in words.fixed.items():
            given["end"][word] = words.end[last]
            inner.update(range(word + 1, last + 1))
        given = {
            name: [value for word, value in enumerate(column) if word not in inner]
            for name, column in given.items()
        }
    return Tokenised(document.text, **given)


def _with_fixed(tagger: Tagger, batch: Batch, senses: Array) -> Batch:
    entry = np.where(senses >= 0, tagger.lexicon.sense_entry[senses], batch.entry)
    pos = np.where(senses >= 0, tagger.lexicon.entry_pos[entry], batch.pos)
    return replace(batch.with_fixed_senses(senses), entry=entry, pos=pos)


def _with_frames(
    batch: Batch, words: list[GivenWords], bases: Array, first: Array, last: Array
) -> Batch:
    """Takes verbs' frames from the input's own parses."""
    from sensebeam.frames.dependencies import dependency_frames

    def joined(name: str) -> list:
        return list(chain.from_iterable(getattr(each, name) for each in words))

    lengths = np.diff(bases)
    heads = np.array(joined("head"), np.int64)
    heads = np.where(heads < 0, -1, heads + np.repeat(bases[:-1], lengths))
    owners = np.arange(bases[-1])
    owners[ranges(first, last - first + 1)] = np.repeat(first, last - first + 1)
    tags = [tag or "X" for tag in joined("tag")]
    frames = dependency_frames(heads, joined("label"), tags, joined("form"), owners)[first]
    frames = np.where(batch.pos == VERB, frames, NO_FRAME)
    parsed = np.repeat(list(map(_is_parsed, words)), lengths)[first]
    return replace(batch, frame=np.where(parsed, frames, batch.frame).astype(np.int8))
