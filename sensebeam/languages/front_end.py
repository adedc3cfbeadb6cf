"""Another language's front end: the tags and lemmas of the input, or else of spaCy's model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from sensebeam.arrays import Array, offsets_of, ranges, run_ids
from sensebeam.batch import Batch, Parts
from sensebeam.home import Home
from sensebeam.languages import spacy_model
from sensebeam.languages.entries import Annotated, EntryFinder
from sensebeam.options import Options
from sensebeam.text.characters import strings_of
from sensebeam.text.front_end import Analysis, FrontEnd
from sensebeam.text.given_tokens import Tokenised, column, user_tokens
from sensebeam.text.tags import DT, NNP, NO_TAG, TAG_POS, tag_codes
from sensebeam.text.tokeniser import Tokens
from sensebeam.tokens import batch_from_tokens, with_columns
from sensebeam.wordnet.inventories import SUPERSENSES
from sensebeam.wordnet.lexicon import Lexicon, pos_codes, pos_letters

if TYPE_CHECKING:
    from spacy.language import Language

SPACY_CERTAINTY = 0.92  # raw text's precision on SemEval-2015, as a share of that with lemmas given
_BEINGS = [SUPERSENSES.index(f"noun.{name}") for name in ("person", "animal", "plant")]


class LanguageFrontEnd(FrontEnd):
    def __init__(self, home: Home, lexicon: Lexicon, options: Options) -> None:
        super().__init__(home, lexicon, options)
        self._is_name = np.asarray(lexicon.senses["name"])

    @cached_property
    def _finder(self) -> EntryFinder:
        return EntryFinder(self._lexicon)

    @cached_property
    def _nlp(self) -> "Language":
        return spacy_model.load(self._home)

    def analyse(self, texts: Sequence[str]) -> Batch:
        tokens = spacy_model.tokenise(self._nlp, texts)
        tags, lemmas = spacy_model.annotate(self._nlp, tokens)
        told = alone = np.zeros(len(tags), bool)
        return self._analyse(texts, tokens, tags, lemmas, alone, told).batch

    def analyse_tokenised(self, documents: Sequence[Tokenised]) -> Analysis:
        """Only a document with no tags, or no lemmas, needs spaCy."""
        tokens, kept = user_tokens(documents)
        tags = tag_codes(column(documents, "tag", pa.string()))[kept]
        lemmas = column(documents, "lemma", pa.string()).take(kept).to_pylist()
        alone = np.asarray(column(documents, "alone", pa.bool_()).fill_null(False))[kept]
        complete = [any(each.tag or ()) and any(each.lemma or ()) for each in documents]
        told = np.array(complete, bool)[run_ids(tokens.sentence_tokens[tokens.document_sentences])]
        if not told.all():
            found_tags, found = spacy_model.annotate(self._nlp, tokens)
            tags = np.where(told | (tags != NO_TAG), tags, found_tags)
            for at in np.flatnonzero(~told).tolist():
                lemmas[at] = lemmas[at] or found[at]
        texts = [each.text for each in documents]
        batch, first, last = self._analyse(texts, tokens, tags, lemmas, alone, told)
        return Analysis(batch, kept[first], kept[last])

    def analyse_tokens(self, table: pa.Table) -> Batch:
        """One token per row of a token table. Only those that have a lemma get an entry."""
        pos, lexicon = pos_codes(table["pos"]), self._lexicon
        words = zip(
            table["text"].to_pylist(), table["lemma"].to_pylist(), pos.tolist(), strict=True
        )
        entry = np.array([self._finder.entry(*word) if word[1] else -1 for word in words], np.int32)
        lemmas = lexicon.entry_lemma.take(pa.array(entry, mask=entry < 0))
        letters = pos_letters(np.where(entry < 0, pos, lexicon.entry_pos[entry]))
        return batch_from_tokens(with_columns(table, lemma=lemmas, pos=letters), lexicon)

    def _analyse(
        self,
        texts: Sequence[str],
        tokens: Tokens,
        tags: Array,
        lemmas: Sequence[str | None],
        alone: Array,
        told: Array,
    ) -> Analysis:
        """`told` says which tokens' tags and lemmas came with the input."""
        forms = strings_of(tokens.codes, tokens.start, tokens.end).to_pylist()
        text = Annotated(forms, lemmas, tags, alone, tokens.sentence_tokens)
        entry, every = self._finder.words(text), np.arange(len(forms))
        certainty = np.where(told, 1, SPACY_CERTAINTY).astype(np.float32)
        words = partial(self._words, texts, tokens, tags, certainty)
        parts = words(entry, every, every) if self._options.parts else None
        head, tail, found = np.array([*self._finder.multiwords(text)], np.int64).reshape(-1, 3).T
        entry, last = entry.copy(), every.copy()
        entry[head], last[head] = found, tail
        first = np.delete(every, ranges(head + 1, tail - head))
        batch = words(entry[first], first, last[first])
        if parts is not None:
            batch = replace(batch, parts=Parts(parts, first.searchsorted(every, "right") - 1))
        return Analysis(batch, first, last[first])

    def _words(
        self,
        texts: Sequence[str],
        tokens: Tokens,
        tags: Array,
        certainty: Array,
        entry: Array,
        first: Array,
        last: Array,
    ) -> Batch:
        """Each word has an `entry`, and covers the tokens `first` to `last`."""
        codes, document_start, start, end = tokens.as_written(tokens.start[first], tokens.end[last])
        sentence_tokens = first.searchsorted(tokens.sentence_tokens)
        shift = document_start[run_ids(sentence_tokens[tokens.document_sentences])]
        batch = Batch.from_entries(
            self._lexicon,
            entry,
            document_sentences=tokens.document_sentences,
            sentence_tokens=sentence_tokens,
            text=strings_of(codes, start, end),
            start=(start - shift).astype(np.int32),
            end=(end - shift).astype(np.int32),
            pos=np.where(entry < 0, TAG_POS[tags[first]], self._lexicon.entry_pos[entry]),
            certainty=certainty[first],
            texts=texts,
        )
        kept = self._possible(batch, tags[first], tags[last], first == last)
        polysemy = np.bincount(batch.candidate_token[kept], minlength=len(batch))
        return replace(
            batch,
            entry=np.where(polysemy > 0, entry, np.int32(-1)),
            token_candidates=offsets_of(polysemy),
            candidates=batch.candidates[kept],
        )

    def _possible(self, batch: Batch, opening: Array, closing: Array, single: Array) -> Array:
        """For each candidate. `opening` and `closing` are the tags of each word's two ends.

        A word in a longer name has no sense. A lone name is a place or a body, since its bearer is
        seldom WordNet's; after an article ("el Gobierno") it may be a common noun too.
        """
        follows = np.ones(len(batch) + 1, bool)  # a token of its own sentence
        follows[batch.sentence_tokens] = False
        before = np.where(follows[:-1], np.roll(closing, 1), NO_TAG)
        after = np.where(follows[1:], np.roll(opening, -1), NO_TAG)
        proper = single & (opening == NNP)
        lone = (before != NNP) & (after != NNP)
        token, name = batch.candidate_token, self._is_name[batch.candidates]
        synsets = self._lexicon.sense_synset[batch.candidates]
        being = np.isin(self._lexicon.synset_lexfile[synsets], _BEINGS)
        common = (before == DT) | ~batch.capitalised
        as_name = lone[token] & np.where(name, ~being, common[token])
        return np.where(proper[token], as_name, ~name | (batch.capitalised | ~single)[token])
