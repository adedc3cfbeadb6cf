"""The Python interface."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from itertools import accumulate, chain, compress, islice, repeat
from numbers import Integral
from typing import Any, NamedTuple, cast

import numpy as np
import pyarrow as pa

from sensebeam.errors import SensebeamError
from sensebeam.home import Home
from sensebeam.multiword_parts import PART_COLUMNS
from sensebeam.options import Options
from sensebeam.tagger import BATCH_CHARACTERS, Tagger
from sensebeam.text.front_end import Tokenised
from sensebeam.wordnet.lexicon import Lexicon

BATCH_DOCUMENTS = 2_000

PerToken = Iterable[Iterable[str | None]]
_NLTK_LOCK = threading.Lock()


class Word(NamedTuple):
    """A tagged word or multiword: a row of the output, with its sense's definition."""

    doc_id: str
    sentence: int
    start: int
    end: int
    text: str
    lemma: str
    pos: str
    sense_key: str
    synset: str
    synset_name: str
    confidence: float | None
    gloss: str
    rank: int = 1
    frame: str | None = None
    labels: dict[str, Any] | None = None  # the columns of other inventories
    part_of: str | None = None  # with `parts`: the lemma of the multiword that this word is in
    particle_start: int | None = None  # with `parts` or `at`: where a split verb's particle is
    particle_end: int | None = None


class SenseTagger:
    """What `load` gives. Safe to share between threads. Its pickle is its home and options."""

    def __init__(self, home: Home, options: Options) -> None:
        inventories = tuple(dict.fromkeys(("gloss", *options.inventories)))
        self.engine = Tagger(home, replace(options, inventories=inventories))

    def tag(self, text: str) -> list[Word]:
        """The words of one document that have a sense, in order."""
        return next(_words(self.engine.tag_texts([_checked(text)]), ["0"]))

    def pipe(self, texts: Iterable[str]) -> Iterator[list[Word]]:
        """`tag` for each text, in batches, in bounded memory. `doc_id` is the text's position."""
        for first, batch in batches(texts):
            ids = list(map(str, range(first, first + len(batch))))
            yield from _words(self.engine.tag_texts(batch), ids)

    def at(self, text: str, offset: int) -> list[Word]:
        """Every sense of the word or multiword at `text[offset]`, best first; none between words.

        A split particle gives its verb. `top_k` and `min_confidence` leave nothing out.
        """
        from sensebeam.explanation import senses_at

        length = len(_checked(text))
        if not isinstance(offset, Integral):
            raise SensebeamError(f"The offset must be an int, not {type(offset).__name__}.")
        if not 0 <= offset <= length:  # a cursor may stand at the end
            raise SensebeamError(f"The offset is outside the text, which has {length} code points.")
        (senses,) = _words(senses_at(self.engine, text, offset), ["0"])
        return senses

    def tag_tokens(
        self,
        sentences: Iterable[Iterable[str]],
        tags: PerToken | None = None,
        lemmas: PerToken | None = None,
        senses: PerToken | None = None,
    ) -> list[Word]:
        """Tags one document of your own tokens. `start` and `end` count a sentence's tokens.

        The other arguments have the shape of `sentences`: Penn or Universal tags, lemmas, and
        sense keys that are already fixed. What is None is found.
        """
        tokens = _listed(sentences, "Give a list of sentences, each a list of tokens.")
        lengths = list(map(len, tokens))
        keys = _flatten("senses", senses, lengths)
        document = joined(
            tokens,
            tag=_flatten("tags", tags, lengths),
            lemma=_flatten("lemmas", lemmas, lengths),
            alone=[key is not None for key in keys] if keys else None,
        )
        batch, first, last = self.engine.front_end.analyse_tokenised([document])
        if keys:
            batch = batch.with_fixed_senses(self._senses(keys)[first])
        table = self.engine.tag_batch(batch)
        token = np.asarray(table["token"])
        number = np.asarray(document.sentence, int)[first[token]]
        base = np.array([0, *accumulate(lengths)])[number]
        places = {"sentence": number, "start": first[token] - base, "end": last[token] + 1 - base}
        if self.engine.options.parts:
            for name in ("start", "end", "particle_start", "particle_end"):
                offsets = table[name].fill_null(0).to_numpy()
                counted = np.searchsorted(document.start, offsets) - base
                places[name] = np.ma.array(counted, mask=np.asarray(table[name].is_null()))
        for name, values in places.items():
            table = table.set_column(table.schema.get_field_index(name), name, pa.array(values))
        return next(_words(table, ["0"]))

    def tag_tokenised(self, documents: Iterable[Tokenised]) -> list[list[Word]]:
        """Tags documents whose tokens are given by character offsets."""
        documents = list(documents)
        batch = self.engine.front_end.analyse_tokenised(documents).batch
        return list(_words(self.engine.tag_batch(batch), list(map(str, range(len(documents))))))

    def tag_column(self, texts: Any) -> Any:
        """For a column of pandas, polars, Arrow or `datasets`, that library's table.

        `doc_id` is a pandas Series' index, or else the position. Nulls give no rows.
        """
        values, in_kind = _column(texts)
        tables = []
        filled = ("" if text is None else text for text in values)
        for first, batch in batches(chain(filled, [""])):  # so that no text still gives columns
            table = self.engine.tag_texts(batch)
            ids = pa.array(np.asarray(table["document"], np.int64) + first)
            tables.append(table.drop_columns(["document", "token"]).add_column(0, "doc_id", ids))
        return in_kind(pa.concat_tables(tables))

    def nltk_synset(self, word: Word) -> Any:
        """The word's sense as NLTK's `Synset`, which is WordNet 3.0's. None if that lacks it."""
        home, lexicon, synset = self.engine.home, self.engine.lexicon, word.synset
        if home is not home.root:
            if (number := lexicon.synset_wn30[lexicon.synset_id.index(synset).as_py()]) < 0:
                return None
            synset = Lexicon(home.root).synset_id[number].as_py()
        return nltk_synset(synset, home)

    def _senses(self, keys: list[str | None]) -> np.ndarray:
        senses = self.engine.lexicon.find_senses(pa.array(keys, pa.string()))
        for key, sense in zip(keys, senses.tolist(), strict=True):
            if key is not None and sense < 0:
                raise SensebeamError(f"{key!r} is no sense key of {self.engine.lexicon.title}.")
        return senses


