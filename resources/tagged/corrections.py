"""Reads corrections: the tables of `review` and `concordance`, CoNLL-U, and lists of phrases."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from sensebeam.adaptation.corrections import NO_SENSE, Correction
from sensebeam.adaptation.phrases import Phrase
from sensebeam.delimited import every_line, find_rows, table_rows
from sensebeam.errors import InputError
from sensebeam.lines import saved_lines
from sensebeam.wordnet.lexicon import NO_POS, POS_LETTERS, Lexicon, index_form, standard_key
from sensebeam.wordnet.morphology import Morphology

NONE, RIGHT = "none", "ok"
_NEEDED = ("lemma", "pos", "sense_key", "left", "text", "right")
_TOP_LINES = 20
_GUARD = re.compile(r"(?<![^;\s])'(?=[\s\"]*[=+\-@＝＋－＠])")  # as `inert` adds it
_LISTED = re.compile(r'"?(.+?)"?[\s,;]+"?([^\s,;"]+)"?[\s,;]*').fullmatch
_MARKED = re.compile(r"([^][]*)\[([^][]*[^][\s][^][]*)\]([^][]*)").fullmatch
_SENSE = re.compile(r"(?:^|\|)Sense(?:Key)?=([^|]+)").search

Lines = list[tuple[int, str]]


def read_corrections(
    paths: Sequence[Path], lexicon: Lexicon
) -> tuple[list[Correction], list[Phrase]]:
    """Each file's content shows its format. Of two corrections of one word, the later counts."""
    corrections: dict[tuple[str, int], Correction] = {}
    phrases: list[Phrase] = []
    for path in paths:
        reader = _Reader(path, lexicon)
        found = list(reader.read())
        if not found:
            hint = f"Fill the column `correction` with a sense's number, {RIGHT} or {NONE}."
            raise InputError(path, None, f"holds no correction. {hint}")
        phrases += [each for each in found if isinstance(each, Phrase)]
        corrections |= {(c.text, c.start): c for c in found if isinstance(c, Correction)}
    return list(corrections.values()), phrases


def _names(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


class _Reader:
    def __init__(self, path: Path, lexicon: Lexicon) -> None:
        self._path, self._lexicon, self._lines = path, lexicon, saved_lines(path)
        self._keys: dict[int, dict[str, int]] = {}

    def read(self) -> Iterator[Correction | Phrase]:
        lines = list(every_line(self._lines))
        known = {*_NEEDED, "correction"}
        headers = find_rows(lines[:_TOP_LINES], lambda row: len(known & {*_names(row)}) // 2)
        if headers:
            line, _, separator, _ = headers[0]
            return self._table(table_rows(self._path, lines[line - 1 :], separator, line))
        if any(re.match(r"1\t([^\t]*\t){8}", line) for line in lines):
            return self._conllu(lines)
        return self._phrases()

    def _sense(self, name: str, line: int, entry: int = -1) -> int:
        """Of a key or `none`; with the word's entry, also of a number or a synset."""
        name = standard_key(name.lower())
        if name == NONE:
            return NO_SENSE
        lemma, _, kind = name.partition("%")
        if kind[:1] in tuple("12345"):
            entry = self._lexicon.entry(lemma, (0, 1, 2, 3, 2)[int(kind[0]) - 1])
        if (sense := self._spellings(entry).get(name.removesuffix(".0"))) is None:
            hint = f"Give a sense key or {NONE}; in a table, also a sense's number or {RIGHT}."
            raise InputError(self._path, line, f"{name!r} is no sense of this word. {hint}")
        return sense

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
        names = _names(header)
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
                raise InputError(self._path, line, f"WordNet has no {row['lemma']!r} as {pos!r}.")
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
            yield Correction(left + word.strip() + right, len(left), entry, sense)

    def _conllu(self, lines: list[str]) -> Iterator[Correction]:
        """Every word that has a sense counts as checked."""
        text = ""
        marked: list[tuple[int, int]] = []
        for number, line in enumerate([*lines, ""], 1):
            cells = line.rstrip("\n").split("\t")
            if not line.strip():
                for start, sense in marked:
                    entry = -1 if sense == NO_SENSE else int(self._lexicon.sense_entry[sense])
                    yield Correction(text, start, entry, sense)
                text, marked = "", []
            elif not line.startswith("#") and len(cells) < 10:
                raise InputError(self._path, number, "has fewer than CoNLL-U's 10 columns.")
            elif cells[0].isdecimal():
                if given := _SENSE(cells[9]):
                    marked.append((len(text), self._sense(given[1].strip(), number)))
                text += cells[1] + " " * ("SpaceAfter=No" not in cells[9])

    def _phrases(self) -> Iterator[Phrase]:
        morphology = Morphology(self._lexicon)
        for number, line in self._lines:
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
