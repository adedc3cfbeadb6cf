"""Why a word got its sense, and what senses a word has."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from sensebeam.arrays import Array, best_in_runs
from sensebeam.batch import Batch
from sensebeam.errors import SensebeamError
from sensebeam.graph.graph import Graph
from sensebeam.graph.paths import shortest_links
from sensebeam.home import Home
from sensebeam.methods import OwnSenses
from sensebeam.multiword_parts import with_parts
from sensebeam.tagger import Tagger
from sensebeam.wordnet.counts import Frequencies
from sensebeam.wordnet.inventories import SUPERSENSES
from sensebeam.wordnet.lexicon import POS_LETTERS, Lexicon, index_form
from sensebeam.wordnet.morphology import Morphology

PATHS = 2  # shown for each candidate


def describe_sense(lexicon: Lexicon, sense: int) -> dict[str, Any]:
    synset = lexicon.synsets.slice(int(lexicon.sense_synset[sense]), 1).to_pylist()[0]
    own = lexicon.senses.slice(sense, 1).to_pylist()[0]
    return {
        **{name: own[name] for name in ("lemma", "pos", "number", "sense_key", "synset")},
        "synset_name": synset["name"],
        "supersense": SUPERSENSES[synset["lexfile"]],
        "words": synset["words"],
        "gloss": lexicon.synset_gloss[lexicon.sense_synset[sense]].as_py(),
        "examples": synset["examples"],
    }


def look_up(home: Home, word: str, pos: str | None = None) -> list[dict[str, Any]]:
    """The senses of a word in any form, with their counts in training, if there has been any."""
    lexicon = Lexicon(home)
    morphology = Morphology(lexicon)
    codes = [POS_LETTERS.index(letter) for letter in pos or POS_LETTERS]
    entries = [entry for code in codes for entry in morphology.look_up(word, code)]
    if not entries:
        raise SensebeamError(f"{lexicon.title} has no {word!r}" + (f" as {pos}." if pos else "."))
    count = None if home.problem("frequencies") else Frequencies.open(home).sense_count
    return [
        describe_sense(lexicon, sense) | {"count": None if count is None else int(count[sense])}
        for entry in entries
        for sense in lexicon.senses_of(entry)
    ]


def senses_at(tagger: Tagger, text: str, offset: int) -> pa.Table:
    """The tagger's table, with a ranked row for each sense of the word at this character."""
    batch = tagger.front_end.analyse([text])
    rows = _rows_at(tagger, batch, offset)
    if isinstance(tagger.method, OwnSenses):  # its words are not WordNet's phrasal verbs
        return rows
    apart = _rows_at(tagger, batch.parts.batch, offset) if batch.parts else None
    return with_parts(rows, batch, apart, tagger.lexicon)


def _rows_at(tagger: Tagger, batch: Batch, offset: int) -> pa.Table:
    readings = [batch, batch.second.batch] if batch.second else [batch]
    entries = np.concatenate([each.entry[_covers(batch, offset)] for each in readings])
    batch, scores = tagger.read(replace(batch, asked=entries[entries >= 0]))
    scores = tagger.confidences(batch, scores)
    words = np.flatnonzero(_covers(batch, offset) & (batch.polysemy > 0))
    chosen = _best_first(batch, scores, words[0]) if len(words) else words
    chosen = chosen[scores[chosen] > -np.inf]
    return tagger.table(batch, scores, chosen, np.arange(1, len(chosen) + 1, dtype=np.int32))


def _covers(batch: Batch, offset: int) -> Array:
    """Whether the character is in each token, or in its split particle."""
    inside = (batch.start <= offset) & (offset < batch.end)
    if batch.particle is None:
        return inside
    return inside | ((batch.particle >= 0) & inside[batch.particle])


def _best_first(batch: Batch, scores: Array, token: int) -> Array:
    first, end = batch.token_candidates[token : token + 2]
    return first + np.argsort(-scores[first:end], kind="stable")


def explain(tagger: Tagger, text: str, word: str) -> list[dict[str, Any]]:
    """For each use of the word, its candidates from best to worst, with the evidence for each."""
    lexicon, method = tagger.lexicon, tagger.method
    batch, scores = tagger.read(tagger.front_end.analyse([text]))
    scores = tagger.confidences(batch, scores)
    tokens = _uses(batch, lexicon, word)
    sources = method.explain(batch) if hasattr(method, "explain") else {}
    best = best_in_runs(scores, batch.token_candidates)
    graph = Graph.open(tagger.home)
    uses = []
    for token in tokens:
        near = (batch.token_sentence == batch.token_sentence[token]) & (best >= 0)
        near &= batch.entry != batch.entry[token]
        context = lexicon.sense_synset[batch.candidates[best[near]]]
        candidates = []
        for at in _best_first(batch, scores, token):
            sense = int(batch.candidates[at])
            paths = shortest_links(graph, int(lexicon.sense_synset[sense]), context)
            evidence = {
                "chosen": bool(at == best[token]),
                "confidence": max(float(scores[at]), 0.0) if method.calibrated else None,
                "sources": {name: float(values[at]) for name, values in sources.items()},
                "paths": [_steps(lexicon, graph, sense, edges) for edges in paths[:PATHS]],
            }
            candidates.append(describe_sense(lexicon, sense) | evidence)
        span = {"start": int(batch.start[token]), "end": int(batch.end[token])}
        uses.append({"text": batch.text[token].as_py(), **span, "candidates": candidates})
    return uses


def _uses(batch: Batch, lexicon: Lexicon, word: str) -> list[int]:
    """Tokens that are the word, by form or lemma; else multiwords that hold it."""
    wanted = index_form(word)
    names = {
        token: (
            index_form(batch.text[token].as_py()),
            lexicon.entry_lemma[batch.entry[token]].as_py(),
        )
        for token in np.flatnonzero(batch.polysemy).tolist()
    }
    uses = [token for token, own in names.items() if wanted in own]
    uses = uses or [token for token, own in names.items() if wanted in "_".join(own).split("_")]
    if not uses:
        others = ", ".join(list(dict.fromkeys(form for form, _ in names.values()))[:20])
        raise SensebeamError(f"{word!r} has no sense in this text. These do: {others or 'none'}.")
    return uses


def _steps(lexicon: Lexicon, graph: Graph, sense: int, edges: list[int]) -> list[str]:
    """Synset, label, synset, label, ..., synset."""
    steps = [lexicon.synset_name[lexicon.sense_synset[sense]].as_py()]
    for edge in edges:
        steps += [graph.labels[graph.label[edge]], lexicon.synset_name[graph.end[edge]].as_py()]
    return steps
