"""Reads WordNet's database files (wndb(5WN), senseidx(5WN))."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.errors import InputError
from sensebeam.graph.links import Links
from sensebeam.lines import numbered_lines
from sensebeam.resources.records import read_records, table_of, text_schema
from sensebeam.wordnet.lexicon import positions
from sensebeam.wordnet.versions import BASE

LICENCE = "WordNet licence"
FILE_NAMES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}

SYNSET_SCHEMA = pa.schema(
    [
        ("synset", pa.string()),
        ("pos", pa.string()),
        ("lexfile", pa.int8()),
        ("words", pa.list_(pa.string())),
        ("definition", pa.string()),
        ("examples", pa.list_(pa.string())),
    ]
)
POINTER_SCHEMA = text_schema("start", "label", "end")

# Roberts's Table 4.2. An instance is a kind.
POINTER_LABELS = {
    "!": "antonym", "=": "attr", ">": "cause", "+": "derived", "*": "entails",
    ";c": "cdomain", "-c": "cdomain-1", ";r": "rdomain", "-r": "rdomain-1",
    ";u": "udomain", "-u": "udomain-1",
    "@": "kind-of", "@i": "kind-of", "~": "has-kind", "~i": "has-kind",
    "%m": "has-member", "#m": "member-of", "%p": "has-part", "#p": "part-of",
    "%s": "made-of", "#s": "makes-up",
    "<": "participle", "\\": "pertains-to", "^": "see-also", "&": "similar-to", "$": "vgroup",
}  # fmt: skip

_EXAMPLE = re.compile(r'"([^"]*)"')
_VERSION = re.compile(r"WordNet (\d[\d.]*) Copyright")
_MARKER = re.compile(r"\((a|p|ip)\)$")
_SENSE = r"(?P<sense_key>(?P<lemma>\S+)%(?P<kind>[1-5]):\S+)\s+(?P<offset>\d{8})"
_INDEXED_SENSE = _SENSE + r"\s+(?P<number>\d+)\s+(?P<count>\d+)", "`key offset number count`"
_DERIVED_SENSE = _SENSE + r"\t(?P<number>\d*)\t\w+", "`key<TAB>offset<TAB>number<TAB>origin`"


def read_data_file(folder: Path, pos: str) -> tuple[pa.Table, pa.Table]:
    """The synsets and pointers of one part of speech. A pointer's end has `-a` for satellites."""
    path = folder / f"data.{FILE_NAMES[pos]}"
    synsets, pointers = [], []
    for number, line in numbered_lines(path):
        if line.startswith(" "):  # the licence
            if (stated := _VERSION.search(line)) and stated[1] != BASE:
                hint = "Move its folder away and run `sensebeam fetch`."
                raise InputError(path, number, f"is of WordNet {stated[1]}, not {BASE}. {hint}")
            continue
        try:
            head, gloss = line.split("|", 1)
            offset, lexfile, kind, word_count, *rest = head.split()
            words_end = 2 * int(word_count, 16)
            synset = f"{offset}-{kind}"
            for at in range(words_end + 1, words_end + 1 + 4 * int(rest[words_end]), 4):
                label = POINTER_LABELS[rest[at]]
                pointers.append((synset, label, f"{rest[at + 1]}-{rest[at + 2]}"))
            words = [_MARKER.sub("", word) for word in rest[:words_end:2]]
            definition = _EXAMPLE.sub("", gloss).strip().strip("; ")
            synsets.append((synset, pos, int(lexfile), words, definition, _EXAMPLE.findall(gloss)))
        except (ValueError, LookupError):
            raise InputError(path, number, "is not a WordNet data line.") from None
    return table_of(synsets, SYNSET_SCHEMA), table_of(pointers, POINTER_SCHEMA)


def read_synsets(folder: Path, pos: str) -> pa.Table:
    return read_data_file(folder, pos)[0]


def read_instances(folder: Path) -> pa.Array:
    """The synsets of individuals, such as Paris."""
    lines = (line for _, line in numbered_lines(folder / "data.noun"))
    return pa.array([f"{line[:8]}-n" for line in lines if " @i " in line], pa.string())


