"""The spaCy component, `nlp.add_pipe("sensebeam")`.

Every spaCy pipeline imports this module, so importing it sets no extension and loads nothing.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import accumulate, chain, islice, starmap
from operator import add, attrgetter
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary
from zlib import crc32

from spacy import attrs
from spacy.language import Language
from spacy.tokens import Doc, Token
from spacy.util import minibatch

import sensebeam
from sensebeam.options import ENGLISH

if TYPE_CHECKING:
    from sensebeam.text.front_end import Tokenised

_ATTRIBUTES = [attrs.IDX, attrs.LENGTH, attrs.SENT_START, attrs.TAG, attrs.POS, attrs.DEP]
_FIRST_KEY = "sensebeam"  # where 0.1.0 stored all of a Doc's rows
# The words last read from a Doc's user data, by attribute, so that a token need not scan it.
_READ: WeakKeyDictionary[Doc, dict[str, list["sensebeam.Word"]]] = WeakKeyDictionary()


def _stored(attribute: str, doc: Doc) -> list[Any]:
    """The keys of `_store`. They are tuples, though spaCy declares strings."""
    keys = (key for key in doc.user_data if isinstance(key, tuple) and len(key) == 4)
    return [key for key in keys if str(key[1]).startswith(f"sensebeam {attribute} ")]


def _store(attribute: str, doc: Doc, text: str, rows: list[tuple[Any, ...]]) -> None:
    """Keeps the rows as spaCy keeps a token's extension, whose offset it moves with the text.

    `Span.as_doc` also copies a key from outside the span, so one key serves for all the rows.
    Joined docs may bring two keys to one offset, hence the checksum. The rows are plain tuples,
    which `to_bytes` can write.
    """
    if doc.user_data:
        for key in _stored(attribute, doc):
            del doc.user_data[key]
        doc.user_data.pop(_FIRST_KEY, None)
    _READ.pop(doc, None)
    place: Any = ("._.", f"sensebeam {attribute} {crc32(text.encode())}", 0, None)
    doc.user_data[place] = rows


def _moved(word: "sensebeam.Word", shift: int) -> "sensebeam.Word":
    names = ("start", "end", "particle_start", "particle_end")
    places: dict[str, Any] = {name: getattr(word, name) for name in names}
    return word._replace(**{name: at + shift for name, at in places.items() if at is not None})


def _read(attribute: str, doc: Doc) -> list["sensebeam.Word"]:
    """The stored words that are in the text, which may have been cut from others or joined."""
    text, data = doc.text, doc.user_data
    shifted = [(key[2], data[key]) for key in _stored(attribute, doc)]
    found: dict[tuple[int, int], list[sensebeam.Word]] = {}
    for shift, rows in [(0, data.get(_FIRST_KEY, ())), *shifted]:
        spans = defaultdict(list)
        for word in starmap(sensebeam.Word, rows):
            start, end = word.start + shift, word.end + shift
            if start >= 0 and text[start:end] == word.text:
                spans[start, end].append(_moved(word, shift) if shift else word)
        found |= spans
    return sorted(chain(*found.values()), key=lambda word: (word.start, word.part_of is not None))


def _words(attribute: str, doc: Doc, wholes: bool = False) -> list["sensebeam.Word"]:
    """With `wholes`, not the parts of multiwords, so that none overlap."""
    read = _READ.setdefault(doc, {})
    if attribute not in read:
        read[attribute] = _read(attribute, doc)
        read[f"{attribute} wholes"] = [word for word in read[attribute] if not word.part_of]
    return read[f"{attribute} wholes" if wholes else attribute]


def _senses(attribute: str, doc: Doc) -> list["sensebeam.Word"]:
    return list(_words(attribute, doc))


def _sense(attribute: str, token: Token) -> "sensebeam.Word | None":
    words = _words(attribute, token.doc, wholes=True)
    at = bisect_right(words, token.idx, key=attrgetter("end"))
    return words[at] if at < len(words) and words[at].start <= token.idx else None


def set_extensions(attribute: str = "sense") -> None:
    """Sets `Token._.sense` and `Doc._.senses`. Call it to read stored docs with no component."""
    extensions = ((Token, attribute, _sense), (Doc, f"{attribute}s", _senses))
    for owner, name, getter in extensions:
        found = owner.get_extension(name)  # default, method, getter and setter
        if found and getattr(found[2], "func", None) is not getter:
            raise sensebeam.SensebeamError(
                f"{owner.__name__}._.{name} is already in use. Give sensebeam another name, as in "
                'nlp.add_pipe("sensebeam", config={"attribute": "wordnet_sense"}).'
            )
    for owner, name, getter in extensions:
        owner.set_extension(name, getter=partial(getter, attribute), force=True)


def _tokenised(docs: list[Doc], english: bool) -> Iterator["Tokenised"]:
    """Each doc's tokens, with whatever sentences, tags and parse the pipeline has given them."""
    from sensebeam.frames.dependencies import doc_frames
    from sensebeam.text.front_end import Tokenised

    for doc in docs:
        start, length, opens, tag, pos, label = doc.to_array(_ATTRIBUTES).T.tolist()
        if not english:  # another language's fine tags are not Penn's
            tag, label = pos, []
        names = (doc.vocab.strings[a or b] or None for a, b in zip(tag, pos, strict=True))
        yield Tokenised(
            doc.text,
            start,
            list(map(add, start, length)),
            list(accumulate(int(flag == 1) for flag in opens)) if any(opens[1:]) else None,
            list(names) if any(tag) or any(pos) else None,
            None if english else [token.lemma_ or None for token in doc],
            frame=doc_frames(doc).tolist() if any(label) else None,
        )


class SenseComponent:
    """Sets `doc._.senses`, a list of `Word`, and `token._.sense`, the one that covers a token."""

    def __init__(self, tagger: "sensebeam.SenseTagger", attribute: str) -> None:
        set_extensions(attribute)
        self._tagger, self._attribute = tagger, attribute

    def __reduce__(self) -> tuple[Any, ...]:
        return SenseComponent, (self._tagger, self._attribute)  # a new process needs the extensions

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        from sensebeam.api import word_fields

        engine = self._tagger.engine
        for docs in minibatch(stream, batch_size):
            documents = list(_tokenised(docs, engine.lexicon.language == ENGLISH))
            table = engine.tag_batch(engine.front_end.analyse_tokenised(documents).batch)
            rows, counts = word_fields(table, list(map(str, range(len(docs)))))
            for doc, document, count in zip(docs, documents, counts, strict=True):
                _store(self._attribute, doc, document.text, list(islice(rows, count)))
                yield doc


@Language.factory(
    "sensebeam",
    default_config={"method": "hybrid", "home": None, "options": {}, "attribute": "sense"},
    assigns=["doc._.senses", "token._.sense"],
)
def make_component(
    nlp: Language, name: str, method: str, home: str | None, options: dict[str, Any], attribute: str
) -> SenseComponent:
    return SenseComponent(sensebeam.load(**{"method": method, "home": home, **options}), attribute)
