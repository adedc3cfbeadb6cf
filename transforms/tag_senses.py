"""`TagSenses`, for users' own Beam pipelines."""

import copy
import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any, NamedTuple, Self

import apache_beam as beam
import pyarrow as pa

from sensebeam.documents import Analysed, Document, tag, tag_schema
from sensebeam.errors import SensebeamError
from sensebeam.options import Options
from sensebeam.resources.corpus.documents import BadRecord
from sensebeam.resources.corpus.fields import MISSING, FieldPicker
from sensebeam.resources.corpus.options import InputOptions
from sensebeam.resources.output.options import OutputOptions
from sensebeam.resources.output.rows import row_schema, row_tables
from sensebeam.tagger import BATCH_CHARACTERS
from sensebeam.transforms.counters import add_to_counters
from sensebeam.transforms.taggers import TaggerRecipe

_REJECTS = "rejects"


class TaggedAndRejects(NamedTuple):
    rows: beam.PCollection
    rejects: beam.PCollection


class _Parse(beam.DoFn):
    def __init__(self, reading: InputOptions, rejects: bool) -> None:
        self._text_field, self._id_field = reading.text_field, reading.id_field or "id"
        self._picker, self._rejects = FieldPicker(reading), rejects

    def _fields(self, element: Any) -> Mapping[str, Any]:
        if isinstance(element, Mapping):
            return element
        if hasattr(element, "_asdict"):  # a beam.Row or a named tuple
            return element._asdict()
        if isinstance(element, tuple) and len(element) == 2:
            return {self._id_field: element[0], self._text_field: element[1]}
        return {self._text_field: element}

    def process(self, element: Any) -> Iterator[Any]:
        try:
            name, text, kept, *_ = self._picker.pick(self._fields(element))
        except BadRecord as bad:
            if not self._rejects:
                raise SensebeamError(
                    f"The element {repr(element)[:80]} {bad.cause} "
                    "TagSenses(...).with_rejects() sets such elements aside."
                ) from None
            add_to_counters([("rejected", 1)])
            yield beam.pvalue.TaggedOutput(_REJECTS, {"element": element, "cause": bad.cause})
            return
        name = name or hashlib.sha256(text.encode()).hexdigest()[:16]
        yield Document(name, text, tuple(None if v is MISSING else v for v in kept), None, "", None)


def _cost(document: Document) -> int:
    return len(document.text) + 1


class _Tag(beam.DoFn):
    def __init__(
        self, tagger: TaggerRecipe, writing: OutputOptions, schema: pa.Schema, kept: int
    ) -> None:
        self._tagger, self._writing = tagger, writing
        # Kept values stay Python objects, since nothing says that they have one type.
        self._schema, self._names = pa.schema(list(schema)[: len(schema) - kept]), schema.names

    def process(self, documents: list[Document]) -> Iterator[dict[str, Any]]:
        tagger = self._tagger.open()
        analysed = Analysed(documents, tagger.front_end.analyse([d.text for d in documents]))
        tags = tag(tagger, analysed, self._writing.lemmas)
        counts = {"tagged": len(documents), "tokens": len(analysed.batch), "rows": len(tags)}
        add_to_counters((counts | analysed.batch.foreign_counts()).items())
        owners = tags["document"].to_pylist()
        kept = [
            map(values.__getitem__, owners)
            for values in zip(*(each.kept for each in documents), strict=True)
        ]
        for table in row_tables(analysed, tags, self._schema, self._writing.with_text):
            # The kept values run on from one table to the next.
            rows = zip(*(column.to_pylist() for column in table.columns), *kept, strict=False)
            yield from map(dict, map(zip, repeat(self._names), rows))


class TagSenses(beam.PTransform):
    """Gives a dictionary for each tagged word, with the columns of `tag-corpus`.

    An element is a document: a dictionary, a `beam.Row`, a named tuple, an `(id, text)` pair or a
    string. One with no id gets a hash of its text. A bad element fails the pipeline, unless
    `with_rejects` is used. Windows are kept.

    `home` is a folder that the workers can read, or a URL. `options` are those of `sensebeam.load`.
    """

    def __init__(
        self,
        method: str = Options.method,
        *,
        home: str | os.PathLike[str] | None = None,
        text_field: str = "text",
        id_field: str | None = None,
        keep: Sequence[str] = (),
        lemmas: Sequence[str] = (),
        with_text: bool = False,
        **options: Any,
    ) -> None:
        super().__init__()
        keep, lemmas = ([given] if isinstance(given, str) else given for given in (keep, lemmas))
        self._reading = InputOptions(text_field=text_field, id_field=id_field, keep=tuple(keep))
        self._writing = OutputOptions(lemmas=tuple(lemmas), with_text=with_text)
        self._tagger = TaggerRecipe.of(
            os.fspath(home) if home else None, Options(method, **options)
        )
        self._rejects = False

    def with_rejects(self) -> Self:
        """The same, but giving `(rows, rejects)`. A reject has `element` and `cause`."""
        changed = copy.copy(self)
        changed._rejects = True
        return changed

    # Beam reads this annotation, and warns of any union.
    def expand(self, elements: beam.PCollection) -> Any:
        kept = pa.schema(dict.fromkeys(self._reading.keep, pa.null()))
        schema = row_schema(tag_schema(self._tagger.open()), self._writing, kept)
        parse = beam.ParDo(_Parse(self._reading, self._rejects))
        if self._rejects:
            documents, rejects = elements | "Parse" >> parse.with_outputs(
                _REJECTS, main="documents"
            )
        else:
            documents = elements | "Parse" >> parse
        rows = (
            documents
            | beam.BatchElements(BATCH_CHARACTERS, BATCH_CHARACTERS, element_size_fn=_cost)
            | "Tag" >> beam.ParDo(_Tag(self._tagger, self._writing, schema, len(kept)))
        )
        return TaggedAndRejects(rows, rejects) if self._rejects else rows
