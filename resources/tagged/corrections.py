"""Reads corrections: the tables of `review` and `concordance`, CoNLL-U, and lists of phrases."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

from sensebeam.adaptation.corrections import Correction
from sensebeam.adaptation.features import NO_SENSE
from sensebeam.adaptation.phrases import Phrase
from sensebeam.delimited import every_line, find_rows, header_names, table_rows
from sensebeam.display import one_line
from sensebeam.errors import InputError
from sensebeam.lines import saved_lines
from sensebeam.resources import storage
from sensebeam.resources.corpus.documents import BadRecord
from sensebeam.resources.corpus.formats.xlsx import Xlsx, visible_sheets
from sensebeam.resources.corpus.header import TOP_ROWS
from sensebeam.resources.corpus.input_format import CorpusFile
from sensebeam.wordnet.lexicon import NO_POS, POS_LETTERS, Lexicon, index_form, standard_key
from sensebeam.wordnet.morphology import Morphology

NONE, RIGHT = "none", "ok"
_NEEDED = ("lemma", "pos", "sense_key", "left", "text", "right")
_GUARD = re.compile(r"(?<![^;\s])'(?=[\s\"]*[=+\-@＝＋－＠])")  # as `inert` adds it
_LISTED = re.compile(r'"?(.+?)"?[\s,;]+"?([^\s,;"]+)"?[\s,;]*').fullmatch
_MARKED = re.compile(r"([^][]*)\[([^][]*[^][\s][^][]*)\]([^][]*)").fullmatch
_SENSE = re.compile(r"(?:^|\|)Sense(?:Key)?=([^|]+)").search
_SENSE_END = re.compile(r"(?:^|\|)SenseEnd=(\d+)").search

Lines = list[tuple[int, str]]


def read_corrections(
    paths: Sequence[Path], lexicon: Lexicon
) -> tuple[list[Correction], list[Phrase]]:
    """Each file's content shows its format. Of two corrections of one word, the later counts."""
    corrections: dict[tuple[str, int, int], Correction] = {}
    phrases: list[Phrase] = []
    for path in paths:
        found = list(_Reader(path, lexicon).read())
        if not found:
            hint = f"Fill the column `correction` with a sense's number, {RIGHT} or {NONE}."
            raise InputError(path, None, f"holds no correction. {hint}")
        phrases += [each for each in found if isinstance(each, Phrase)]
        corrections |= {c[:3]: c for c in found if isinstance(c, Correction)}
    return list(corrections.values()), phrases


def _sheets(path: Path) -> list[Lines]:
    """A text file is one sheet. A workbook's are as if saved with tabs."""
    if path.suffix.lower() not in Xlsx.endings:
        return [saved_lines(path)]
    file = CorpusFile(*storage.local_file(str(path)), path.name, "xlsx", None)
    try:
        with visible_sheets(file) as sheets:
            return [[(n, _tabbed(cells)) for n, cells in rows] for _, rows in sheets]
    except BadRecord as bad:
        raise InputError(path, bad.line, bad.cause) from None


def _tabbed(cells: list[str]) -> str:
    quoted = ('"{}"'.format(cell.replace('"', '""')) if '"' in cell else cell for cell in cells)
    return "\t".join(map(one_line, quoted))


