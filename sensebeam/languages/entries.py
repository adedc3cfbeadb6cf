"""Finds a language's entries among tagged and lemmatised tokens."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from sensebeam.arrays import Array
from sensebeam.languages.spelling import (
    ROMANCE,
    stem,
    unaccented,
    verb_root,
    without_pronoun,
    words_of,
)
from sensebeam.text.tags import CC, DT, NNP, TAG_POS
from sensebeam.wordnet.lexicon import ADJECTIVE, NO_POS, NOUN, VERB, Lexicon, index_form


class Annotated(NamedTuple):
    """One value for each token, and the sentences' offsets."""

    form: Sequence[str]
    lemma: Sequence[str | None]
    tag: Array
    alone: Array  # true keeps the token out of any multiword
    sentence_tokens: Array


class EntryFinder:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._romance = lexicon, lexicon.language in ROMANCE
        self._lemmas, self._pos = lexicon.entry_lemma.to_pylist(), lexicon.entry_pos.tolist()
        self._lists = np.maximum.reduceat(lexicon.senses["lists"], lexicon.entry_senses[:-1])
        self._plain: dict[tuple[str | None, int], int] = {}  # by spelling without accents
        self._stems: dict[tuple[str | None, int], int] = {}  # of adjectives and verbs
        self._phrases: dict[str, list[int]] = {}  # by stem; a phrase's beginnings have no entry
        # Of entries that are spelt alike, the one with most senses is the least likely a misprint.
        for entry in np.argsort(-np.diff(lexicon.entry_senses), kind="stable").tolist():
            lemma, pos = self._lemmas[entry], self._pos[entry]
            self._index(entry, without_pronoun(lemma, lexicon.language) if pos == VERB else lemma)
        self.entry = lru_cache(1 << 17)(self._entry)

    def _index(self, entry: int, lemma: str) -> None:
        pos, words = self._pos[entry], words_of(lemma)
        if len(words) > 1:
            *beginnings, whole = accumulate(map(stem, words))
            for beginning in beginnings:
                self._phrases.setdefault(beginning, [])
            self._phrases.setdefault(whole, []).append(entry)
            return
        self._plain.setdefault((unaccented(lemma), pos), entry)
        if self._romance and pos == ADJECTIVE:
            self._stems.setdefault((stem(lemma), pos), entry)
        elif self._romance and pos == VERB and (root := verb_root(lemma)):
            other = self._stems.setdefault((root, pos), entry)
            if other != self._plain[unaccented(lemma), pos] and lemma.endswith(("r", "re")):
                self._stems[root, pos] = -1  # "crear" or "creer"

    def _entry(self, form: str, lemma: str | None, pos: int) -> int:
        """Of one token, or -1."""
        return next((entry for entry in self._readings(form, lemma or form, pos) if entry >= 0), -1)

    def _readings(self, form: str, lemma: str, pos: int) -> Iterator[int]:
        """Best first. Lemmatisers err, and writers leave accents out."""
        if " " not in form:  # spaCy gives a verb's clitics too: "dar él" for "darle"
            lemma = lemma.partition(" ")[0]
        composed = (unicodedata.normalize("NFC", word.replace("’", "'")) for word in (lemma, form))
        spellings = list(map(index_form, composed))
        yield from (self._lexicon.entry(word, pos) for word in spellings)
        if len(words_of(form)) > 1:
            yield from (
                each for each in self._phrases.get(stem(form), ()) if self._pos[each] == pos
            )
        if pos == VERB:  # not by its plain form, or "marche" would be a list's "marché"
            yield from (self._stems.get((verb_root(word), pos), -1) for word in spellings)
        if pos == NOUN and self._romance and form[1:].islower():
            plural = spellings[1]
            spellings += [plural.removesuffix(end) for end in ("s", "es") if len(plural) > 4]
        yield from (self._plain.get((unaccented(word), pos), -1) for word in spellings)
        if pos == ADJECTIVE:
            yield self._stems.get((stem(form), pos), -1)
            yield self._stems.get((verb_root(spellings[1], participle=True), VERB), -1)

    def words(self, text: Annotated) -> Array:
        """Each token's entry by itself, or -1."""
        pos = TAG_POS[text.tag]
        entries, content = np.full(len(pos), -1, np.int32), np.flatnonzero(pos != NO_POS).tolist()
        codes = pos.tolist()
        entries[content] = [self.entry(text.form[at], text.lemma[at], codes[at]) for at in content]
        return entries

    def multiwords(self, text: Annotated) -> Iterator[tuple[int, int, int]]:
        """The first token, last token and entry of each: the leftmost, and then the longest."""
        stems, pos = list(map(stem, text.form)), TAG_POS[text.tag].tolist()
        for at in np.flatnonzero(text.alone).tolist():
            stems[at] = ""
        free = 0
        for start, end in pairwise(text.sentence_tokens.tolist()):
            for first in range(start, end):
                spelt = stems[first]
                if spelt and pos[first] == VERB and (lemma := text.lemma[first]):
                    spelt = stem(lemma.partition(" ")[0])
                if first < free or spelt not in self._phrases:
                    continue
                best = None
                for last in range(first + 1, end):
                    spelt += stems[last]
                    if spelt not in self._phrases or not (stems[last] or text.form[last] == "-"):
                        break
                    for entry in self._phrases[spelt] if pos[last] != NO_POS else ():
                        if fit := self._fit(entry, text, pos[first], first, last):
                            best = max(best or (), (last, fit, -entry))
                if best:
                    yield first, best[0], -best[2]
                    free = best[0] + 1

    def _fit(self, entry: int, text: Annotated, opening: int, first: int, last: int) -> int:
        """Above 0 if the tokens can be this entry, and the higher the better."""
        own, tags = self._pos[entry], text.tag[first : last + 1]
        written = words_of(" ".join(text.form[first : last + 1]))
        exact = "".join(written) == "".join(words_of(self._lemmas[entry]))
        if own == NOUN:
            named = exact and tags[-1] == NNP and text.form[first][0].isupper()
            fits = named or opening in (NOUN, ADJECTIVE)
        elif own in (VERB, ADJECTIVE):
            fits = opening == own
        else:  # a list gives "en un banco" for "aground", but only idioms are in several
            literal = DT in tags[:-1] and TAG_POS[tags[-1]] == NOUN and self._lists[entry] < 2
            fits = exact and opening not in (NOUN, VERB) and tags[0] != CC and not literal
        return fits * (1 + exact) * any(map(str.isalnum, text.form[last]))
