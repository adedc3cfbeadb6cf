"""All of the knowledge sources, and the layout of the ranker's inputs."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, get_type_hints

import numpy as np

from sensebeam.arrays import Array, kernel
from sensebeam.methods.hybrid.clues import CLUES, Clues, clue_hashes, fill_clues, find_records
from sensebeam.methods.hybrid.context import Text, Words
from sensebeam.methods.hybrid.neighbours import neighbours_of
from sensebeam.methods.hybrid.priors import FREQUENCY_INPUTS, SETTING_INPUTS, Priors, fill_priors
from sensebeam.methods.hybrid.relatedness import Collocations, PageRank, fill_links, fill_pagerank
from sensebeam.methods.hybrid.vectors import (
    SCOPES,
    Vectors,
    context_vectors,
    fill_vectors,
    meanings_of,
)
from sensebeam.methods.hybrid.window import (
    WindowNetwork,
    fill_window,
    topic_terms,
    topic_vectors,
    window_of,
)
from sensebeam.parts import Draft, Part
from sensebeam.simd import load, maximum, store

_BLOCK = 8  # the inputs that are compared with the best come in multiples of this


def save_tables(draft: Draft, name: str, tables: Any) -> None:
    """Stores a named tuple of arrays."""
    draft.save_arrays({f"{name}_{field}": array for field, array in tables._asdict().items()})


def open_tables(part: Part, name: str, kind: Any) -> Any:
    return kind(*(part.array(f"{name}_{field}") for field in kind._fields))


@kernel
def _fill_below_best(word_rows: Array, inputs: Array, column: int, width: int) -> None:
    """Repeats `width` columns, less their best among the word's candidates."""
    for word in range(len(word_rows) - 1):
        for block in range(column, column + width, _BLOCK):
            best = load(inputs, (word_rows[word], block), _BLOCK)
            for row in range(word_rows[word] + 1, word_rows[word + 1]):
                best = maximum(best, load(inputs, (row, block), _BLOCK))
            for row in range(word_rows[word], word_rows[word + 1]):
                store(inputs, (row, block + width), load(inputs, (row, block), _BLOCK) - best)


@dataclass(frozen=True)
class Knowledge:
    priors: Priors
    clues: Clues
    vectors: Vectors
    window: WindowNetwork
    pagerank: PageRank
    links: Collocations

    @classmethod
    def open(cls, part: Part) -> "Knowledge":
        return cls(*(open_tables(part, name, kind) for name, kind in get_type_hints(cls).items()))

    def save(self, draft: Draft) -> None:
        for field in fields(self):
            save_tables(draft, field.name, getattr(self, field.name))

    @cached_property
    def columns(self) -> dict[str, list[int]]:
        """The inputs that each knowledge source gives."""
        kinds = self.links.kind
        plain = {
            "setting": SETTING_INPUTS,
            "frequency": FREQUENCY_INPUTS,
            "profile": self.priors.profile.shape[1],
            "word form": 1,
            "clues": CLUES - 1,
        }
        compared = {
            "gloss": SCOPES,
            "usage": SCOPES,
            "window": 1,
            "pagerank": 1,
            "links": (int(kinds.max()) // _BLOCK + 1) * _BLOCK if len(kinds) else 0,
        }
        columns, start = {}, 0
        for name, width in (plain | compared).items():
            columns[name] = list(range(start, start + width))
            start += width
        for name in compared:
            columns[name] += [column + sum(compared.values()) for column in columns[name]]
        return {name: found for name, found in columns.items() if found}

    def inputs(self, text: Text, words: Words) -> Array:
        """A row of the ranker's inputs for each candidate of the words."""
        columns, priors, vectors, network = self.columns, self.priors, self.vectors, self.window
        inputs = np.empty((len(words.candidate), sum(map(len, columns.values()))), np.float32)
        compared, passages, rows = columns["gloss"][0], words.passage_sentences, words.word_rows
        synsets = vectors.synset_row.take(text.sense_synset.take(words.sense))
        neighbours = neighbours_of(text, words.token, self.clues.entry_class)
        meanings = meanings_of(text, passages, vectors, priors.salience)

        fill_priors(text, words, priors, inputs, 0)
        hashes = clue_hashes(text, words.token, neighbours, self.clues.entry_class)
        starts = find_records(hashes, self.clues)
        fill_clues(words, starts, self.clues.records, inputs, columns["word form"][0])
        contexts = context_vectors(text, words, meanings, priors.salience)
        fill_vectors(rows, synsets, contexts, vectors, inputs, compared)
        window = window_of(text, passages, words.token, neighbours, network.form_table)
        terms = topic_terms(
            topic_vectors(meanings.topic), passages[-1] - passages[0], network.topic
        )
        fill_window(rows, synsets, window, terms, network, inputs, columns["window"][0])
        size, column = len(vectors.synset_row), columns["pagerank"][0]
        fill_pagerank(text, words, synsets, self.pagerank, priors, size, inputs, column)
        if links := columns.get("links"):
            fill_links(
                text, words, self.links, priors.probability, inputs, links[0], len(links) // 2
            )
        _fill_below_best(rows, inputs, compared, (inputs.shape[1] - compared) // 2)
        return inputs
