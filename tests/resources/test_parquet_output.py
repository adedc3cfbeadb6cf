"""Coded columns give the file that plain ones would."""

import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensebeam.resources.output import parquet

WORDS = pa.array(["bank", "é", None, "bank", "", "unused"])
SCHEMA = pa.schema({"lemma": pa.string(), "when": pa.timestamp("ns", "Asia/Tokyo")})


@given(tables=st.lists(st.lists(st.integers(0, 4))), group_bytes=st.integers(1, 200))
def test_a_coded_column_reads_back_as_strings(tables, group_bytes):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parquet, "TABLE_BYTES", group_bytes)
        with parquet.parquet_writer(stream := io.BytesIO(), SCHEMA) as write:
            for codes in tables:
                lemmas = pa.DictionaryArray.from_arrays(pa.array(codes, pa.int32()), WORDS)
                write(pa.table([lemmas, pa.array(codes, SCHEMA[1].type)], SCHEMA.names))
    codes = [code for table in tables for code in table]
    expected = pa.table([[WORDS[code].as_py() for code in codes], codes], schema=SCHEMA)
    assert pq.read_table(stream).equals(expected)
