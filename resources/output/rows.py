"""The output's rows: the tagger's columns, with each row's document, sentence and kept values."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.arrays import Array
from sensebeam.documents import Analysed
from sensebeam.resources.output.options import OutputOptions

TABLE_BYTES = 16 << 20


def row_schema(tags: pa.Schema, writing: OutputOptions, kept: pa.Schema) -> pa.Schema:
    """A kept field whose name is taken becomes `input_NAME`."""
    fields = [pa.field("doc_id", pa.string()), *tags]
    if writing.with_text:
        fields += [pa.field("sentence_text", pa.string()), pa.field("sentence_start", pa.int32())]
    for field in kept:
        while field.name.lower() in {taken.name.lower() for taken in fields}:
            field = field.with_name(f"input_{field.name}")
        fields.append(field)
    return pa.schema(fields)


def sentence_spans(analysed: Analysed, sentences: Array) -> tuple[list[str], Array]:
    """The text of these sentences of the batch, and where each starts in its document."""
    batch = analysed.batch
    start = batch.start[batch.sentence_tokens[sentences]]
    end = batch.end[batch.sentence_tokens[sentences + 1] - 1]
    places = zip(
        batch.sentence_document[sentences].tolist(), start.tolist(), end.tolist(), strict=True
    )
    return [analysed.documents[document].text[a:b] for document, a, b in places], start


def row_tables(
    analysed: Analysed, tags: pa.Table, schema: pa.Schema, with_text: bool
) -> Iterator[pa.Table]:
    """Tables of bounded size, since a long sentence or kept value is repeated in many rows.

    The tagger's coded columns stay so.
    """
    documents, document = analysed.documents, tags["document"].to_numpy()
    own = tags.drop_columns(["document", "token"])
    coded = {field.name: field for field in own.schema if pa.types.is_dictionary(field.type)}
    schema = pa.schema([coded.get(field.name, field) for field in schema])
    # Each of the other columns, as its distinct values and each row's index in them.
    repeated = [(pa.array([each.id for each in documents], pa.string()), document)]
    if with_text:
        in_batch = analysed.batch.token_sentence[tags["token"].to_numpy()]
        sentences, index = np.unique(in_batch, return_inverse=True)
        texts, starts = sentence_spans(analysed, sentences)
        repeated += [(pa.array(texts, pa.string()), index), (pa.array(starts, pa.int32()), index)]
    for position, field in enumerate(list(schema)[own.num_columns + len(repeated) :]):
        values = [each.kept[position] for each in documents]
        repeated.append((pa.array(values, field.type), document))
    widths = sum((_widths(values)[index] for values, index in repeated), np.full(len(own), 100))
    bounds = np.flatnonzero(np.diff(np.cumsum(widths) // TABLE_BYTES)) + 1
    for start, end in pairwise([0, *bounds.tolist(), len(own)]):
        ids, *others = (values.take(index[start:end]) for values, index in repeated)
        yield pa.table([ids, *own[start:end].columns, *others], schema=schema)


def _widths(values: pa.Array) -> Array:
    if values.type in (pa.string(), pa.binary()):
        return pc.binary_length(values).fill_null(0).to_numpy()
    return np.full(len(values), values.nbytes // max(len(values), 1))