class _Reader:
    def __init__(self, path: Path, lexicon: Lexicon) -> None:
        self._path, self._lexicon = path, lexicon
        self._keys: dict[int, dict[str, int]] = {}

    def read(self) -> Iterator[Correction | Phrase]:
        """Every sheet that has a table's header. If none has, the first."""
        sheets = _sheets(self._path) or [[]]
        if tables := [rows for sheet in sheets if (rows := self._rows(list(every_line(sheet))))]:
            return chain.from_iterable(map(self._table, tables))
        if any(re.match(r"1\t([^\t]*\t){8}", line) for _, line in sheets[0]):
            return self._conllu(list(every_line(sheets[0])))
        return self._phrases(sheets[0])

    def _rows(self, lines: list[str]) -> Iterator[tuple[int, list[str]]] | None:
        known = {*_NEEDED, "correction"}
        headers = find_rows(lines[:TOP_ROWS], lambda row: len(known & {*header_names(row)}) // 2)
        if not headers:
            return None
        line, _, separator, _ = headers[0]
        return table_rows(self._path, lines[line - 1 :], separator, line)

    def _sense(self, name: str, line: int, entry: int = -1) -> int:
        """Of a key or `none`; with the word's entry, also of a number or a synset."""
        name = standard_key(name.lower())
        if name == NONE:
            return NO_SENSE
        sense = self._spellings(entry).get(name.removesuffix(".0"))
        if sense is None and (sense := self._every_key.get(name)) is None:
            hint = f"Give a sense key or {NONE}; in a table, also a sense's number or {RIGHT}."
            raise InputError(self._path, line, f"{name!r} is no sense of this word. {hint}")
        return sense

    @cached_property
    def _every_key(self) -> dict[str, int]:
        return {key.lower(): n for n, key in enumerate(self._lexicon.sense_key.to_pylist())}

    def _spellings(self, entry: int) -> dict[str, int]:
        if entry not in self._keys:
            lexicon, found = self._lexicon, {}
            for number, sense in enumerate(lexicon.senses_of(entry) if entry >= 0 else (), 1):
                synset = int(lexicon.sense_synset[sense])
                names = lexicon.sense_key[sense], lexicon.synset_id[synset]
                for name in (number, *names, lexicon.synset_name[synset]):
                    found[str(name).lower()] = sense
            self._keys[entry] = found
        return self._keys[entry]

    def _table(self, rows: Iterator[tuple[int, list[str]]]) -> Iterator[Correction]:
        line, header = next(rows)
        names = header_names(header)
        if lacking := [name for name in _NEEDED if name not in names]:
            raise InputError(self._path, line, f"has no column `{lacking[0]}`.")
        for line, cells in rows:
            row = dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))
            answer = row.get("correction", row["sense_key"]).strip()
            if not answer:
                continue
            pos = row["pos"].strip().lower()
            code = POS_LETTERS.index(pos) if pos in tuple(POS_LETTERS) else NO_POS
            # A spreadsheet may have made a date or a number of the lemma, but not of the key.
            lemmas = row["lemma"], row["sense_key"].partition("%")[0]
            entries = (self._lexicon.entry(index_form(_GUARD.sub("", w)), code) for w in lemmas)
            if (entry := next((entry for entry in entries if entry >= 0), -1)) < 0:
                cause = f"{self._lexicon.title} has no {row['lemma']!r} as {pos!r}."
                raise InputError(self._path, line, cause)
            answer = row["sense_key"].strip() if answer.lower() == RIGHT else answer
            sense = self._sense(answer, line, entry)
            if sense != NO_SENSE and self._lexicon.sense_entry[sense] != entry:
                sense = NO_SENSE  # it is another word, so none of this one's senses is right
            left, word, right = (_GUARD.sub("", row[name]) for name in ("left", "text", "right"))
            if not word.strip():
                raise InputError(self._path, line, "has no word in the column `text`.")
            # Spaces at a cell's edge are often lost.
            left += " " * bool(re.search(r"[\w.,;:!?)]$", left))
            right = " " * bool(re.match(r"[\w(]", right)) + right
            left, start = left + word.strip(), len(left)
            tagged = self._spellings(entry).get(standard_key(row["sense_key"].strip().lower()))
            was_right = sense == tagged if "correction" in names else None
            yield Correction(left + right, start, len(left), entry, sense, was_right)

    def _conllu(self, lines: list[str]) -> Iterator[Correction]:
        """Every word that has a sense counts as checked."""
        text, ends = "", dict[str, int]()
        marked: list[tuple[int, str, int]] = []
        for number, line in enumerate([*lines, ""], 1):
            cells = line.rstrip("\n").split("\t")
            if not line.strip():
                for start, last, sense in marked:
                    entry = -1 if sense == NO_SENSE else int(self._lexicon.sense_entry[sense])
                    yield Correction(text, start, ends.get(last, len(text)), entry, sense)
                text, ends, marked = "", {}, []
            elif not line.startswith("#") and len(cells) < 10:
                raise InputError(self._path, number, "has fewer than CoNLL-U's 10 columns.")
            elif cells[0].isdecimal():
                if given := _SENSE(cells[9]):
                    last = end[1] if (end := _SENSE_END(cells[9])) else cells[0]
                    marked.append((len(text), last, self._sense(given[1].strip(), number)))
                ends[cells[0]] = len(text) + len(cells[1])
                text += cells[1] + " " * ("SpaceAfter=No" not in cells[9])

    def _phrases(self, lines: Lines) -> Iterator[Phrase]:
        morphology = Morphology(self._lexicon)
        for number, line in lines:
            if line.lstrip().startswith("#"):
                continue
            if not (listed := _LISTED(line.strip())):
                raise InputError(self._path, number, f"is not a phrase and a sense key or {NONE}.")
            phrase, sense = listed[1], self._sense(listed[2], number)
            key = None if sense == NO_SENSE else self._lexicon.sense_key[sense].as_py()
            if marked := _MARKED(phrase):
                yield Phrase(marked[1], marked[2].strip(), marked[3], key)
                continue
            words = phrase.split()
            spans = [(0, len(words)), *((at, at + 1) for at in range(len(words)))]
            found = [
                Phrase(" ".join(words[:a]), " ".join(words[a:b]), " ".join(words[b:]), key)
                for a, b in dict.fromkeys(spans)
            ]
            if key:
                entry = self._lexicon.sense_entry[sense]
                pos = int(self._lexicon.entry_pos[entry])
                found = [each for each in found if entry in morphology.look_up(each.word, pos)]
            if not found or "[" in phrase:
                cause = f"{phrase!r} does not show which word is meant. Put it in [brackets]."
                raise InputError(self._path, number, cause)
            yield from found
