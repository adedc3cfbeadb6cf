"""Tells which sense of a word is meant as a new term's hypernym."""

import numpy as np

from sensebeam.arrays import unit
from sensebeam.graph.graph import HYPERNYM, Graph
from sensebeam.graph.relations import relation
from sensebeam.home import Home
from sensebeam.methods.hybrid.vectors import entry_vectors
from sensebeam.options import Options
from sensebeam.text.front_end import load_front_end
from sensebeam.wordnet.lexicon import Lexicon

_MOST_KINDS = 30


class HypernymChooser:
    def __init__(self, home: Home) -> None:
        self._glosses = Lexicon(home).synset_definition
        self._kinds = relation(Graph.open(home), HYPERNYM).T.tocsr()
        self._front_end = load_front_end(home.root, Lexicon(home.root), Options())
        self._vectors, self._salience = entry_vectors(home.open("wn30/hybrid"))

    def choose(self, definition: str, synsets: list[int]) -> int:
        """The synset whose gloss, with those of its kinds, is most like the definition."""
        families = ([synset, *self._kinds[[synset]].indices[:_MOST_KINDS]] for synset in synsets)
        texts = [". ".join(self._glosses.take(each).to_pylist()) for each in families]
        batch = self._front_end.analyse([definition, *texts])
        entry, text = batch.entry[batch.entry >= 0], batch.token_document[batch.entry >= 0]
        sums = np.zeros((1 + len(texts), self._vectors.shape[1]))
        np.add.at(sums, text, self._salience[entry, None] * self._vectors[entry])
        return synsets[np.argmax(unit(sums[1:]) @ sums[0])]
