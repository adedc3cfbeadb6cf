"""The token table: text that arrives already cut into tokens, with or without gold senses.

Readers of annotated corpora give this table, in text order. Only `doc_id`, `sentence` and `text`
need values.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.arrays import Array, flat, offsets_of, run_ids
from sensebeam.batch import NO_FRAME, Batch
from sensebeam.wordnet.lexicon import Lexicon, pos_codes

NAME_TAG = "NAME"  # a name that SemCor tags as person, group or location, not as itself
UNREAD_TAG = "UNREAD"  # a token of raw text, whose part of speech is still to be guessed
TOKEN_SCHEMA = pa.schema(
    [
        ("doc_id", pa.string()),
        ("sentence", pa.int32()),  # any number that changes between sentences
        ("text", pa.string()),  # a multiword has spaces
        ("lemma", pa.string()),
        ("pos", pa.string()),  # n, v, a or r; null for a token that gets no sense
        ("tag", pa.string()),  # the corpus's own part-of-speech tag
        ("frame", pa.int8()),
        ("instance", pa.string()),  # an evaluation set's id for the token
        ("sense_keys", pa.list_(pa.string())),  # gold senses, any of which is right
    ]
)


def token_table(rows: Iterable[Mapping[str, Any]]) -> pa.Table:
    """A token table from rows; columns that a row lacks are null."""
    return pa.Table.from_pylist(list(rows), TOKEN_SCHEMA)


def with_columns(table: pa.Table, **columns: Any) -> pa.Table:
    """Any table with these of its columns replaced, each in its place."""
    return pa.table({name: columns.get(name, table[name]) for name in table.column_names})


def without_gold(tokens: pa.Table) -> pa.Table:
    return with_columns(tokens, sense_keys=pa.nulls(len(tokens), tokens["sense_keys"].type))


def _changes(column: pa.Array) -> Array:
    """True at the first row and wherever the value differs from the row before."""
    changes = np.ones(len(column), bool)
    changes[1:] = np.asarray(pc.not_equal(column[1:], column[:-1]))
    return changes


def token_offsets(tokens: pa.Table) -> tuple[Array, Array]:
    """`Batch.document_sentences` and `Batch.sentence_tokens` for a token table."""
    new_document = _changes(flat(tokens["doc_id"]))
    sentence_starts = np.flatnonzero(new_document | _changes(flat(tokens["sentence"])))
    document_starts = np.flatnonzero(new_document[sentence_starts])
    return np.append(document_starts, len(sentence_starts)), np.append(sentence_starts, len(tokens))


def batch_from_tokens(tokens: pa.Table, lexicon: Lexicon) -> Batch:
    """One token per row, looked up by its lemma and part of speech. Gold senses are not read.

    Character offsets are those of each document's tokens joined by single spaces.
    """
    document_sentences, sentence_tokens = token_offsets(tokens)
    document_tokens = sentence_tokens[document_sentences]
    text = flat(tokens["text"])
    lengths = pc.utf8_length(text).to_numpy()
    running = offsets_of(lengths + 1)
    start = (running[:-1] - running[document_tokens][run_ids(document_tokens)]).astype(np.int32)
    pos = pos_codes(tokens["pos"])
    return Batch.from_entries(
        lexicon,
        lexicon.find_entries(tokens["lemma"], pos),
        document_sentences=document_sentences,
        sentence_tokens=sentence_tokens,
        text=text,
        start=start,
        end=start + lengths,
        pos=pos,
        frame=np.array(tokens["frame"].fill_null(NO_FRAME), np.int8),
    )


def tagged_senses(tokens: pa.Table, lexicon: Lexicon) -> tuple[Array, Array]:
    """For each gold sense key, its row and its sense, which is -1 if WordNet lacks it."""
    keys = flat(tokens["sense_keys"])
    rows = pc.list_parent_indices(keys).to_numpy().astype(np.int64)
    return rows, lexicon.find_senses(pc.list_flatten(keys))


def gold_candidates(tokens: pa.Table, batch: Batch, lexicon: Lexicon) -> Array:
    """For each candidate of the table's batch, whether it is a gold sense of its token."""
    rows, senses = tagged_senses(tokens, lexicon)
    stride = len(lexicon.sense_key) + 1  # so that an unknown key, -1, matches nothing
    gold = rows * stride + senses
    return np.isin(batch.candidate_token.astype(np.int64) * stride + batch.candidates, gold)


def of_documents(tokens: pa.Table, names: tuple[str, ...]) -> pa.Table:
    """The rows of a token table that belong to these documents."""
    return tokens.filter(pc.is_in(tokens["doc_id"], pa.array(names, pa.string())))
