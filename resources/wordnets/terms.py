"""Reads a user's own terms from a table with the columns word, definition and hypernym."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from sensebeam.delimited import every_line, find_rows, header_names, table_rows
from sensebeam.display import shortened
from sensebeam.errors import InputError
from sensebeam.graph.graph import HYPERNYM
from sensebeam.lexicons.hypernyms import HypernymChooser
from sensebeam.lines import saved_lines
from sensebeam.options import lexicon_name
from sensebeam.progress import say
from sensebeam.resources.records import table_of
from sensebeam.resources.wordnets import tables
from sensebeam.resources.wordnets.tables import Named, WordnetTables, synsets_by_name
from sensebeam.resources.wordnets.wordnet import POINTER_SCHEMA
from sensebeam.wordnet.lexicon import POS_LETTERS, Lexicon, index_form

_COLUMNS = ("word", "definition", "hypernym", "pos", "example")
_TOP_LINES = 30
_POS = {"noun": "n", "verb": "v", "adj": "a", "adjective": "a", "adv": "r", "adverb": "r"}
_POS |= {letter: letter for letter in POS_LETTERS}


class _Term(NamedTuple):
    line: int
    words: list[str]
    definition: str
    hypernym: str
    pos: str | None
    example: str


def read_terms(path: Path, base: Lexicon, chooser: HypernymChooser) -> WordnetTables:
    """A row is a synset. Its hypernym is a word, a synset or a sense key, or an earlier term."""
    synsets, senses, words, pointers = [], [], [], []
    known, seen, name = synsets_by_name(base), Counter[str](), lexicon_name(str(path), None)
    for term in _terms(path):
        above = _hypernym(path, term, base, known, chooser) if term.hypernym else None
        pos, stem = term.pos or (above.pos if above else "n"), index_form(term.words[0])
        if above and above.pos != pos:
            raise InputError(path, term.line, "the word and its hypernym differ in part of speech.")
        seen[stem] += 1
        synset = f"{name}-{stem}-{seen[stem]:02}-{pos}"
        examples = [term.example] if term.example else []
        synsets.append((synset, pos, None, term.definition, examples, None, False))
        for word in term.words:
            senses.append((None, index_form(word), pos, synset, True))
            words.append((synset, "_".join(word.split())))
            known[index_form(word)] = Named(synset, pos)
        pointers += [(synset, HYPERNYM, above.synset)] if above else []
    if not synsets:
        raise InputError(path, None, "has no term under its header.")
    return WordnetTables(
        path.name,
        base.language,
        "not stated: your own file",
        table_of(synsets, tables.SYNSET_SCHEMA),
        table_of(senses, tables.SENSE_SCHEMA),
        table_of(words, tables.WORD_SCHEMA),
        table_of(pointers, POINTER_SCHEMA),
        tables.EXCEPTION_SCHEMA.empty_table(),
        base,
    )


def _terms(path: Path) -> list[_Term]:
    lines = list(every_line(saved_lines(path)))
    headers = find_rows(
        lines[:_TOP_LINES], lambda row: {"word", "definition"} <= {*header_names(row)}
    )
    if not headers:
        cause = "is not WN-LMF, nor a table with the columns word, definition and hypernym."
        raise InputError(path, None, cause)
    _, last, separator, header = headers[0]
    terms = []
    for line, cells in table_rows(path, lines[last:], separator, last + 1):
        if any(map(str.strip, cells[len(header) :])):
            raise InputError(path, line, "has more cells than the header. Quote the definition.")
        row = dict(zip(header_names(header), cells, strict=False))
        word, definition, hypernym, pos, example = (
            " ".join(row.get(name, "").replace("’", "'").split()) for name in _COLUMNS
        )
        words = [each.strip() for each in re.split("[;|]", word) if each.strip()]
        if not (words and definition):
            raise InputError(path, line, "needs a word and a definition.")
        if pos and pos.lower() not in _POS:
            raise InputError(path, line, f"{pos!r} is not noun, verb, adjective or adverb.")
        terms.append(_Term(line, words, definition, hypernym, _POS.get(pos.lower()), example))
    return terms


def _hypernym(
    path: Path, term: _Term, base: Lexicon, known: dict[str, Named], chooser: HypernymChooser
) -> Named:
    name = index_form(term.hypernym)
    if found := known.get(name):
        return found
    likely = "v" * term.definition.lower().startswith("to ") + POS_LETTERS
    by_pos = (base.senses_of_lemma(name, pos) for pos in term.pos or likely)
    if not (synsets := base.sense_synset[next(filter(None, by_pos), [])].tolist()):
        cause = f"{term.hypernym!r} is no word or synset of {base.title}, and no earlier term."
        raise InputError(path, term.line, cause)
    best = synsets[0]
    if len(synsets) > 1:
        best = chooser.choose(term.definition, synsets)
        taken = f"{base.synset_name[best]} ({shortened(str(base.synset_gloss[best]), 50)})"
        say(f"{path}, line {term.line}: {name} is taken as {taken}. For another, write its name.")
    return known[base.synset_id[best].as_py()]
