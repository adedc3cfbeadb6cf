"""Corrections as a token table, for training. Only the corrected words have senses."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from sensebeam.adaptation.corrections import Correction
from sensebeam.adaptation.features import NO_SENSE
from sensebeam.errors import InputError
from sensebeam.home import Home
from sensebeam.progress import say
from sensebeam.resources.tagged.corrections import read_corrections
from sensebeam.text.tokeniser import tokenise
from sensebeam.tokens import UNREAD_TAG, token_table
from sensebeam.wordnet.lexicon import POS_LETTERS, Lexicon

# Training holds documents out by their number, so each should be about as long as SemCor's.
_TEXTS_A_DOCUMENT = 30


def read_corrected_text(path: Path, home: Path) -> pa.Table:
    """A listed phrase is one example of its sense."""
    lexicon = Lexicon(Home(home))
    corrections, phrases = read_corrections([path], lexicon)
    senses = lexicon.find_senses(pa.array([each.sense_key for each in phrases], pa.string()))
    for (left, word, right, _), sense in zip(phrases, senses.tolist(), strict=True):
        start, text = len(left) + 1, f"{left} {word} {right}"
        corrections.append(Correction(text, start, start + len(word), -1, sense))
    texts = defaultdict(list)
    for correction in (each for each in corrections if each.sense != NO_SENSE):
        texts[correction.text].append(correction)
    cause = "Training learns senses alone; `sensebeam adapt --corrections` learns `none` too."
    if not texts:
        raise InputError(path, None, f"gives no word a sense. {cause}")
    if left_out := len(corrections) - sum(map(len, texts.values())):
        say(f"Left out {left_out:,} of {path}'s corrections. {cause}")
    return token_table(_rows(texts, lexicon))


def _rows(texts: dict[str, list[Correction]], lexicon: Lexicon) -> Iterator[dict[str, Any]]:
    tokens = tokenise(list(texts))
    _, shifts, starts, ends = tokens.as_written(tokens.start, tokens.end)
    for number, (text, corrections) in enumerate(texts.items()):
        waiting, taken = sorted(corrections, key=lambda each: -each.start), 0
        for sentence in range(*tokens.document_sentences[number : number + 2]):
            row = {"doc_id": str(number // _TEXTS_A_DOCUMENT), "sentence": sentence}
            for token in range(*tokens.sentence_tokens[sentence : sentence + 2]):
                start, end = starts[token] - shifts[number], ends[token] - shifts[number]
                while waiting and waiting[-1].start < end:
                    word = waiting.pop()
                    entry, taken = lexicon.sense_entry[word.sense], max(taken, word.end)
                    yield row | {
                        "text": text[word.start : word.end],
                        "lemma": lexicon.entry_lemma[entry].as_py(),
                        "pos": POS_LETTERS[lexicon.entry_pos[entry]],
                        "sense_keys": [lexicon.sense_key[word.sense].as_py()],
                    }
                if start >= taken:
                    yield row | {"text": text[start:end], "tag": UNREAD_TAG}
