"""A user's list of phrases in which a word has a fixed sense, or none."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sensebeam.adaptation.features import NO_SENSE
from sensebeam.arrays import Array, ranges
from sensebeam.batch import Batch
from sensebeam.hashing import hash_strings, look_up
from sensebeam.wordnet.lexicon import NO_POS, Lexicon

_PIECES = re.compile(r"\w+|[^\w\s]").findall
_UNLISTED = -2


class Phrase(NamedTuple):
    left: str
    word: str  # a form or a lemma
    right: str
    sense_key: str | None


SCHEMA = pa.schema([(name, pa.string()) for name in Phrase._fields])


def phrase_table(phrases: list[Phrase], earlier: pa.Table | None) -> pa.Table:
    """Of two lines for one word in one phrase, the later counts."""
    listed = [*(Phrase(**row) for row in (earlier.to_pylist() if earlier else ())), *phrases]
    last = {tuple(tuple(pieces(text)) for text in phrase[:3]): phrase for phrase in listed}
    return pa.Table.from_pylist([phrase._asdict() for phrase in last.values()], SCHEMA)


def pieces(text: str) -> list[str]:
    """Words and marks, which are the same however the front end joins them into tokens."""
    return _PIECES(text.lower().replace("’", "'"))


class _Rule(NamedTuple):
    left: list[str]
    right: list[str]
    sense: int


class Phrases:
    """Its arrays and lists have a value for each listed word, and one for -1."""

    def __init__(self, table: pa.Table, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        words = pa.array([word.lower().replace("_", " ") for word in table["word"].to_pylist()])
        self._forms, number = np.unique(hash_strings(words), return_inverse=True)
        self._anywhere = np.full(len(self._forms) + 1, _UNLISTED, np.int32)
        self._rules: list[list[_Rule]] = [[] for _ in self._anywhere]
        senses = lexicon.find_senses(table["sense_key"]).tolist()
        for word, row, sense in zip(number.tolist(), table.to_pylist(), senses, strict=True):
            rule = _Rule(pieces(row["left"]), pieces(row["right"]), sense)
            if sense < 0 and row["sense_key"]:
                continue
            if rule.left or rule.right:
                self._rules[word].append(rule)
            else:
                self._anywhere[word] = sense
        self._has_rules = np.array(list(map(bool, self._rules)))
        self._lemma = np.full(len(lexicon.entry_pos) + 1, -1, np.int32)  # by entry: a listed word
        for pos in range(NO_POS):
            entry = lexicon.find_entries(words, np.full(len(words), pos))
            self._lemma[entry[entry >= 0]] = number[entry >= 0]

    def apply(self, batch: Batch, scores: Array) -> tuple[Batch, Array]:
        """The batch with the listed senses fixed, and its scores. An excluded word's are -inf."""
        lexicon = self._lexicon
        form, lemma = look_up(self._forms, batch.form), self._lemma.take(batch.entry)
        tokens = np.flatnonzero((form >= 0) | (lemma >= 0))
        tokens = tokens[batch.is_open(tokens)]
        form, lemma = form[tokens], lemma[tokens]
        sense = self._anywhere[np.where(self._anywhere[form] == _UNLISTED, lemma, form)]
        for at in np.flatnonzero(self._has_rules[form] | self._has_rules[lemma]).tolist():
            rules = self._rules[form[at]] + self._rules[lemma[at]] * int(form[at] != lemma[at])
            sense[at] = _longest_match(batch, int(tokens[at]), rules, sense[at])
        excluded = tokens[sense == NO_SENSE]
        scores[ranges(batch.token_candidates[excluded], batch.polysemy[excluded])] = -np.inf
        if not (sense >= 0).any():
            return batch, scores
        tokens, sense = tokens[sense >= 0], sense[sense >= 0]
        fixed, entry, pos = np.full(len(batch), -1, np.int32), batch.entry.copy(), batch.pos.copy()
        fixed[tokens], entry[tokens] = sense, lexicon.sense_entry[sense]
        pos[tokens] = lexicon.entry_pos[entry[tokens]]
        new = replace(batch.with_fixed_senses(fixed), entry=entry, pos=pos)
        scores = np.delete(scores, ranges(batch.token_candidates[tokens], batch.polysemy[tokens]))
        return new, np.insert(scores, new.token_candidates[tokens] - np.arange(len(tokens)), 1)


def _longest_match(batch: Batch, token: int, rules: list[_Rule], otherwise: int) -> int:
    document = batch.token_document[token]
    first, end = batch.document_tokens[document : document + 2].tolist()

    def between(start: int, stop: int) -> list[str]:
        return pieces(" ".join(batch.text[max(start, first) : min(stop, end)].to_pylist()))

    for left, right, sense in sorted(rules, key=lambda rule: -len(rule.left) - len(rule.right)):
        if left and between(token - len(left), token)[-len(left) :] != left:
            continue
        if not right or between(token + 1, token + 1 + len(right))[: len(right)] == right:
            return sense
    return otherwise
