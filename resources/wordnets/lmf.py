"""Reads a wordnet, or an extension of one, in WN-LMF."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from wn import lmf
from wn.compat import sensekey

from sensebeam.errors import InputError
from sensebeam.lines import DAMAGE, marked_encoding, open_binary
from sensebeam.options import WN30
from sensebeam.resources.records import table_of
from sensebeam.resources.wordnets.tables import (
    EXCEPTION_SCHEMA,
    SENSE_SCHEMA,
    SYNSET_SCHEMA,
    WORD_SCHEMA,
    WordnetTables,
    synsets_by_name,
)
from sensebeam.resources.wordnets.wordnet import POINTER_SCHEMA
from sensebeam.wordnet.inventories import SUPERSENSES
from sensebeam.wordnet.lexicon import POS_LETTERS, Lexicon, index_form

# The labels that 3.0's pointers have. Any other relation keeps its name.
_LABELS = {
    "hypernym": "kind-of", "instance_hypernym": "kind-of",
    "hyponym": "has-kind", "instance_hyponym": "has-kind",
    "mero_member": "has-member", "holo_member": "member-of",
    "mero_part": "has-part", "holo_part": "part-of",
    "mero_substance": "made-of", "holo_substance": "makes-up",
    "domain_topic": "cdomain", "has_domain_topic": "cdomain-1",
    "domain_region": "rdomain", "has_domain_region": "rdomain-1",
    "exemplifies": "udomain", "is_exemplified_by": "udomain-1",
    "causes": "cause", "is_caused_by": "cause-1", "is_entailed_by": "entails-1",
    "also": "see-also", "attribute": "attr", "derivation": "derived", "other": "related",
    "pertainym": "pertains-to", "similar": "similar-to",
}  # fmt: skip
_POS = {"s": "a", **{letter: letter for letter in POS_LETTERS}}
_LEXFILES = {name: number for number, name in enumerate(SUPERSENSES)}
_WN30_IDS = ("omw-en", "pwn", "pwn30", WN30)
_ENTRY_ID = re.compile(r"(.+)-([nvasr])(?:-\d+)?")
_HEADER = re.compile(r"\s*(?:<\?xml[^>]*>)?(.*?)(<!DOCTYPE[^>]*>)", re.DOTALL)


def read_lmf(path: Path, open_base: Callable[[str], Lexicon]) -> WordnetTables:
    """`open_base` gives the lexicon of a name, should the file extend one."""
    lexicon, base = _load(path), None
    if extends := lexicon.get("extends"):
        base = open_base(WN30 if extends["id"] in _WN30_IDS else extends["id"])
    return _Reader(path, lexicon, base).tables()


def _load(path: Path) -> Any:
    with TemporaryDirectory() as folder:
        (plain := Path(folder, "wordnet.xml")).write_text(_plain_text(path), "utf-8")
        try:
            lexicons = lmf.load(plain, None)["lexicons"]
        except lmf.LMFError as error:
            line = getattr(error.__cause__, "lineno", None)
            raise InputError(
                path, line, f"is not valid WN-LMF ({error.__cause__ or error})."
            ) from None
        except (AssertionError, LookupError, ValueError) as error:  # as `wn` checks attributes
            cause = str(error) or "an element lacks an attribute or a child that it must have"
            raise InputError(path, None, f"is not valid WN-LMF ({cause}).") from None
    if len(lexicons) != 1:
        raise InputError(path, None, f"holds {len(lexicons)} lexicons. Give a file with one.")
    return lexicons[0]


def _plain_text(path: Path) -> str:
    """`wn` wants UTF-8 with no mark, and exactly two lines of header. Lines keep their numbers."""
    with open_binary(path) as stream:
        try:
            data = stream.read()
        except DAMAGE as error:
            raise InputError(path, None, f"is cut short or damaged ({error}).") from None
    declared = re.match(rb"\s*<\?xml[^>]*encoding=.([\w-]+)", data)
    encoding = marked_encoding(data[:4]) or (declared[1].decode() if declared else "UTF-8")
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except (UnicodeDecodeError, LookupError) as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(path, line, f"is not valid {encoding}.") from None
    header = _HEADER.match(text[:10_000])
    if not header or "WN-LMF" not in header[2]:
        raise InputError(path, None, "is not WN-LMF: it has no DOCTYPE that names WN-LMF's DTD.")
    doctype, rest = " ".join(header[2].split()), text[header.end() :].removeprefix("\r")
    padding = "\n" * max(header[0].count("\n") - 1, 0)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{doctype}\n{padding}' + rest.removeprefix("\n")


class _Reader:
    def __init__(self, path: Path, lexicon: Any, base: Lexicon | None) -> None:
        self._path, self._lexicon, self._base = path, lexicon, base
        self._entries, self._synsets = lexicon.get("entries", []), lexicon.get("synsets", [])
        self._senses = [sense for entry in self._entries for sense in entry.get("senses", ())]
        self._prefix = f"{lexicon.get('extends', lexicon)['id']}-"
        self._known = synsets_by_name(base) if base else {}
        ids = Counter(each["id"] for each in _own(self._synsets + self._senses))
        if repeated := [name for name, uses in ids.items() if uses > 1 or name in self._known]:
            raise InputError(path, None, f"defines {repeated[0]} a second time.")
        self._synset_of = {each["id"]: each["id"] for each in _own(self._synsets)}
        self._synset_of |= {each["id"]: self._synset(each["synset"]) for each in _own(self._senses)}

    def tables(self) -> WordnetTables:
        senses, words, exceptions = [], [], []
        pos_of = {each["id"]: _POS.get(each.get("partOfSpeech")) for each in _own(self._synsets)}
        place = {
            (each["id"], member): number
            for each in self._synsets
            for number, member in enumerate(each.get("members", ()))
        }
        for entry, word, pos in self._words():
            lemma = index_form(word)
            exceptions += [
                (index_form(f["writtenForm"]), pos, lemma) for f in _own(entry.get("forms", ()))
            ]
            for sense in _own(entry.get("senses", ())):
                synset = self._synset_of[sense["id"]]
                known = self._known.get(synset)
                pos_of[synset] = pos_of.get(synset) or (known.pos if known else pos)
                if pos_of[synset] != pos:
                    cause = f"{sense['id']} and its synset differ in part of speech."
                    raise InputError(self._path, None, cause)
                senses.append((self._key(sense, lemma), lemma, pos, synset, bool(self._base)))
                number = place.get((synset, entry["id"]), place.get((synset, sense["id"]), 0))
                words.append((number, synset, "_".join(word.split())))
        if not senses:
            raise InputError(self._path, None, "has no sense of a noun, verb, adjective or adverb.")
        about = self._lexicon
        return WordnetTables(
            f"{about['label']} {about['version']}",
            about["language"].partition("-")[0].lower(),
            about["license"],
            table_of(
                [_row(each, pos_of[each["id"]]) for each in _own(self._synsets)], SYNSET_SCHEMA
            ),
            table_of(senses, SENSE_SCHEMA),
            table_of([row[1:] for row in sorted(words, key=itemgetter(0))], WORD_SCHEMA),
            table_of(list(self._pointers()), POINTER_SCHEMA),
            table_of(exceptions, EXCEPTION_SCHEMA),
            self._base,
        )

    def _words(self) -> list[tuple[Any, str, str]]:
        """Each entry of a content word, with its spelling and part of speech. Names come last."""
        found = []
        for entry in self._entries:
            if entry.get("external"):
                word, pos = self._external_word(entry["id"])
            else:
                word, pos = entry["lemma"]["writtenForm"], entry["lemma"]["partOfSpeech"]
            if not word.strip():
                raise InputError(self._path, None, f"{entry['id']} has an empty lemma.")
            found += [(entry, word, _POS[pos])] if pos in _POS else []
        return sorted(found, key=lambda each: each[1] != each[1].lower())

    def _external_word(self, name: str) -> tuple[str, str]:
        """Such an entry has only its id, which the English wordnets make from the lemma."""
        if self._base and (match := _ENTRY_ID.fullmatch(name.removeprefix(self._prefix))):
            for word in _unescaped(match[1]):
                if self._base.senses_of_lemma(index_form(word), _POS[match[2]]):
                    return word, match[2]
        raise self._unknown(name)

    def _synset(self, name: str) -> str:
        """Of the id of a synset or a sense, here or in what the file extends."""
        if name in self._synset_of:
            return self._synset_of[name]
        # A wordnet made from 3.0 ends the ids of synsets and senses with 3.0's own.
        for form in (name, name[-10:], *_unescaped(name.removeprefix(self._prefix))):
            if form in self._known:
                return self._known[form].synset
        raise self._unknown(name)

    def _unknown(self, name: str) -> InputError:
        where = f"neither it nor {self._base.title} has" if self._base else "it does not have"
        return InputError(self._path, None, f"refers to {name}, which {where}.")

    def _key(self, sense: Any, lemma: str) -> str:
        """A sense key, where the wordnet has them. Otherwise the sense's id."""
        given = (sense["meta"] or {}).get("identifier", "")
        forms = chain([given], _unescaped(sense["id"].removeprefix(f"{self._lexicon['id']}-")))
        return next((key for key in forms if key.lower().startswith(f"{lemma}%")), sense["id"])

    def _pointers(self) -> Iterator[tuple[str, str, str]]:
        for each in self._synsets + self._senses:
            for relation in each.get("relations", ()):
                label = _LABELS.get(relation["relType"], relation["relType"])
                yield self._synset(each["id"]), label, self._synset(relation["target"])


def _own(elements: Iterable[Any]) -> Iterator[Any]:
    return (each for each in elements if not each.get("external"))


def _unescaped(name: str) -> Iterator[str]:
    """Open English WordNet changed its escapes in 2025."""
    return (sensekey.unescape(name, flavor) for flavor in ("oewn-v2", "oewn"))


def _row(synset: Any, pos: str | None) -> tuple[Any, ...]:
    definitions, examples = (
        [each["text"] for each in synset.get(name, ())] for name in ("definitions", "examples")
    )
    kinds = {relation["relType"] for relation in synset.get("relations", ())}
    return (
        synset["id"],
        pos,
        _LEXFILES.get(synset.get("lexfile") or (synset["meta"] or {}).get("subject", "")),
        "; ".join(definitions),
        [example.strip('"') for example in examples],
        None if synset["ili"] in ("", "in") else synset["ili"],  # "in" only proposes one
        "instance_hypernym" in kinds,
    )
