"""Opens an all-words evaluation set of any format, with its key carried into WordNet 3.0."""

import re
import tarfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.errors import InputError, SensebeamError
from sensebeam.evaluation import Key, renamed, senses_in
from sensebeam.evaluation.sets import EvaluationSet
from sensebeam.lines import DAMAGE, open_binary
from sensebeam.options import ENGLISH
from sensebeam.progress import say
from sensebeam.resources.tagged.all_words import read_all_words
from sensebeam.resources.tagged.keys import check_instances, has_sense_keys, read_key
from sensebeam.resources.tagged.koeling import SENTENCE_LINE, read_koeling
from sensebeam.resources.tagged.unified import read_unified
from sensebeam.resources.wordnets.versions import Versions
from sensebeam.tokens import with_columns, without_gold
from sensebeam.wordnet.lexicon import Lexicon
from sensebeam.wordnet.versions import BASE, synset_id

_PEEK = 1 << 20
_LANGUAGE = re.compile(r"""<corpus\b[^>]*\blang=["']([A-Za-z]{2})\b""")


def open_evaluation_set(
    data: Path, key_path: Path | None, versions: Versions, wordnet: str | None = None
) -> EvaluationSet:
    """`wordnet` is the key's version. Default: the one that the format's own task used."""
    start = _start(data)
    if re.search(r"<wf\b[^>]*\bcmd=", start):
        raise InputError(data, None, "is a SemCor file. Use `sensebeam evaluate semcor-blind`.")
    if re.search(r"<lexelt\b|<tag\b", start):
        raise InputError(data, None, "is a lexical sample. Name a model for it with --model.")
    has_lemmas = False
    if re.search(r"<head\b", start):
        tokens = read_all_words(data)
        usual = "1.7" if re.search(r"<head id=.d\d\d\.", start) else "1.7.1"  # Senseval-2, or -3
    elif not re.search(r"<wf\b", start) and re.search(r"</instance>\s*[^<\s]", start):
        tokens, usual = read_all_words(data), "2.1"
    elif start.lstrip().startswith("<"):
        tokens, usual, has_lemmas = read_unified(data), BASE, True
    elif data.is_dir() or tarfile.is_tarfile(data) or SENTENCE_LINE.search(start):
        tokens, usual = read_koeling(data), "1.7.1"
    else:
        formats = "unified XML, Senseval's or SemEval-2007's all-words XML, or Koeling's sentences"
        raise InputError(data, None, f"is not an evaluation set. Give {formats}.")
    key_path = key_path or _key_beside(data)
    gold = read_key(key_path)
    check_instances(tokens["instance"].to_pylist(), gold)
    keyed = pc.is_in(tokens["instance"], pa.array(list(gold)))
    tokens = tokens.filter(pc.is_in(tokens["doc_id"], pc.unique(tokens["doc_id"].filter(keyed))))
    stated = _LANGUAGE.search(start)
    language = stated[1].lower() if stated else None
    if language not in (None, ENGLISH):  # these sets write a multiword's spaces so
        tokens = with_columns(tokens, text=pc.replace_substring(tokens["text"], "_", " "))
    if not has_sense_keys(gold):
        gold = _synset_key(gold, key_path, versions.lexicon, wordnet or BASE)
        return EvaluationSet(tokens, gold, has_lemmas, BASE, language, of_synsets=True)
    wordnet = wordnet or usual
    gold = map_key(gold, versions.lexicon, wordnet, versions)
    return EvaluationSet(tokens, gold, has_lemmas, wordnet, language)


def _synset_key(key: Key, path: Path, wn30: Lexicon, wordnet: str) -> Key:
    ids = senses_in(key)
    if not (ids and all(map(synset_id, ids))):
        wanted = "such as art%1:09:00::, nor WordNet's synsets, such as 02084071-n"
        raise InputError(path, None, f"has no WordNet sense key, {wanted}.")
    known = wn30.find_synsets(pa.array(map(synset_id, ids))) >= 0
    if wordnet != BASE or known.mean() < 0.5:
        cause = f"has synsets of another WordNet than {BASE}. Convert them with `sensebeam map`."
        raise InputError(path, None, cause)
    return key


def tagged_set(tokens: pa.Table, lexicon: Lexicon) -> EvaluationSet:
    """The set of a table's tokens that have `sense_keys`. Those with no id get one by position."""
    rows = np.flatnonzero(np.asarray(pc.is_valid(tokens["sense_keys"])))
    tagged = tokens.select(["doc_id", "sentence", "instance", "sense_keys"]).take(rows)
    instances: list[str | None] = [None] * len(tokens)
    gold: Key = {}
    for row, token in zip(rows.tolist(), tagged.to_pylist(), strict=True):
        name = token["instance"] or f"{token['doc_id']}.s{token['sentence']:03d}.t{row:03d}"
        instances[row] = name
        gold[name] = {key: 1 / len(token["sense_keys"]) for key in token["sense_keys"]}
    tokens = without_gold(with_columns(tokens, instance=pa.array(instances, pa.string())))
    return EvaluationSet(tokens, map_key(gold, lexicon), has_lemmas=True)


def map_key(
    key: Key, lexicon: Lexicon, wordnet: str = BASE, versions: Versions | None = None
) -> Key:
    """The key with its senses as WordNet 3.0 spells them. Those with no counterpart stay."""
    if versions:
        versions.mapper(wordnet)  # refuses an unknown version
    spellings = [(sense, form) for sense in senses_in(key) for form in _spellings(sense)]
    found: dict[str, str] = {}

    def note(pairs: Iterable[tuple[str, str]], numbers: Iterable[int]) -> None:
        for (sense, _), number in zip(pairs, numbers, strict=True):
            if number >= 0:
                found.setdefault(sense, lexicon.sense_key[number].as_py())

    note(spellings, lexicon.find_senses(pa.array([form for _, form in spellings], pa.string())))
    lost = [pair for pair in spellings if pair[0] not in found]
    if lost and versions and wordnet != BASE:
        if versions.sense_files(wordnet):
            note(lost, versions.find_senses(pa.array([form for _, form in lost]), wordnet))
        else:
            say(
                f"{len(dict(lost)):,} sense keys of WordNet {wordnet} are not in {BASE}, and "
                "stay unmapped. To map them, run `sensebeam fetch sense-indexes upc-mappings`, "
                "or give --sources."
            )
    return renamed(key, found)


def _spellings(sense: str) -> list[str]:
    """Senseval-2 writes an apostrophe as a hyphen."""
    hyphens = re.finditer("-", sense.partition("%")[0])
    return [sense, *(f"{sense[: at.start()]}'{sense[at.end() :]}" for at in hyphens)]


def _start(data: Path) -> str:
    if data.is_dir():
        return ""
    with open_binary(data) as stream:
        try:
            return stream.read(_PEEK).decode("utf-8-sig", "ignore").replace("\0", "")
        except DAMAGE as error:
            raise InputError(data, None, f"is cut short or damaged ({error}).") from None


def _key_beside(data: Path) -> Path:
    """The unified framework keeps NAME.gold.key.txt beside NAME.data.xml."""
    path = data.with_name(data.name.replace(".data.xml", ".gold.key.txt"))
    if path == data or not path.is_file():
        raise SensebeamError(f"Name the key of {data} with --gold.")
    return path
