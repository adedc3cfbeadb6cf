"""hybrid for another language, in which a word stands as its likely English translations.

Clues and the window network read English words in English order, so they stay behind. A few
weights, which were fitted on SemEval-2015, take the ranker's place.
"""

from dataclasses import dataclass, replace

import numpy as np

from sensebeam.arrays import Array
from sensebeam.batch import Batch
from sensebeam.home import Home
from sensebeam.methods.hybrid.context import Text, Words, chunks, text_of
from sensebeam.methods.hybrid.discourse import probabilities
from sensebeam.methods.hybrid.knowledge import open_tables
from sensebeam.methods.hybrid.vectors import (
    SCOPES,
    Vectors,
    context_vectors,
    fill_vectors,
    meanings_of,
)
from sensebeam.options import Options
from sensebeam.wordnet.lexicon import Lexicon

# Of the gloss's and the usage's cosines with the passage, the sentence and the nearest words.
WEIGHTS = np.array([[2.8, 0.9, 0.6], [3.0, 0.3, 3.6]], np.float32)
NAME_WEIGHT = 1.0  # for a name's sense if the word has a capital, and against it if not
LISTED = 0.9  # how often the right sense is among a word's candidates


@dataclass(frozen=True)
class Carried:
    lexicon: Lexicon
    vectors: Vectors
    salience: Array
    sense_bias: Array
    is_name: Array
    calibrated: bool = True

    def score(self, batch: Batch) -> Array:
        text = text_of(batch, self.lexicon)
        result = np.ones(len(batch.candidates), np.float32)
        for words in chunks(text, batch.document_sentences):
            scores = sum(self._terms(text, words).values())
            result[words.candidate] = probabilities(text, words, scores)
        return result * np.float32(LISTED)

    def _terms(self, text: Text, words: Words) -> dict[str, Array]:
        senses, vectors = words.sense, self.vectors
        meanings = meanings_of(text, words.passage_sentences, vectors, self.salience)
        contexts = context_vectors(text, words, meanings, self.salience)
        synsets = vectors.synset_row[text.sense_synset[senses]]
        cosines = np.empty((len(senses), 2 * SCOPES), np.float32)
        fill_vectors(words.word_rows, synsets, contexts, vectors, cosines, 0)
        gloss, usage = (cosines.reshape(-1, 2, SCOPES) * WEIGHTS).sum(2).T
        capital = text.capitalised[words.token].repeat(np.diff(words.word_rows))
        name = np.float32(NAME_WEIGHT) * self.is_name[senses]
        form = np.where(capital, name, -name)
        return {
            "frequency": self.sense_bias[senses],
            "word form": form,
            "gloss": gloss,
            "usage": usage,
        }

    def explain(self, batch: Batch) -> dict[str, Array]:
        """For each source, what each candidate's score gains over the word's other candidates."""
        text, token = text_of(batch, self.lexicon), batch.candidate_token
        gains: dict[str, Array] = {}
        for words in chunks(text, batch.document_sentences):
            for name, term in self._terms(text, words).items():
                gains.setdefault(name, np.zeros(len(token), np.float32))[words.candidate] = term
        return {
            name: gain - np.bincount(token, gain)[token] / batch.polysemy[token]
            for name, gain in gains.items()
        }

    def adapted(self, bias: Array) -> "Carried":
        return replace(self, sense_bias=self.sense_bias + bias)


def load(home: Home, lexicon: Lexicon, options: Options) -> Carried:
    part = home.open("hybrid")
    vectors, is_name = open_tables(part, "vectors", Vectors), np.asarray(lexicon.senses["name"])
    return Carried(
        lexicon, vectors, part.array("priors_salience"), part.array("sense_bias"), is_name
    )
