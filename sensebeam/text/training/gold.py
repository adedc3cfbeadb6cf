"""The sense-tagged corpus as raw text, and what it says of each way to read that text."""

from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.arrays import Array, flat, offsets_of, run_ids
from sensebeam.text import dictionary as d
from sensebeam.text import tags as t
from sensebeam.text.dictionary import NO_READING, Dictionary
from sensebeam.text.reading_options import CLASSES, LAST, READING
from sensebeam.text.readings import FIRST, PARTICLE
from sensebeam.text.tokeniser import tokenise
from sensebeam.text.training.labelled import Labelled
from sensebeam.tokens import NAME_TAG, token_offsets
from sensebeam.wordnet.lexicon import NOUN, Lexicon, pos_codes, positions

# Lexicographer files: act, artifact, communication, group and location.
_NAMED_KINDS = (4, 6, 10, 14, 15)
_FULLY_TAGGED = 0.5  # the share of a document's nouns that have a sense
# The lemmas that SemCor gives to names, in the order of the kinds.
_NAME_LEMMAS = pa.array(["", "person", "location", "group"])


def first_senses(corpus: pa.Table, lexicon: Lexicon) -> Array:
    """Each row's first gold sense that WordNet has, or -1."""
    keys = flat(corpus["sense_keys"])
    senses = lexicon.find_senses(pc.list_flatten(keys))
    rows, found = pc.list_parent_indices(keys).to_numpy()[senses >= 0], np.full(len(corpus), -1)
    tagged, firsts = np.unique(rows, return_index=True)
    found[tagged] = senses[senses >= 0][firsts]
    return found


class Gold:
    """Its arrays have a value for each token, as the tokeniser cuts the corpus's text."""

    def __init__(self, corpus: pa.Table, lexicon: Lexicon, dictionary: Dictionary) -> None:
        self._corpus, self._lexicon, self._dictionary = corpus, lexicon, dictionary
        document_sentences, sentence_tokens = token_offsets(corpus)
        rows = sentence_tokens[document_sentences]
        words = corpus["text"].to_pylist()
        self.tokens = tokens = tokenise([" ".join(words[low:high]) for low, high in pairwise(rows)])
        _, document_start, start, _ = tokens.as_written(tokens.start, tokens.end)
        row_start = offsets_of(pc.utf8_length(corpus["text"]).to_numpy() + 1)
        shift = document_start[:-1] - row_start[rows[:-1]]
        self.row = row = (
            np.searchsorted(row_start[:-1] + shift.repeat(np.diff(rows)), start, "right") - 1
        )
        document = run_ids(rows)
        self.document = document[row]
        self.begins = np.append(True, row[1:] != row[:-1])
        self.ends = np.append(self.begins[1:], True)
        self.sense = first_senses(corpus, lexicon)[row]
        keyed, nouns = (
            np.asarray(pc.is_valid(corpus["sense_keys"])),
            pos_codes(corpus["pos"]) == NOUN,
        )
        self.lost = keyed[row] & (self.sense < 0)  # a sense of an earlier WordNet
        full = np.bincount(document, nouns & keyed) > _FULLY_TAGGED * np.bincount(document, nouns)
        self.full = full[self.document]  # false where only some words have senses, such as verbs
        # Clitics and hyphenated words, which often lack a sense although one would fit.
        self.passed_over = np.asarray(pc.match_substring_regex(corpus["text"], "['-]"))[row]
        is_name = np.asarray(pc.equal(corpus["tag"], NAME_TAG).fill_null(False))
        kinds = positions(corpus["lemma"], _NAME_LEMMAS)
        self.name = np.where(is_name, np.where(kinds < 0, t.WORK, kinds), t.NOT_NAME)[row]

    @cached_property
    def labelled(self) -> Labelled:
        """With the corpus's own tags, which are coarse."""
        tags = t.tag_codes(flat(self._corpus["tag"]))[self.row]
        tags[tags == t.NO_TAG] = t.PUNCT
        return Labelled(self.tokens, tags, self.name.astype(np.int8))

    def _compare(self, options: Array) -> tuple[Array, Array]:
        """Whether each option spans one row exactly, and whether it offers that row's sense."""
        token, last, sense = options[:, FIRST], options[:, LAST], self.sense[options[:, FIRST]]
        whole = self.begins[token] & self.ends[last] & (self.row[last] == self.row[token])
        entry = self._dictionary.reading_entry[options[:, READING]]
        offered = options[:, CLASSES] & self._dictionary.sense_classes[sense] != 0
        same = (sense >= 0) & (entry == self._lexicon.sense_entry[sense])
        return whole, (options[:, READING] != NO_READING) & same & offered

    def judge_options(self, options: Array) -> tuple[Array, Array]:
        """For each option, whether the corpus says anything of it, and whether it is right."""
        token, none = options[:, FIRST], options[:, READING] == NO_READING
        several, reading = options[:, LAST] > token, self._dictionary.readings[options[:, READING]]
        whole, right = self._compare(options)
        # Where the corpus's lemma is not on offer, it still shows where the word ends.
        right |= ~np.isin(token, token[right]) & (~several | whole)
        begins, is_name, is_person = (
            self.begins[token],
            self.name[token] > 0,
            self.name[token] == t.PERSON,
        )
        known_name = (options[:, CLASSES] & d.COMMON == 0) & (several | ~is_person)
        # "Fulton County" is a county and the "Justice Department" a department.
        describes = ~none & ~is_person & ~begins & np.isin(reading[:, d.LEXFILE], _NAMED_KINDS)
        described = np.isin(token, token[describes])
        right = np.where(is_name, np.where(described, ~none, none | known_name), right)
        sense = self.sense[token]
        pos = self._lexicon.entry_pos[self._lexicon.sense_entry[sense]]
        same_pos = ~none & (sense >= 0) & (reading[:, d.POS] == pos)
        return np.where(self.full[token], is_name | begins, begins & same_pos), right

    def judge_choices(self, choices: Array) -> tuple[Array, Array]:
        """For each chosen reading, whether the corpus can judge it, and whether it is right."""
        token, classes = choices[:, FIRST], choices[:, CLASSES]
        whole, right = self._compare(choices)
        name = self.name[token]
        wanted = np.array([0, d.A_PERSON, d.A_PLACE, d.A_GROUP | d.BODY, d.A_THING])[name]
        right = np.where(name > 0, whole & (classes & (wanted | d.A_PLACE | d.A_GROUP) != 0), right)
        # It says nothing on the words inside a thing's name, and seldom joins a split verb.
        unsaid = ((name > t.PERSON) & ~right & (~whole | (choices[:, LAST] > token))) | (
            choices[:, PARTICLE] >= 0
        )
        unsaid |= (self.sense[token] < 0) & (name == 0) & self.passed_over[token]
        judged = (choices[:, READING] != NO_READING) & self.full[token] & ~self.lost[token]
        return judged & ~unsaid, right
