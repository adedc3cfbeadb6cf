"""An all-words evaluation set, and the lemmas and frames that it leaves to the system."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.batch import NO_FRAME
from sensebeam.evaluation import Key, renamed
from sensebeam.options import ENGLISH, WN30
from sensebeam.tagger import Tagger
from sensebeam.tokens import with_columns, without_gold
from sensebeam.wordnet.lexicon import NO_POS, VERB, Lexicon, pos_letters
from sensebeam.wordnet.morphology import Morphology
from sensebeam.wordnet.versions import BASE

# Clitics, and verbs that WordNet's morphology would first take for other words ("is", "has").
_VERBS = dict.fromkeys(["'s", "'re", "'m", "am", "is", "are", "was", "were", "be", "been"], "be")
_VERBS |= dict.fromkeys(["'ve", "'d", "has", "have", "had"], "have")
_VERBS |= dict.fromkeys(["do", "does", "did"], "do")


@dataclass(frozen=True)
class EvaluationSet:
    tokens: pa.Table  # a token table with no gold sense
    gold: Key  # in WordNet 3.0; a key that could not be mapped stays as it was
    has_lemmas: bool  # for every content word
    wordnet: str = BASE  # the version of the key as it was read
    language: str | None = None  # if the set states it
    of_synsets: bool = False  # whether the key has synsets in place of sense keys


def prepared(tagger: Tagger, test: EvaluationSet) -> EvaluationSet:
    """The set with the lemmas and frames that the tagger needs. Other taggers can use it again."""
    if tagger.lexicon.language != ENGLISH:  # whose lists may spell a lemma otherwise
        batch = tagger.front_end.analyse_tokens(test.tokens)
        lemmas = tagger.lexicon.entry_lemma.take(pa.array(batch.entry, mask=batch.entry < 0))
        tokens = with_columns(test.tokens, lemma=lemmas, pos=pos_letters(batch.pos))
        return replace(test, tokens=tokens)
    tokens = test.tokens if test.has_lemmas else _with_lemmas(tagger, test.tokens)
    if tagger.options.needs_frames and tokens["frame"].null_count == len(tokens):
        from sensebeam.frames.parsing import with_frames
        from sensebeam.text.spacy_model import load_spacy

        tokens = with_frames(tokens, load_spacy(tagger.home, parser=True))
    return replace(test, tokens=tokens, has_lemmas=True)


def in_lexicon(tagger: Tagger, test: EvaluationSet) -> EvaluationSet:
    """The set with 3.0's keys as the tagger's lexicon has them. Any other key stays."""
    lexicon = tagger.lexicon
    if lexicon.name == WN30:
        return test
    known = np.flatnonzero(lexicon.sense_wn30 >= 0)
    old = Lexicon(tagger.home.root).sense_key.take(lexicon.sense_wn30[known]).to_pylist()
    keys = dict(zip(old, lexicon.sense_key.take(known).to_pylist(), strict=True))
    return replace(test, gold=renamed(test.gold, keys))


def _with_lemmas(tagger: Tagger, tokens: pa.Table) -> pa.Table:
    """Runs the front end over the tokens. A lemma that the set gives is kept."""
    lexicon = tagger.lexicon
    batch = tagger.front_end.analyse_tokens(without_gold(tokens))
    entry, pos = np.array(batch.entry), np.array(batch.pos)
    morphology = Morphology(lexicon)
    for row in np.flatnonzero(np.asarray(pc.is_valid(tokens["instance"])) & (entry < 0)).tolist():
        found = _entries(tokens["text"][row].as_py().lower(), pos[row], morphology, lexicon)
        if (chosen := next(found, -1)) >= 0:
            entry[row], pos[row] = chosen, lexicon.entry_pos[chosen]
    given = pc.and_(pc.is_valid(tokens["lemma"]), pc.is_valid(tokens["pos"]))
    lemmas = lexicon.entry_lemma.take(pa.array(entry, mask=entry < 0))
    return with_columns(
        tokens,
        lemma=pc.if_else(given, tokens["lemma"], lemmas),
        pos=pc.if_else(given, tokens["pos"], pos_letters(pos)),
        frame=pa.array(batch.frame, mask=batch.frame == NO_FRAME),
    )


def _entries(text: str, pos: int, morphology: Morphology, lexicon: Lexicon) -> Iterator[int]:
    """Readings, best first, of a target that the front end took for a function word or a name.

    A target is known to have a sense. A compound that WordNet lacks is read by its longest part.
    """
    if text in _VERBS:
        yield lexicon.entry(_VERBS[text], VERB)
    parts = re.split(r"[ /-]", "not" if text == "n't" else text)
    wholes = [text.replace(" ", "_"), "_".join(parts), "-".join(parts), "".join(parts)]
    for form in wholes + sorted(parts, key=len, reverse=True):
        yield from morphology.entries(form, pos)
        entries = [entry for code in range(NO_POS) for entry in morphology.entries(form, code)]
        yield from sorted(entries, key=lambda entry: -len(lexicon.senses_of(entry)))
