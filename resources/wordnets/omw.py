"""Reads the Open Multilingual Wordnet's word lists, and Wiktionary's (Bond and Foster 2013)."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.errors import InputError
from sensebeam.home import Home, source_record
from sensebeam.languages.word_lists import WordLists
from sensebeam.lines import numbered_lines
from sensebeam.resources.fetch.nltk_data import corpus_folder
from sensebeam.resources.records import read_records
from sensebeam.training import Dataset
from sensebeam.wordnet.lexicon import Lexicon

CORPORA = ("omw-1.4", "extended_omw")
# Their codes for the languages that have a wordnet, and for a few more that Wiktionary serves well.
_CODES = (
    "ar:arb bg:bul ca:cat cs:ces da:dan de:deu el:ell es:spa eu:eus fi:fin fr:fra gl:glg he:heb "
    "hr:hrv hu:hun id:ind is:isl it:ita ja:jpn lt:lit ms:zsm nb:nob nl:nld nn:nno pl:pol pt:por "
    "ro:ron ru:rus sk:slk sl:slv sq:als sv:swe th:tha tr:tur zh:cmn"
)
LANGUAGES = {pair[:2]: pair[3:] for pair in _CODES.split()}
_ROW = r"(?P<synset>\d{8}-[nvasr])\t(?:[\w-]+:)??(?P<kind>[\w:]+)\t\s*(?P<word>.*?)"
_NO_WORD = "GAP!$"  # MultiWordNet's mark for a concept that has none


def word_lists(language: str, home: Home) -> Dataset[WordLists]:
    wordnets, extended = (corpus_folder(name, home) for name in CORPORA)
    code, paths = LANGUAGES[language], sorted(wordnets.glob("*/wn-data-*.tab"))
    wiktionary = list(extended.glob(f"wikt/wn-wikt-{code}.tab"))
    if not (wiktionary or code in map(_code, paths)):
        raise InputError(wordnets, None, f"has no wordnet for '{language}'. Delete the folder.")

    def read() -> WordLists:
        wn30 = Lexicon(home.root)
        lists: dict[str, list[pa.Table]] = {code: []}
        for path in paths:
            lists.setdefault(_code(path), []).append(read_word_list(path, wn30))
        own = lists.pop(code)
        extension = read_word_list(wiktionary[0], wn30) if wiktionary else own[0][:0]
        return WordLists(
            own, extension, {name: pa.concat_tables(each) for name, each in lists.items()}
        )

    own_first = sorted(wiktionary + paths, key=lambda path: _code(path) != code)
    return Dataset(list(map(_record, own_first)), read)


def _code(path: Path) -> str:
    return path.stem.rpartition("-")[2]


def _record(path: Path) -> dict[str, str]:
    """The first line gives the list's name, language, address and licence."""
    number, header = next(numbered_lines(path), (1, ""))
    fields = [field.strip() for field in header.removeprefix("#").split("\t")]
    if not header.startswith("#") or len(fields) < 4:
        raise InputError(path, number, "is not `# name<TAB>language<TAB>address<TAB>licence`.")
    if fields[1] != _code(path):
        raise InputError(path, number, f"is a wordnet of '{fields[1]}', not '{_code(path)}'.")
    return source_record(f"{fields[0]} ({fields[1]})", fields[3], [path])


def read_word_list(path: Path, wn30: Lexicon) -> pa.Table:
    """A few of the lists' synsets are not in 3.0, and are left out."""
    rows = read_records(path, _ROW, "`02084071-n<TAB>lemma<TAB>word`")
    rows = rows.filter(pc.ends_with(rows["kind"], "lemma"))
    rows = rows.filter(pc.invert(pc.match_substring_regex(rows["word"], f"^$|{_NO_WORD}")))
    synsets = wn30.find_synsets(rows["synset"])
    if 2 * (synsets >= 0).sum() <= len(synsets):
        raise InputError(path, None, "is not a list of words for WordNet 3.0's synsets.")
    return pa.table({"word": rows["word"], "synset": synsets}).filter(synsets >= 0)
