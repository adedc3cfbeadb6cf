"""CoNLL-U, and Plus. A document starts at `# newdoc`; before the first, each sentence is one."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from sensebeam.given_tokens import GivenWords
from sensebeam.resources.corpus.documents import BadRecord, Content
from sensebeam.resources.corpus.input_format import Record
from sensebeam.resources.corpus.lines import (
    MAX_RECORD_CHARACTERS,
    LineFormat,
    Lines,
    paragraphs,
    too_long,
)
from sensebeam.text.tags import NO_TAG, pos_of_tag, tag_code
from sensebeam.wordnet.lexicon import NO_POS

_STANDARD = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_COLUMNS = re.compile(r"^#\s*global\.columns[ \t]*=(.*)", re.MULTILINE)
_NEW_DOCUMENT = re.compile(r"^#\s*newdoc\b(?:[ \t]+id[ \t]*=(.*))?", re.MULTILINE)
_SENTENCE_ID = re.compile(r"^#\s*sent_id[ \t]*=(.*)", re.MULTILINE)
_TEXT = re.compile(r"^#\s*text[ \t]*=[ \t]*\S", re.MULTILINE)
_SENSE = re.compile(r"(?:^|\|)sense(?:_?key)?=([^|]+)", re.IGNORECASE)
_SENSE_END = re.compile(r"(?:^|\|)SenseEnd=(\d{1,9})\b")
_OTHER_ID = re.compile(r"\d+-(\d{1,9})|\d+\.\d+")


@cache
def _better_tag(universal: str, own: str) -> str | None:
    """A Penn tag shows inflection, but only the universal tag knows an auxiliary."""
    if tag_code(own) != NO_TAG and (universal == "_" or pos_of_tag(own) == pos_of_tag(universal)):
        return own
    return None if tag_code(universal) == NO_TAG else universal


class Conllu(LineFormat):
    endings = (".conllu", ".conllup", ".cupt", ".conllulex")
    units = ("sentence",)
    if_too_long = "Give --unit sentence."
    has_header = True
    _columns: tuple[str, ...] = ()

    def read_header(self, lines: Lines) -> None:
        if found := _COLUMNS.match(next((line for line in lines if line.strip()), "")):
            self._columns = tuple(found[1].split())
            if not {"ID", "FORM"} <= set(self._columns):
                raise BadRecord("has no ID or no FORM among its global.columns.", lines.number)

    def records(self, lines: Lines) -> Iterator[Record]:
        held: list[Record] = []  # the sentences of the open document
        size = 0
        for sentence in paragraphs(lines):
            text = sentence.value if isinstance(sentence.value, str) else ""
            if self.reading.unit != "sentence" and "newdoc" in text and _NEW_DOCUMENT.search(text):
                if held and size <= MAX_RECORD_CHARACTERS:
                    yield _document(held)
                held, size = [], 0
            elif not held:
                yield _document([sentence]) if text else sentence
                continue
            if size <= MAX_RECORD_CHARACTERS:
                held.append(sentence)
                size += len(text) or MAX_RECORD_CHARACTERS + 1
                if size > MAX_RECORD_CHARACTERS:
                    yield held[0]._replace(value=too_long(" Give --unit sentence."))
        if held and size <= MAX_RECORD_CHARACTERS:
            yield _document(held)

    def parse(self, record: Record) -> list[Content]:
        names = self._columns
        words = GivenWords(columns=(*names, "MISC") if names and "MISC" not in names else names)
        pieces: list[str] = []
        for number, sentence in enumerate(record.value):
            self.check_decoded(sentence.value, sentence.line)
            found = "global.columns" in sentence.value and _COLUMNS.search(sentence.value)
            if found and tuple(found[1].split()) != (names or _STANDARD):
                raise BadRecord("has other global.columns than the file's top.", sentence.line)
            _read_sentence(sentence, number, words, pieces, names)
        text = "".join(pieces).removesuffix(" ")
        top = record.value[0].value
        named = (
            self.reading.unit != "sentence" and _NEW_DOCUMENT.search(top)
        ) or _SENTENCE_ID.search(top)
        given = named and (named[1] or "").strip()
        return [Content(given or None, text, tokens=words)]


def _document(sentences: list[Record]) -> Record:
    return sentences[0]._replace(value=sentences, lines=sum(each.lines for each in sentences))


def _read_sentence(
    sentence: Any, number: int, words: GivenWords, pieces: list[str], names: tuple[str, ...]
) -> None:
    """Adds to `words`, and adds the words' forms and the spaces between them to `pieces`."""
    base, first_line = len(words.line), len(words.lines)
    position = words.end[-1] + 1 if base else 0
    # Of the latest range line, such as 1-2.
    joined_from, joined_until, joined_form, space_after_joined = 0, 0, "", True
    lines = sentence.value.split("\n")
    width = len(names)
    order = [names.index(name) if name in names else width for name in _STANDARD]
    for index, line in enumerate(lines):
        if line[0] == "#":
            continue
        cells = line.split("\t")
        if len(cells) != (width := width or max(len(cells), 10)):  # the first may have extra ones
            cause = f"has {len(cells)} columns, where CoNLL-U has {width} with tabs between them."
            raise BadRecord(cause, sentence.line + index)
        if names:
            cells.append("_")
            cells = [cells[place] for place in order]
            lines[index] += "\t_" * ("MISC" not in names)
        elif width > 10:
            del cells[10:]
        name, form, lemma, universal, own, _, head, label, _, misc = cells
        count = len(words.line) - base + 1
        if name != str(count):
            if not (other := _OTHER_ID.fullmatch(name)):
                cause = f"has the ID {name[:20]!r} where {count} is due. Is a blank line missing?"
                raise BadRecord(cause, sentence.line + index)
            if other[1]:
                joined_until, space_after_joined = int(other[1]), "SpaceAfter=No" not in misc
                joined_from, joined_form = len(words.line), form
            continue
        if head != "_" and not (head.isdecimal() and len(head) < 10 and int(head) <= len(lines)):
            raise BadRecord(f"has the HEAD {head[:20]!r}, which is no word.", sentence.line + index)
        if misc != "_" and (sense := _SENSE.search(misc)):
            last = int(end[1]) if (end := _SENSE_END.search(misc)) else count
            words.fixed[len(words.line)] = (
                sense[1].strip(),
                base + last - 1,
                sentence.line + index,
            )
        words.line.append(first_line + index)
        words.form.append(form)
        words.start.append(position)
        words.end.append(position := position + len(form))
        words.lemma.append(None if lemma == "_" else lemma)
        words.tag.append(_better_tag(universal, own))
        words.head.append(-1 if head in ("_", "0") else base + int(head) - 1)
        words.label.append(label)
        pieces.append(form)
        if count == joined_until:
            position = _contract(words, pieces, joined_from, joined_form)
        if count > joined_until:
            space = "SpaceAfter=No" not in misc
        else:
            space = count == joined_until and space_after_joined
        if space:
            pieces.append(" ")
            position += 1
    total = len(words.line)
    if total == base and _TEXT.search(sentence.value):
        raise BadRecord("has `# text`, but no line for any of its words.", sentence.line)
    if total > base and position == words.end[-1]:
        pieces.append(" ")
    words.sentence += [number] * (total - base)
    words.lines += [*lines, ""]
    _check_links(words, base, sentence.line - first_line)