def read_pointers(path: Path) -> Links:
    """The links of a file such as `data.noun`."""
    pos = next(pos for pos, name in FILE_NAMES.items() if path.suffix == f".{name}")
    synsets, pointers = read_data_file(path.parent, pos)
    links = Links.read(pointers, BASE, path, len(synsets))
    # NLTK's copy breaks a cycle (restrain, inhibit) but keeps its hyponym pointer, whose inverse
    # would close the cycle again.
    start, label, end = pointers.columns
    upward = pc.binary_join_element_wise(start, end, "").filter(pc.equal(label, "kind-of"))
    unanswered = positions(pc.binary_join_element_wise(end, start, ""), upward) < 0
    stale = unanswered & np.asarray(pc.equal(label, "has-kind"))
    return links.without(stale, "a hyponym that does not point back")


def check_whole(folder: Path, synsets: pa.Table, senses: pa.Table) -> None:
    """Each of the data files and the sense index must hold all that the other names."""
    lacking = senses.filter(positions(senses["synset"], synsets["synset"]) < 0)
    if len(lacking):
        path = folder / f"data.{FILE_NAMES[lacking['pos'][0].as_py()]}"
        _refuse_as_short(path, f"synset {lacking['synset'][0]}")
    lacking = synsets.filter(positions(synsets["synset"], senses["synset"]) < 0)
    if len(lacking):
        _refuse_as_short(folder / "index.sense", f"the senses of {lacking['synset'][0]}")


def _refuse_as_short(path: Path, lacking: str) -> None:
    last = max((number for number, _ in numbered_lines(path)), default=None)
    raise InputError(path, last, f"ends without {lacking}: the file is cut short.")


def read_sense_index(path: Path) -> pa.Table:
    """sense_key, lemma, pos, number, synset and tag_count, from an `index.sense` of any version.

    A table derived from one has no counts, and may lack numbers.
    """
    derived = not path.name.startswith("index.sense")
    rows = read_records(path, *(_DERIVED_SENSE if derived else _INDEXED_SENSE))
    kind = pa.array(list(" nvars")).take(rows["kind"].cast(pa.int8()))
    number = pc.if_else(pc.equal(rows["number"], ""), None, rows["number"])
    columns = {name: rows[name] for name in ("sense_key", "lemma")}
    columns |= {"pos": pc.replace_substring(kind, "s", "a"), "number": number.cast(pa.int32())}
    columns["synset"] = pc.binary_join_element_wise(rows["offset"], kind, "-")
    return pa.table(columns if derived else columns | {"tag_count": rows["count"].cast(pa.int32())})


def read_exceptions(folder: Path) -> pa.Table:
    """Irregular forms: form, pos and lemma."""
    rows = []
    for pos, name in FILE_NAMES.items():
        for _, line in numbered_lines(folder / f"{name}.exc"):
            form, *lemmas = line.split()
            rows += [(form, pos, lemma) for lemma in lemmas]
    return table_of(rows, text_schema("form", "pos", "lemma"))


def name_synsets(synsets: pa.Table, senses: pa.Table) -> pa.Table:
    """Adds NLTK's names: the first word, the synset's type and that word's sense number.

    NLTK 3.10 numbers a satellite among the word's satellites alone.
    """
    numbers = {}
    satellites: Counter[str] = Counter()
    ordered = senses.sort_by("number").select(["lemma", "synset", "number"])
    for lemma, synset, number in zip(*ordered.to_pydict().values(), strict=True):
        if synset.endswith("-s"):
            satellites[lemma] += 1
            number = satellites[lemma]
        numbers[lemma, synset] = number
    names = []
    for synset, pos, words in zip(
        *synsets.select(["synset", "pos", "words"]).to_pydict().values(), strict=True
    ):
        lemma, kind = words[0].lower(), "s" if synset.endswith("-s") else pos
        names.append(f"{lemma}.{kind}.{numbers[lemma, synset]:02d}")
    return synsets.add_column(1, "name", pa.array(names, pa.string()))
