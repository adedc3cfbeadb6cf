"""The formats that have a line for every token: CoNLL-U, and CWB's and Sketch Engine's vertical."""

import html
import re
import unicodedata
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.arrays import Array, flat
from sensebeam.batch import Batch
from sensebeam.documents import Analysed, Document
from sensebeam.resources.corpus.fields import as_text
from sensebeam.wordnet.lexicon import NO_POS, pos_codes

_PLACE_COLUMNS = ("document", "token", "sentence", "start", "end", "text")
_MISC_NAMES = {"sense_key": "Sense", "confidence": "SenseConfidence"}
_UNIVERSAL_TAGS = pa.array(["NOUN", "VERB", "ADJ", "ADV", "X"])  # by `Batch.pos`
_BLANKS = r"[\p{Z}\p{Cc}\x{FFFD}-\x{FFFF}]+"  # XML or the UD validator refuses the last three
_BLANK = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ufffd-\uffff]+")  # the same, as Python spells it
_UNSAFE_NAME = re.compile(r"\W|^(?=\d)|^(?=(id|sent_id|parallel_id|newdoc|newpar)$)", re.ASCII)


def _join(*parts: Any, between: str = "") -> pa.StringArray:
    """Row by row, leaving out nulls."""
    return pc.binary_join_element_wise(*parts, between, null_handling="skip")


def _spread(values: Any, positions: Array, size: int) -> pa.StringArray:
    """`size` strings that are null but at `positions`."""
    index = np.full(size, -1)
    index[positions] = np.arange(len(positions))
    return pa.array(values, pa.string()).take(pa.array(index, mask=index < 0))


def _on_one_line(text: str) -> str:
    return _BLANK.sub(" ", text).strip()


def _forms(batch: Batch) -> pa.StringArray:
    """A multiword may have a line break in it."""
    forms = pc.utf8_trim(pc.replace_substring_regex(batch.text, _BLANKS, " "), " ")
    return pc.if_else(pc.equal(forms, ""), "_", forms)


def _concatenated(strings: pa.StringArray, bounds: Any) -> pa.StringArray:
    return pc.binary_join(pa.ListArray.from_arrays(pa.array(bounds, pa.int32()), strings), "")


def _tag_columns(tags: pa.Table) -> dict[str, pa.StringArray]:
    """What the tagger says of each word, as text with no blank or bar in it."""
    columns = {}
    for name in tags.column_names:
        if name not in _PLACE_COLUMNS:
            column = flat(tags[name])
            if column.type == pa.float32():  # a confidence
                column = pc.round(column.cast(pa.float64()), 4)
            column = column.cast(pa.string())
            if name not in ("lemma", "pos", "sense_key", "synset", "synset_name", "confidence"):
                column = pc.replace_substring_regex(column, rf"{_BLANKS}|[|=]", "_")
            columns[name] = column
    return columns


def _attributes(document: Document, schema: pa.Schema) -> list[tuple[str, str]]:
    """The kept values, under names that are safe in markup."""
    names = schema.names[len(schema) - len(document.kept) :]
    return [
        (_UNSAFE_NAME.sub("_", name), _on_one_line(as_text(value)))
        for name, value in zip(names, document.kept, strict=True)
        if value is not None
    ]


def _misc(tags: pa.Table) -> pa.StringArray:
    pairs = []
    for name, column in _tag_columns(tags).items():
        if name not in ("lemma", "pos"):
            key = _MISC_NAMES.get(name) or re.sub(
                r"[\W_]", "", name.title() if name.islower() else name
            )
            pairs.append(pc.binary_join_element_wise(key, column, "="))
    return _join(*pairs, between="|")


def conllu(
    analysed: Analysed, tags: pa.Table, schema: pa.Schema, declared: list[tuple[str, ...]]
) -> pa.StringArray:
    """`declared` has the `global.columns` that the shard has stated so far, and is added to."""
    if analysed.first is None:
        return _new_conllu(analysed, tags, schema)
    return _given_conllu(analysed, tags, declared)


