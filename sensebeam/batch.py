"""The one columnar batch that crosses the tagger."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.arrays import Array, offsets_of, ranges, run_ids
from sensebeam.hashing import hash_strings
from sensebeam.wordnet.lexicon import Lexicon

NO_FRAME = -1


class SecondReadings(NamedTuple):
    """How the front end would have read the tokens, had it taken another part of speech."""

    batch: "Batch"
    lead: Array  # per token: the log odds of the first reading; infinite where there is no other


class Parts(NamedTuple):
    """The same text with no multiwords, for `--parts`."""

    batch: "Batch"
    whole: Array  # per token of that batch: the token of this one that it lies in


@dataclass(frozen=True)
class Batch:
    """Whole documents as flat arrays. A multiword is one token. Offsets are int64.

    Every token is context. Those with candidates are words, and get a sense; a word whose sense
    the input fixes has that one candidate.
    """

    document_sentences: Array  # offsets into sentences
    sentence_tokens: Array  # offsets into tokens
    token_candidates: Array  # offsets into candidates
    candidates: Array  # int32 senses, in WordNet's order
    text: pa.StringArray  # each token as written: document[start:end]
    start: Array  # int32 character offsets in the document
    end: Array
    pos: Array  # int8: NOUN to ADVERB, or NO_POS for function words and punctuation
    entry: Array  # int32, or -1
    frame: Array  # int8 subcategorisation frame, or NO_FRAME
    second: SecondReadings | None = None
    certainty: Array | None = None  # float32 chance that the token is read rightly; None if given
    foreign: Array | None = None  # per sentence: whether it is in another language
    particle: Array | None = None  # per token: the token that is its split particle, or -1
    parts: Parts | None = None
    texts: Sequence[str] | None = None  # the documents; None if they came only as tokens
    origin: Array | None = None  # if a method cut these tokens: the front end's that each is in
    asked: Array | None = None  # entries. If given, a method may score other words anyhow
    given: Array | None = None  # per token: whether the user has fixed its sense

    @classmethod
    def from_entries(cls, lexicon: Lexicon, entry: Array, **columns: Any) -> Self:
        """A batch whose candidates are all the senses of each token's entry."""
        first = lexicon.entry_senses[entry]
        polysemy = np.where(entry < 0, 0, lexicon.entry_senses[entry + 1] - first)
        columns.setdefault("frame", np.full(len(entry), NO_FRAME, np.int8))
        return cls(
            entry=entry,
            token_candidates=offsets_of(polysemy),
            candidates=ranges(first, polysemy).astype(np.int32),
            **columns,
        )

    @classmethod
    def of_words(cls, lexicon: Lexicon, entry: Array, document_tokens: Array) -> Self:
        """Made-up documents of one sentence each, whose words are these entries' lemmas."""
        nowhere = np.zeros(len(entry), np.int32)
        return cls.from_entries(
            lexicon,
            entry.astype(np.int32),
            document_sentences=np.arange(len(document_tokens)),
            sentence_tokens=document_tokens,
            text=pc.replace_substring(lexicon.entry_lemma.take(entry), "_", " "),
            start=nowhere,
            end=nowhere,
            pos=lexicon.entry_pos[entry],
        )

    def with_fixed_senses(self, senses: Array) -> Self:
        """Leaves each token whose `senses` value is not -1 with that one candidate."""
        fixed = senses >= 0
        batch = self._with_candidates(fixed, np.arange(len(senses) + 1), senses.astype(np.int32))
        batch = replace(batch, given=fixed if self.given is None else fixed | self.given)
        if self.certainty is not None:
            batch = replace(batch, certainty=np.where(fixed, np.float32(1), self.certainty))
        if self.second is None:
            return batch
        lead = np.where(fixed, np.inf, self.second.lead)
        return replace(batch, second=self.second._replace(lead=lead))

    def with_readings(self, other: "Batch", taken: Array) -> Self:
        """Reads the `taken` tokens as `other` does, which has the same tokens.

        The method now answers for the choice between the two, so that doubt leaves `certainty`.
        """
        certainty = self.certainty
        if certainty is not None and self.second is not None:
            certainty = np.minimum(certainty * (1 + np.exp(-self.second.lead)), 1, dtype=np.float32)
        return replace(
            self._with_candidates(taken, other.token_candidates, other.candidates),
            pos=np.where(taken, other.pos, self.pos),
            entry=np.where(taken, other.entry, self.entry),
            frame=np.where(taken, other.frame, self.frame),
            second=None,
            certainty=certainty,
        )

    def with_words(self, kept: Array) -> Self:
        """Leaves the other tokens with no candidates."""
        return self._with_candidates(~kept, np.zeros(len(self) + 1, np.int64), self.candidates[:0])

    def is_asked(self, entry: Array) -> Array:
        return np.ones(len(entry), bool) if self.asked is None else np.isin(entry, self.asked)

    def is_open(self, tokens: Array) -> Array:
        """Whether a domain model may change each token's sense."""
        return np.ones(len(tokens), bool) if self.given is None else ~self.given[tokens]

    def _with_candidates(self, taken: Array, offsets: Array, candidates: Array) -> Self:
        lengths = np.where(taken, np.diff(offsets), self.polysemy)
        starts = np.where(taken, len(self.candidates) + offsets[:-1], self.token_candidates[:-1])
        pool = np.concatenate([self.candidates, candidates])
        return replace(
            self, token_candidates=offsets_of(lengths), candidates=pool[ranges(starts, lengths)]
        )

    def __len__(self) -> int:
        return len(self.entry)

    def document_texts(self) -> Sequence[str]:
        """What `start` and `end` refer to."""
        if self.texts is not None:
            return self.texts
        documents = pa.LargeListArray.from_arrays(self.document_tokens, self.text)
        return pc.binary_join(documents, " ").to_pylist()

    def foreign_counts(self) -> dict[str, int]:
        """Of the sentences in another language, and of the documents that have no others."""
        foreign = np.zeros(0, int) if self.foreign is None else np.flatnonzero(self.foreign)
        lengths = np.diff(self.document_sentences)
        counts = np.bincount(self.sentence_document[foreign], minlength=len(lengths))
        documents = np.count_nonzero((counts == lengths) & (counts > 0))
        return {"foreign_sentences": len(foreign), "foreign_documents": int(documents)}

    @cached_property
    def polysemy(self) -> Array:
        return np.diff(self.token_candidates)

    @cached_property
    def form(self) -> Array:
        """An int64 hash of each token's text in lower case."""
        return hash_strings(self._lower_text)

    @cached_property
    def capitalised(self) -> Array:
        """Whether each token has a capital letter."""
        return pc.not_equal(self.text, self._lower_text).to_numpy(zero_copy_only=False)

    @cached_property
    def _lower_text(self) -> pa.StringArray:
        return pc.utf8_lower(self.text)

    @cached_property
    def candidate_token(self) -> Array:
        return run_ids(self.token_candidates)

    @cached_property
    def token_sentence(self) -> Array:
        return run_ids(self.sentence_tokens)

    @cached_property
    def sentence_document(self) -> Array:
        return run_ids(self.document_sentences)

    @cached_property
    def token_document(self) -> Array:
        return run_ids(self.document_tokens)

    @cached_property
    def candidate_document(self) -> Array:
        return self.token_document[self.candidate_token]

    @cached_property
    def document_tokens(self) -> Array:
        """Offsets into tokens."""
        return self.sentence_tokens[self.document_sentences]
