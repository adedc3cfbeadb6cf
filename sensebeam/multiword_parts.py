"""`--parts`: rows for the words inside multiwords, and the places of split verbs' particles."""

import numpy as np
import pyarrow as pa

from sensebeam.arrays import Array
from sensebeam.batch import Batch
from sensebeam.wordnet.lexicon import Lexicon

PART_COLUMNS = ("part_of", "particle_start", "particle_end")


def _owners(batch: Batch, whole: Array, particle: Array) -> Array:
    """For each token of the parts' batch, the multiword that it belongs to, or -1."""
    several = (np.bincount(whole, minlength=len(batch)) > 1) | (particle >= 0)
    return np.where((several & (batch.entry >= 0))[whole], whole, -1)


def _marked(
    rows: pa.Table, batch: Batch, owner: Array, particle: Array, lexicon: Lexicon
) -> pa.Table:
    columns = (
        lexicon.entry_lemma.take(pa.array(batch.entry[owner], mask=owner < 0)),
        pa.array(batch.start[particle], mask=particle < 0),
        pa.array(batch.end[particle], mask=particle < 0),
    )
    for name, column in zip(PART_COLUMNS, columns, strict=True):
        rows = rows.append_column(name, column)
    return rows


def with_parts(rows: pa.Table, batch: Batch, apart: pa.Table | None, lexicon: Lexicon) -> pa.Table:
    """Adds those of the rows `apart` that lie in a multiword, each after the multiword's own."""
    particle = np.full(len(batch), -1) if batch.particle is None else batch.particle
    rows = _marked(rows, batch, np.full(len(rows), -1), particle[rows["token"].to_numpy()], lexicon)
    if batch.parts is None or apart is None:
        return rows
    whole = batch.parts.whole
    owner = _owners(batch, whole, particle)[apart["token"].to_numpy()]
    apart, owner = apart.filter(owner >= 0), owner[owner >= 0]
    token = pa.array(whole[apart["token"].to_numpy()], rows["token"].type)
    apart = apart.set_column(rows.column_names.index("token"), "token", token)
    both = pa.concat_tables([rows, _marked(apart, batch, owner, np.full(len(apart), -1), lexicon)])
    return both.take(np.argsort(both["token"].to_numpy(), kind="stable")).combine_chunks()