def _given_conllu(
    analysed: Analysed, tags: pa.Table, declared: list[tuple[str, ...]]
) -> pa.StringArray:
    """The input's own lines. A multiword's first word has its sense, and the ID of its last."""
    lines: list[str] = []
    word_line: list[int] = []
    word_id: list[int] = []
    misc_column: list[int] = []
    given, dropped = set(), set()
    for document in analysed.documents:
        if names := document.tokens.columns:
            if declared[-1:] != [names]:
                declared.append(names)
                lines.append(f"# global.columns = {' '.join(names)}")
            own = enumerate(document.tokens.lines, len(lines))
            dropped |= {n for n, line in own if line[:1] == "#" and "global.columns" in line[:20]}
        misc_column += [names.index("MISC") if names else 9] * len(document.tokens.line)
        given |= {len(word_line) + word for word in document.tokens.fixed}
        word_line += [len(lines) + line for line in document.tokens.line]
        word_id += [n for _, run in groupby(document.tokens.sentence) for n, _ in enumerate(run, 1)]
        lines += document.tokens.lines
    assert analysed.first is not None and analysed.last is not None
    token = tags["token"].to_numpy()
    first, last = analysed.first[token].tolist(), analysed.last[token].tolist()
    for word, last_word, misc in zip(first, last, _misc(tags).to_pylist(), strict=True):
        if word not in given:
            if last_word > word:
                misc += f"|SenseEnd={word_id[last_word]}"
            cells, column = lines[word_line[word]].split("\t"), misc_column[word]
            old = cells[column]
            cells[column] = misc if old.strip() in ("_", "") else f"{old}|{misc}"
            lines[word_line[word]] = "\t".join(cells)
    return pa.array(["".join(f"{line}\n" for n, line in enumerate(lines) if n not in dropped)])


def _new_conllu(analysed: Analysed, tags: pa.Table, schema: pa.Schema) -> pa.StringArray:
    batch, size, token = analysed.batch, len(analysed.batch), tags["token"].to_numpy()
    firsts, lasts = batch.sentence_tokens[:-1], batch.sentence_tokens[1:] - 1
    touches_next = np.zeros(size, bool)
    touches_next[:-1] = (batch.end[:-1] == batch.start[1:]) & (np.diff(batch.token_sentence) == 0)
    forms, comments = _forms(batch), []
    spaced = _join(forms, pc.if_else(pa.array(touches_next), "", " "))  # `text` must match them
    for sentence, text in enumerate(_concatenated(spaced, batch.sentence_tokens).to_pylist()):
        index = batch.sentence_document[sentence]
        document, number = analysed.documents[index], sentence - batch.document_sentences[index]
        name = _on_one_line(document.id)
        pairs = [] if number else [("newdoc id", name), *_attributes(document, schema)]
        pairs += [
            ("sent_id", f"{name.replace(' ', '_').replace('/', ':')}-{number + 1}"),
            ("text", text[:-1]),
        ]
        comments.append("".join(f"# {key} = {value}\n" for key, value in pairs))
    space = pc.if_else(pa.array(touches_next), "SpaceAfter=No", pa.scalar(None, pa.string()))
    sense = _spread(_misc(tags), token, size)
    misc = pc.coalesce(pc.binary_join_element_wise(space, sense, "|"), space, sense, "_")
    pos, tagged = batch.pos.copy(), pos_codes(tags["pos"])  # a method may correct the front end
    pos[token] = np.where(tagged == NO_POS, pos[token], tagged)
    is_mark = pc.match_substring_regex(forms, r"^\p{P}+$")
    columns = [
        pa.array(np.arange(size) - firsts[batch.token_sentence] + 1).cast(pa.string()),
        forms,
        _spread(flat(tags["lemma"]), token, size).fill_null("_"),
        pc.if_else(is_mark, "PUNCT", _UNIVERSAL_TAGS.take(pos)),
        "_\t_\t_\t_\t_",
        misc,
    ]
    ends = _spread(["\n"] * len(lasts), lasts, size)
    lines = _join(_spread(comments, firsts, size), _join(*columns, between="\t"), "\n", ends)
    return pa.array([unicodedata.normalize("NFC", _concatenated(lines, [0, size])[0].as_py())])


def _escaped(strings: pa.StringArray) -> pa.StringArray:
    for character, entity in ("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"):
        strings = pc.replace_substring(strings, character, entity)
    return strings


def vertical(analysed: Analysed, tags: pa.Table, schema: pa.Schema) -> pa.StringArray:
    """The word, then the tagger's columns. A token with no sense is its own lemma."""
    batch, size, token = analysed.batch, len(analysed.batch), tags["token"].to_numpy()
    forms = _forms(batch)
    columns = [
        _spread(column, token, size).fill_null(pc.utf8_lower(forms) if name == "lemma" else "_")
        for name, column in _tag_columns(tags).items()
    ]
    starts = ["<s>\n"] * (len(batch.sentence_tokens) - 1)
    ends = ["</s>\n"] * len(starts)
    bounds = batch.document_sentences.tolist()
    for document, first, end in zip(analysed.documents, bounds, bounds[1:], strict=False):
        if end > first:
            pairs = [("id", _on_one_line(document.id)), *_attributes(document, schema)]
            attributes = " ".join(f'{name}="{_quoted(value)}"' for name, value in pairs)
            starts[first], ends[end - 1] = f"<text {attributes}>\n<s>\n", "</s>\n</text>\n"
    return _join(
        _spread(starts, batch.sentence_tokens[:-1], size),
        _escaped(_join(forms, *columns, between="\t")),
        "\n",
        _spread(ends, batch.sentence_tokens[1:] - 1, size),
    )


def _quoted(value: str) -> str:
    return html.escape(value, quote=False).replace('"', "&quot;")