def load(
    method: str = Options.method, home: str | os.PathLike[str] | None = None, **options: Any
) -> SenseTagger:
    """A tagger. Keywords are the command line's options, such as `top_k=3`."""
    known = [field.name for field in fields(Options)]
    if unknown := [name for name in options if name not in known]:
        raise SensebeamError(f"Unknown option {unknown[0]!r}. Choose from {', '.join(known)}.")
    return SenseTagger(Home(home), Options(method, **options))


def word_dicts(
    words: Iterable[Word], options: Options, also: Iterable[str] = ()
) -> list[dict[str, Any]]:
    """The words as rows, with the columns that these options give, and `also` those."""
    wanted = {"rank": options.ranked, "frame": options.needs_frames, "labels": False}
    wanted |= dict.fromkeys(PART_COLUMNS, options.parts) | dict.fromkeys(also, True)
    kept = [wanted.get(name, True) for name in Word._fields]
    names = list(compress(Word._fields, kept))
    return [dict(zip(names, compress(w, kept), strict=True), **(w.labels or {})) for w in words]


def joined(sentences: Sequence[Sequence[str]], **columns: Any) -> Tokenised:
    """A document made of these tokens and single spaces."""
    tokens = [_checked(token) for token in chain.from_iterable(sentences)]
    starts = [0, *accumulate(len(token) + 1 for token in tokens)]
    numbers = [number for number, sentence in enumerate(sentences) for _ in sentence]
    ends = [start - 1 for start in starts[1:]]
    return Tokenised(" ".join(tokens), starts[:-1], ends, numbers, **columns)


def nltk_wordnet(home: Home) -> Any:
    """NLTK's WordNet reader: on the user's own NLTK data, else on the home's."""
    import nltk

    if (folder := str(home.sources / "nltk_data")) not in nltk.data.path:
        nltk.data.path.append(folder)
    return nltk.corpus.wordnet


