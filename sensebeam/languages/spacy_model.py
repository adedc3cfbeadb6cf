"""Runs a language's spaCy model, which `setup` keeps as a part of that language's home."""

import re
from collections.abc import Sequence
from itertools import chain
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from sensebeam.arrays import Array
from sensebeam.errors import NotBuiltError
from sensebeam.extras import require
from sensebeam.home import Home
from sensebeam.text.characters import code_points
from sensebeam.text.repairs import repair
from sensebeam.text.spacy_tags import passages
from sensebeam.text.tags import tag_codes
from sensebeam.text.tokeniser import UNSAID, Tokens, in_sentences, join_documents

if TYPE_CHECKING:
    from spacy.language import Language

PART = "spacy"
# Half of a surrogate pair is an error to spaCy, and a long run of marks takes it hours.
_BLANKS = re.compile(r"[\0\ud800-\udfff]|(?<![^\s\0])[^\s\0]{200,}")
_LOCK = Lock()  # the end of one memory zone frees the strings of every thread


def load(home: Home) -> "Language":
    if not home.has(PART):
        raise NotBuiltError(
            f"Raw text in '{home.language}' needs spaCy's model, and the home has none. Give "
            f"CoNLL-U with tags and lemmas, or run `sensebeam setup --language {home.language}`."
        )
    require("spacy")
    import spacy  # takes seconds

    return spacy.load(home.open(PART).path, exclude=["ner", "senter", "parser"])


def tokenise(nlp: "Language", texts: Sequence[str]) -> Tokens:
    """spaCy's tokens of the mended text, in our sentences."""
    text, document_start = join_documents(texts)
    text, repairs = repair(text)
    if repairs:
        document_start = repairs.to_mended(document_start)
    spans = [np.empty((0, 2), np.int32)]
    with _LOCK, nlp.memory_zone():  # else the vocabulary grows without bound
        for first, stop in zip(document_start[:-1].tolist(), document_start[1:], strict=True):
            blanked = _BLANKS.sub(lambda found: " " * len(found[0]), text[first:stop])
            doc = nlp.tokenizer(blanked.replace("’", "'"))
            start, length, space = doc.to_array(["IDX", "LENGTH", "IS_SPACE"]).astype(np.int32).T
            spans.append(np.stack([start, start + length], 1)[space == 0] + first)
    start, end = np.concatenate(spans).T.copy()
    said = np.full(len(start), UNSAID, np.int8)
    return in_sentences(code_points(text), document_start, start, end, said)._replace(
        repairs=repairs
    )


def annotate(nlp: "Language", tokens: Tokens) -> tuple[Array, list[str]]:
    """Each token's tag and lemma. A preposition that holds an article ("del") is an article."""
    tags: list[str] = []
    lemmas, opening = [], {}
    small = ("VERB", "ADJ") if nlp.lang == "de" else ("VERB", "ADJ", "NOUN")
    with _LOCK, nlp.memory_zone():
        for token in chain.from_iterable(nlp.pipe(passages(nlp, tokens), batch_size=4)):
            tag, lemma = token.pos_, token.lemma_
            if tag in small and lemma.istitle():
                opening[len(tags)] = token.lower_
            tags.append("DET" if tag == "ADP" and "PronType=Art" in str(token.morph) else tag)
            lemmas.append(lemma)
        # The learnt lemmatisers leave a word as it is if it has a capital.
        for at, doc in zip(opening, nlp.pipe(opening.values()), strict=True):
            lemmas[at] = doc[0].lemma_
    return tag_codes(pa.array(tags, pa.string())), lemmas
