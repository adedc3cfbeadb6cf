"""Writes a shard in each of the output formats."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import IO, Any

import numpy as np
import pyarrow as pa

from sensebeam.documents import Analysed
from sensebeam.resources.output import token_lines
from sensebeam.resources.output.options import OutputOptions
from sensebeam.resources.output.parquet import parquet_writer
from sensebeam.resources.output.rows import row_tables

Write = Callable[[Analysed, pa.Table], None]


@contextlib.contextmanager
def shard_writer(stream: IO[bytes], writing: OutputOptions, schema: pa.Schema) -> Iterator[Write]:
    """Gives a function that takes each batch with the tagger's table for it."""
    if not writing.has_rows:
        conllu = partial(token_lines.conllu, declared=[])
        lines: Any = conllu if writing.format == "conllu" else token_lines.vertical
        yield lambda analysed, tags: _write_strings(stream, lines(analysed, tags, schema))
        return
    with (parquet_writer if writing.format == "parquet" else _json_lines)(
        stream, schema
    ) as write_rows:

        def write(analysed: Analysed, tags: pa.Table) -> None:
            for rows in row_tables(analysed, tags, schema, writing.with_text):
                write_rows(rows)

        yield write


@contextlib.contextmanager
def documents_writer(
    stream: IO[bytes], kept: Sequence[pa.Field]
) -> Iterator[Callable[[Analysed], None]]:
    """A row for each document, even one with no tagged word: its id, tokens and kept values."""
    renamed = (f.with_name(f"input_{f.name}") if f.name.lower() == "tokens" else f for f in kept)
    schema = pa.schema([("doc_id", pa.string()), ("tokens", pa.int64()), *renamed])

    def write(analysed: Analysed) -> None:
        documents, batch = analysed.documents, analysed.batch
        tokens = np.diff(batch.sentence_tokens[batch.document_sentences])
        values = ([each.kept[position] for each in documents] for position in range(len(kept)))
        write_rows(pa.table([[each.id for each in documents], tokens, *values], schema=schema))

    with parquet_writer(stream, schema) as write_rows:
        yield write


def _write_strings(stream: IO[bytes], strings: pa.StringArray) -> None:
    """Arrow holds the strings end to end already."""
    if len(strings):
        _, offsets, data = strings.buffers()
        bounds = np.frombuffer(offsets, np.int32, len(strings) + 1, 4 * strings.offset)
        stream.write(memoryview(data)[bounds[0] : bounds[-1]])


@contextlib.contextmanager
def _json_lines(stream: IO[bytes], schema: pa.Schema) -> Iterator[Callable[[pa.Table], None]]:
    import duckdb

    def write(rows: pa.Table) -> None:
        # The shortest decimal that gives the float32 back, not all the digits of its float64.
        for position, field in enumerate(rows.schema):
            if field.type == pa.float32():
                short = rows[position].cast(pa.string()).cast(pa.float64())
                rows = rows.set_column(position, field.name, short)
        query = "SELECT to_json(struct_pack(*COLUMNS(*))) || chr(10) FROM tagged"
        relation: Any = database.from_arrow(rows).query("tagged", query)
        for lines in relation.to_arrow_table()[0].chunks:
            _write_strings(stream, lines)

    with duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}) as database:
        yield write
