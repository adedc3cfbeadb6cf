"""Writes tables as Parquet, gathered into row groups."""

import contextlib
from base64 import b64encode
from collections.abc import Callable, Iterator
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sensebeam.resources.output.rows import TABLE_BYTES

_OFFSETS = ("sentence", "start", "end")


def _own_bytes(column: pa.ChunkedArray) -> int:
    return 4 * len(column) if pa.types.is_dictionary(column.type) else column.nbytes


def _with_own_dictionary(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Parquet stores a dictionary whole, so it must hold just the values in use, once each."""
    if not pa.types.is_dictionary(column.type):
        return column
    dictionary, at = column.chunk(0).dictionary, np.concatenate([c.indices for c in column.chunks])
    used = np.zeros(len(dictionary), bool)
    used[at] = True
    values = dictionary.filter(used).dictionary_encode()
    ranks = np.cumsum(used, dtype=np.int32) - 1
    return pa.DictionaryArray.from_arrays(values.indices.take(ranks.take(at)), values.dictionary)


@contextlib.contextmanager
def parquet_writer(stream: IO[bytes], schema: pa.Schema) -> Iterator[Callable[[pa.Table], None]]:
    """The file reads back as `schema`, though a column of strings may be given coded.

    That spares copying and hashing each string. All the tables must then share its dictionary.
    """
    held: list[pa.Table] = []
    writer: pq.ParquetWriter | None = None

    def flush() -> None:
        nonlocal writer
        columns = pa.concat_tables(held or [schema.empty_table()]).columns
        rows = pa.table(list(map(_with_own_dictionary, columns)), schema.names)
        writer = writer or stack.enter_context(_open(stream, rows.schema, schema))
        if held:
            writer.write_table(rows)
        held.clear()

    def write(rows: pa.Table) -> None:
        held.append(rows)
        if sum(_own_bytes(column) for table in held for column in table.columns) >= TABLE_BYTES:
            flush()

    with contextlib.ExitStack() as stack:
        yield write
        flush()


def _open(stream: IO[bytes], given: pa.Schema, read_as: pa.Schema) -> pq.ParquetWriter:
    writer = pq.ParquetWriter(
        stream,
        given,
        store_schema=False,
        compression="zstd",
        write_batch_size=1 << 14,
        write_statistics=["doc_id"],  # the other columns span all their values in every group
        use_dictionary=[name for name in given.names if name not in (*_OFFSETS, "confidence")],
        column_encoding=dict.fromkeys(_OFFSETS, "DELTA_BINARY_PACKED"),
    )
    # Where and how Arrow's documentation says that a Parquet file keeps its schema.
    writer.add_key_value_metadata({"ARROW:schema": b64encode(read_as.serialize())})
    return writer