def _contract(words: GivenWords, pieces: list[str], first: int, form: str) -> int:
    """Gives the end of a range's words. If they do not spell its form, as "de el" does not spell
    "del", the first content word takes the whole form, or else the last word."""
    inside = range(first, len(words.line))
    if inside and "".join(words.form[first:]) != form and form != "_":
        head = next((word for word in inside if pos_of_tag(words.tag[word]) != NO_POS), inside[-1])
        pieces[-len(inside) :] = [form]
        start = words.start[first]
        words.start[first:] = [start + len(form) * (word > head) for word in inside]
        words.end[first:] = [start + len(form) * (word >= head) for word in inside]
    return words.end[-1]


def _check_links(words: GivenWords, base: int, line_of_index_0: int) -> None:
    """Heads and the ends of given senses must be words of the sentence that starts at `base`."""
    total, covered = len(words.line), -1
    if not words.fixed and max(words.head[base:], default=-1) < total:
        return
    for word in range(base, total):
        line = line_of_index_0 + words.line[word]
        if words.head[word] >= total:
            raise BadRecord("has a HEAD past the end of its sentence.", line)
        if word in words.fixed:
            if not covered < word <= (last := words.fixed[word][1]) < total:
                raise BadRecord("has a SenseEnd that is no later word, or overlaps another.", line)
            covered = last


FORMAT = Conllu
