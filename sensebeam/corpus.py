"""The sense-tagged corpus that models learn from: SemCor, and any that the user added."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.arrays import Array, flat
from sensebeam.batch import Batch
from sensebeam.hashing import look_up
from sensebeam.home import Home
from sensebeam.tokens import NAME_TAG, UNREAD_TAG, batch_from_tokens, gold_candidates, with_columns
from sensebeam.wordnet.lexicon import Lexicon
from sensebeam.wordnet.morphology import Morphology


@dataclass(frozen=True)
class TaggedCorpus:
    tokens: pa.Table  # a token table, row for row with the batch
    batch: Batch
    gold: Array  # per candidate: whether it is a right sense

    @classmethod
    def from_tokens(cls, tokens: pa.Table, lexicon: Lexicon) -> "TaggedCorpus":
        batch = batch_from_tokens(tokens, lexicon)
        return cls(tokens, batch, gold_candidates(tokens, batch, lexicon))

    @classmethod
    def open(cls, home: Home, lexicon: Lexicon) -> "TaggedCorpus":
        return cls.from_tokens(home.open("corpus").table("tokens"), lexicon)


class SenseLabels(NamedTuple):
    """Senses with weights, at character offsets in raw text."""

    texts: list[str]
    labels: pa.Table  # `document` (into the texts), `start`, `sense_key` and `sixteenths`

    def weights(self, batch: Batch, lexicon: Lexicon) -> Array:
        """For each candidate of the texts' batch. A word that is read otherwise has none."""
        document, start = (self.labels[name].to_numpy() for name in ("document", "start"))
        places = batch.token_document.astype(np.int64) << 32 | batch.start
        token = look_up(places, document.astype(np.int64) << 32 | start)
        keys = flat(self.labels["sense_key"]).dictionary_encode()
        sense = lexicon.find_senses(keys.dictionary)[keys.indices.to_numpy()]
        pairs = batch.candidate_token.astype(np.int64) << 32 | batch.candidates
        candidate = look_up(pairs, token << 32 | sense)
        weights = np.zeros(len(pairs), np.float32)
        weights[candidate[candidate >= 0]] = self.labels["sixteenths"].to_numpy()[candidate >= 0]
        return weights / 16


def with_guessed_tags(tokens: pa.Table) -> pa.Table:
    """Gives each unread token its form's commonest tag. A form that has none is taken for a noun.

    The front end would do better, but it learns from this table.
    """
    unread = pc.equal(tokens["tag"], UNREAD_TAG).fill_null(False)
    if not pc.any(unread).as_py():
        return tokens
    forms = tokens.select(["pos", "tag"]).append_column("form", pc.utf8_lower(tokens["text"]))
    known = forms.filter(~pc.field("tag").isin([UNREAD_TAG, NAME_TAG, None]))
    counts = known.group_by(known.column_names, use_threads=False).aggregate([([], "count_all")])
    counts = counts.sort_by([("count_all", "descending")])
    usual = pc.index_in(forms["form"], value_set=flat(counts["form"]))
    guessed = {
        name: pc.if_else(pc.is_valid(usual), counts[name].take(usual), noun)
        for name, noun in {"pos": "n", "tag": "NN"}.items()
    }
    return with_columns(tokens, **{n: pc.if_else(unread, guessed[n], tokens[n]) for n in guessed})


def with_guessed_lemmas(tokens: pa.Table, lexicon: Lexicon) -> pa.Table:
    """Gives content words that have no lemma the one that WordNet's morphology suggests."""
    morphology = Morphology(lexicon)
    lemmas = tokens["lemma"].to_pylist()
    columns = (tokens[name].to_pylist() for name in ("text", "pos", "tag"))
    for row, (text, pos, tag) in enumerate(zip(*columns, strict=True)):
        if pos and lemmas[row] is None:
            entries = morphology.entries(text.lower().replace(" ", "_"), "nvar".index(pos))
            if entries:
                inflected = tag in ("NNS", "VBD", "VBG", "VBN", "VBZ") and len(entries) > 1
                lemmas[row] = lexicon.entry_lemma[entries[inflected]].as_py()
    return with_columns(tokens, lemma=pa.array(lemmas, pa.string()))