def nltk_synset(synset: str, home: Home) -> Any:
    """NLTK's `Synset` for an id such as `02084071-n`."""
    offset, kind = synset.split("-")
    with _NLTK_LOCK:  # its reader loads itself on first use, and seeks in files that it shares
        return nltk_wordnet(home).synset_from_pos_and_offset(kind, int(offset))


def _column(texts: Any) -> tuple[Iterable[Any], Callable[[pa.Table], Any]]:
    """Its values, and what turns a table into its library's own. No library is imported."""

    def indexed(table: pa.Table) -> Any:
        frame = table.to_pandas()
        frame["doc_id"] = texts.index.to_flat_index().take(frame["doc_id"])
        return frame

    polars, datasets = sys.modules.get("polars"), sys.modules.get("datasets")
    if isinstance(texts, pa.Array | pa.ChunkedArray):
        return texts.to_pylist(), lambda table: table
    if polars and isinstance(texts, polars.Series):
        return texts, polars.from_arrow
    if datasets and isinstance(texts, getattr(datasets, "Column", ())):
        return cast(Any, texts), datasets.Dataset
    if hasattr(texts, "notna") and texts.ndim == 1:
        return texts.astype(object).where(texts.notna(), None), indexed
    raise SensebeamError(
        "Give one pandas, polars, Arrow or datasets column. For a list, use `pipe`."
    )


def _is_table(values: object) -> bool:
    """Whether iterating would give the names of columns, not the values."""
    return isinstance(values, Mapping) or hasattr(type(values), "columns")


def _checked(text: object) -> str:
    if not isinstance(text, str):
        raise SensebeamError(f"Text must be a str, not {type(text).__name__}.")
    return text


def batches(texts: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """Runs of texts, each with the position of its first."""
    if isinstance(texts, str):
        raise SensebeamError("Give several texts. For one, use `tag`.")
    if _is_table(texts):
        raise SensebeamError(f"Give one column of texts, not a whole {type(texts).__name__}.")
    first, size, batch = 0, 0, []
    for text in texts:
        batch.append(_checked(text))
        size += len(text)
        if size >= BATCH_CHARACTERS or len(batch) == BATCH_DOCUMENTS:
            yield first, batch
            first, size, batch = first + len(batch), 0, []
    if batch:
        yield first, batch


def _listed(sentences: PerToken, mistake: str) -> list[list[Any]]:
    """Reads each iterable once, since it may be a generator."""
    listed = []
    for sentence in [sentences] if _is_table(sentences) else sentences:
        if isinstance(sentence, str) or _is_table(sentence):
            raise SensebeamError(mistake)
        listed.append(list(sentence))
    return listed


def _flatten(name: str, values: PerToken | None, lengths: list[int]) -> list[str | None] | None:
    if values is None:
        return None
    mistake = f"`{name}` must have one value for each token of each sentence."
    sentences = _listed(values, mistake)
    if list(map(len, sentences)) != lengths:
        raise SensebeamError(mistake)
    return list(chain.from_iterable(sentences))


_DEFAULTS = {name: repeat(Word._field_defaults.get(name)) for name in Word._fields}


def word_fields(table: pa.Table, ids: list[str]) -> tuple[Iterator[tuple[Any, ...]], list[int]]:
    """Each row as a plain tuple of `Word`'s fields, and how many rows each document has."""
    named = zip(table.schema.names, table.columns, strict=True)
    columns: dict[str, Iterable[Any]] = {
        name: column.to_pylist() for name, column in named if name not in ("document", "token")
    }
    counts = np.bincount(table["document"].to_numpy(), minlength=len(ids)).tolist()
    columns["doc_id"] = chain.from_iterable(map(repeat, ids, counts))
    if others := [name for name in columns if name not in Word._fields]:
        rows = zip(*(columns[name] for name in others), strict=True)
        columns["labels"] = map(dict, map(zip, repeat(others), rows))
    values = [columns.get(name, default) for name, default in _DEFAULTS.items()]
    return zip(*values, strict=False), counts


def _words(table: pa.Table, ids: list[str]) -> Iterator[list[Word]]:
    """Of each document, made when asked for: the garbage collector is slow over a batch of them."""
    rows, counts = word_fields(table, ids)
    words = map(tuple.__new__, repeat(Word), rows)
    return (list(islice(words, count)) for count in counts)
