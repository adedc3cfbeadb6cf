"""The front end: raw text, or a user's own tokens, to a batch."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.arrays import Array, flat
from sensebeam.batch import NO_FRAME, Batch, Parts, SecondReadings
from sensebeam.home import Home
from sensebeam.options import Options
from sensebeam.text import readings as r
from sensebeam.text.abstention import too_doubtful
from sensebeam.text.characters import strings_of
from sensebeam.text.dictionary import (
    A_PERSON,
    ANY_CLASS,
    NO_READING,
    Dictionary,
    candidates_of,
    entries_of,
)
from sensebeam.text.dictionary import CLASSES as READING_CLASSES
from sensebeam.text.given_tokens import Tokenised, column, table_tokens, user_tokens
from sensebeam.text.people import identify_people
from sensebeam.text.pos_tagger import PosModel
from sensebeam.text.reading_options import (
    ALONE,
    CLASSES,
    KEEP_POS,
    LAST,
    NEEDS_SENSE,
    READING,
    Tagged,
)
from sensebeam.text.spacy_tags import Parse
from sensebeam.text.taggers import FastTagger, SpacyTagger, taken_apart
from sensebeam.text.tags import NO_TAG, PLAIN_TAGS, TAG_POS, tag_codes
from sensebeam.text.tokeniser import MAX_DOCUMENT_CHARACTERS, MAX_SENTENCE_TOKENS, Tokens, tokenise
from sensebeam.text.vocabulary import Vocabulary
from sensebeam.tokens import batch_from_tokens
from sensebeam.wordnet.lexicon import NO_POS, VERB, Lexicon, pos_codes

__all__ = [
    "MAX_DOCUMENT_CHARACTERS",
    "MAX_SENTENCE_TOKENS",
    "Analysis",
    "FrontEnd",
    "Tokenised",
    "load_front_end",
]

PART = "front-end"


class Analysis(NamedTuple):
    """Batch token i covers the input's tokens `first[i]` to `last[i]`, both included.

    The input's tokens are numbered through all its documents.
    """

    batch: Batch
    first: Array
    last: Array


class _Models(NamedTuple):
    tagger: FastTagger
    spacy: SpacyTagger
    reading_weights: Array
    certainty_weights: Array


class _Words(NamedTuple):
    """One value per token of the batch, and two for its sentences."""

    first: Array
    last: Array
    pos: Array
    entry: Array
    classes: Array
    person: Array | None  # the sense of a lone name whose bearer is known, or -1
    certainty: Array
    frame: Array
    particle: Array
    second: Array  # a reading of the dictionary
    lead: Array
    sentence_tokens: Array
    foreign: Array
    parts: "_Words | None" = None


class FrontEnd:
    """Keeps no state between calls, so threads may share it. Models load when first used."""

    def __init__(self, home: Home, lexicon: Lexicon, options: Options) -> None:
        self._home, self._lexicon, self._options = home, lexicon, options
        self._parses = options.needs_frames
        self._spacy = (options.front_end or ("spacy" if self._parses else "fast")) == "spacy"

    @cached_property
    def _models(self) -> _Models:
        part = self._home.open(PART)
        tables: Any = (
            kind(*map(part.array, kind._fields)) for kind in (Dictionary, Vocabulary, PosModel)
        )
        weights = map(part.array, ("reading_weights", "certainty_weights"))
        return _Models(FastTagger(*tables), SpacyTagger(self._home, self._parses), *weights)

    def analyse(self, texts: Sequence[str]) -> Batch:
        """Each text is a document. All but white space and markup is in some token."""
        tokens = tokenise(texts)
        return self._batch(texts, tokens, self._read(tokens, np.zeros(len(tokens.start), np.int8)))

    def analyse_tokenised(self, documents: Sequence[Tokenised]) -> Analysis:
        """As `analyse`, but with the user's tokens, and whatever else they give."""
        tokens, kept = user_tokens(documents)
        given = tag_codes(column(documents, "tag", pa.string()))[kept]
        alone = np.asarray(column(documents, "alone", pa.bool_()).fill_null(False))[kept]
        demands = KEEP_POS * (given != NO_TAG) + ALONE * alone
        frames = column(documents, "frame", pa.int8())
        words = self._read(tokens, demands.astype(np.int8), given, frames.null_count > 0)
        first, last = kept[words.first], kept[words.last]
        lemmas = column(documents, "lemma", pa.string()).take(kept)
        if lemmas.null_count < len(lemmas):
            words = self._with_lemmas(tokens, words, lemmas, given)
        frame = np.asarray(pc.coalesce(frames.take(first), pa.array(words.frame)))
        words = words._replace(frame=_on_verbs(frame, words.pos))
        return Analysis(self._batch([each.text for each in documents], tokens, words), first, last)

    def analyse_tokens(self, table: pa.Table) -> Batch:
        """One token per row of a token table. Lemmas and parts of speech that it gives stand.

        A word's candidates are all the senses of its entry.
        """
        batch, given = batch_from_tokens(table, self._lexicon), tag_codes(flat(table["tag"]))
        pos, has_lemma = pos_codes(table["pos"]), np.asarray(pc.is_valid(table["lemma"]))
        has_pos, is_instance = pos != NO_POS, np.asarray(pc.is_valid(table["instance"]))
        function_word = ~has_pos & ~is_instance & (given != NO_TAG) & (TAG_POS[given] == NO_POS)
        settled = (has_pos & has_lemma) | function_word
        if settled.all() and not self._parses:
            return batch
        given = np.where(
            has_pos & ((given == NO_TAG) | (TAG_POS[given] != pos)), PLAIN_TAGS[pos], given
        )
        keep_pos = (given != NO_TAG) & (TAG_POS[given] != NO_POS)
        demands = ALONE + KEEP_POS * keep_pos + NEEDS_SENSE * (has_pos | is_instance)
        found = self._read(table_tokens(batch), demands.astype(np.int8), given)
        pos = np.where(has_pos, pos, found.pos)
        of_lemma = self._lexicon.find_entries(table["lemma"], pos)
        entry = np.where(settled | (of_lemma >= 0), of_lemma, found.entry)
        return Batch.from_entries(
            self._lexicon,
            entry,
            document_sentences=batch.document_sentences,
            sentence_tokens=batch.sentence_tokens,
            text=batch.text,
            start=batch.start,
            end=batch.end,
            pos=pos,
            certainty=np.where(settled, np.float32(1), found.certainty),
            frame=np.where(batch.frame == NO_FRAME, _on_verbs(found.frame, pos), batch.frame),
        )

    def _read(
        self, tokens: Tokens, demands: Array, given: Array | None = None, framed: bool = True
    ) -> _Words:
        models, framed = self._models, framed and self._parses
        parse = models.spacy.annotate(tokens) if self._spacy or framed else None
        text, foreign = models.tagger.tag(
            tokens, demands, given, parse.tags if parse and self._spacy else None
        )
        words = self._choose(tokens, text, foreign, parse if framed else None)
        if not self._options.parts:
            return words
        parts = self._choose(tokens, taken_apart(text), foreign, parse if framed else None)
        return words._replace(parts=parts)

    def _choose(self, tokens: Tokens, text: Tagged, foreign: Array, parse: Parse | None) -> _Words:
        models, lexicon, dictionary = self._models, self._lexicon, self._models.tagger.dictionary
        chosen = r.choose_readings(text, dictionary, models.reading_weights)
        rows = np.ascontiguousarray(chosen.rows.T)
        first, last, classes = rows[r.FIRST], rows[LAST], rows[CLASSES]
        pos, frame = rows[r.CHOSEN_POS].astype(np.int8), np.full(len(first), NO_FRAME, np.int8)
        if parse and len(first):
            frame = _on_verbs(parse.frames(np.repeat(first, last - first + 1))[first], pos)
        entry, person = entries_of(rows[READING], dictionary), None
        if (classes & A_PERSON).any():
            documents = chosen.sentence_tokens[tokens.document_sentences]
            senses = lexicon.entry_senses, lexicon.sense_synset, dictionary.sense_classes
            person = identify_people(chosen.rows, entry, documents, text, senses)
        certainty = r.certainties(chosen, text, dictionary.readings, models.certainty_weights)
        entry[too_doubtful(chosen, certainty, text)] = -1
        return _Words(
            *(first, last, pos, entry, classes, person, certainty, frame),
            *(rows[r.PARTICLE], rows[r.SECOND], chosen.lead, chosen.sentence_tokens, foreign),
        )

    def _with_lemmas(
        self, tokens: Tokens, words: _Words, all_lemmas: pa.Array, tags: Array
    ) -> _Words:
        """A given lemma replaces ours, unless the word is in a multiword or is an unknown name."""
        lemmas, single = all_lemmas.take(words.first), words.first == words.last
        given = self._lexicon.find_entries(lemmas, words.pos)
        ours = self._lexicon.entry_lemma.take(pa.array(words.entry, mask=words.entry < 0))
        written = strings_of(tokens.codes, tokens.start[words.first], tokens.end[words.first])
        # Null, where we found no entry, gives way to whether the word could be a name.
        kept = pc.coalesce(pc.match_substring(ours, "_"), pc.invert(pc.utf8_is_lower(written)))
        replaced = (given >= 0) & (given != words.entry) & single & ~np.asarray(kept)
        replaced &= ~words.foreign.repeat(np.diff(words.sentence_tokens))
        entry = np.where(replaced, given, words.entry)
        told = single & (entry == given) & (tags[words.first] != NO_TAG)
        return words._replace(
            entry=entry,
            classes=np.where(replaced, np.int32(ANY_CLASS), words.classes),
            certainty=np.where(told, np.float32(1), words.certainty),
            second=np.where(np.asarray(pc.is_valid(lemmas)), NO_READING, words.second),
            parts=words.parts and self._with_lemmas(tokens, words.parts, all_lemmas, tags),
        )

    def _batch(self, texts: Sequence[str], tokens: Tokens, words: _Words) -> Batch:
        spans = tokens.start[words.first], tokens.end[words.last]
        codes, document_start, start, end = tokens.as_written(*spans)
        document_tokens = words.sentence_tokens[tokens.document_sentences]
        shift = document_start[:-1].repeat(document_tokens[1:] - document_tokens[:-1])
        particle, split = np.full(len(start), -1, np.int32), np.flatnonzero(words.particle >= 0)
        particle[split] = words.first.searchsorted(words.particle[split])
        batch = Batch(
            document_sentences=tokens.document_sentences,
            sentence_tokens=words.sentence_tokens,
            text=strings_of(codes, start, end),
            start=(start - shift).astype(np.int32),
            end=(end - shift).astype(np.int32),
            pos=words.pos,
            frame=words.frame,
            certainty=words.certainty,
            foreign=words.foreign,
            particle=particle,
            texts=texts,
            **self._senses(words.entry, words.classes),
        )
        if words.person is not None and (words.person >= 0).any():
            batch = batch.with_fixed_senses(words.person)
            batch = replace(batch, certainty=words.certainty, given=None)
        if self._options.spec.second_readings:
            batch = replace(batch, second=self._second_readings(batch, words))
        if words.parts is None:
            return batch
        whole = np.searchsorted(words.first, words.parts.first, "right") - 1
        return replace(batch, parts=Parts(self._batch(texts, tokens, words.parts), whole))

    def _second_readings(self, batch: Batch, words: _Words) -> SecondReadings:
        dictionary = self._models.tagger.dictionary
        entry = entries_of(words.second, dictionary)
        classes = dictionary.readings[words.second, READING_CLASSES] & np.int32(ANY_CLASS)
        pos, frame = self._lexicon.entry_pos[entry], np.full(len(entry), NO_FRAME, np.int8)
        second = replace(batch, pos=pos, frame=frame, **self._senses(entry, classes))
        return SecondReadings(second, np.where(entry < 0, np.inf, words.lead))

    def _senses(self, entry: Array, classes: Array) -> dict[str, Any]:
        known = self._models.tagger.dictionary.sense_classes
        offsets, candidates = candidates_of(entry, classes, self._lexicon.entry_senses, known)
        return {"entry": entry, "token_candidates": offsets, "candidates": candidates}


def _on_verbs(frame: Array, pos: Array) -> Array:
    return np.where(pos == VERB, frame, NO_FRAME).astype(np.int8)


def load_front_end(home: Home, lexicon: Lexicon, options: Options) -> FrontEnd:
    """The fast front end, or spaCy's if it is asked for or frames are needed."""
    return FrontEnd(home, lexicon, options)
