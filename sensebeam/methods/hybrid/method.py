"""The default method: the knowledge sources under one small ranker."""

from dataclasses import dataclass, replace

import numpy as np

from sensebeam.arrays import Array
from sensebeam.batch import Batch
from sensebeam.home import Home
from sensebeam.methods.hybrid.context import chunks, text_of
from sensebeam.methods.hybrid.discourse import probabilities
from sensebeam.methods.hybrid.knowledge import Knowledge, open_tables
from sensebeam.methods.hybrid.ranker import Ranker, rank
from sensebeam.options import Options
from sensebeam.wordnet.lexicon import Lexicon


@dataclass(frozen=True)
class Hybrid:
    lexicon: Lexicon
    knowledge: Knowledge
    ranker: Ranker
    sense_bias: Array  # what the ranker could not be trained on, added to its scores
    calibrated: bool = True

    def score(self, batch: Batch) -> Array:
        text = text_of(batch, self.lexicon)
        result = np.ones(len(batch.candidates), np.float32)
        for words in chunks(text, batch.document_sentences):
            scores = rank(self.ranker, self.knowledge.inputs(text, words))
            scores += self.sense_bias.take(words.sense)
            result[words.candidate] = probabilities(text, words, scores)
        return result

    def adapted(self, bias: Array) -> "Hybrid":
        """With a domain's shift of each sense's log odds."""
        return replace(self, sense_bias=self.sense_bias + bias)

    def explain(self, batch: Batch) -> dict[str, Array]:
        """For each source, what each candidate's score gains over the word's other candidates.

        That is the change in the ranker's score when the source says the same of all of them.
        """
        text = text_of(batch, self.lexicon)
        sources = {name: at for name, at in self.knowledge.columns.items() if name != "setting"}
        gains = {name: np.zeros(len(batch.candidates), np.float32) for name in sources}
        for words in chunks(text, batch.document_sentences):
            inputs = self.knowledge.inputs(text, words)
            scores = rank(self.ranker, inputs)
            for name, columns in sources.items():
                silenced = inputs.copy()
                silenced[:, columns] = _word_mean(inputs[:, columns], words.word_rows)
                gain = (scores - rank(self.ranker, silenced))[:, None]
                gains[name][words.candidate] = (gain - _word_mean(gain, words.word_rows))[:, 0]
        return gains


def _word_mean(rows: Array, word_rows: Array) -> Array:
    polysemy = np.diff(word_rows)
    return np.repeat(np.add.reduceat(rows, word_rows[:-1]) / polysemy[:, None], polysemy, axis=0)


def load(home: Home, lexicon: Lexicon, options: Options) -> Hybrid:
    part = home.open("hybrid")
    ranker = open_tables(part, "ranker", Ranker)
    return Hybrid(lexicon, Knowledge.open(part), ranker, part.array("sense_bias"))
