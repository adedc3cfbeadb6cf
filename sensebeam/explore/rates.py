"""Rates per million tokens, with intervals and tests of difference between groups."""

import glob
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse

from sensebeam.arrays import Array, group_offsets
from sensebeam.errors import InputError, SensebeamError
from sensebeam.explore.inference import group_sums, intervals, p_values
from sensebeam.explore.output import Output
from sensebeam.explore.selection import Chosen, Group, Names, Selection, chosen_senses
from sensebeam.explore.tables import renamed
from sensebeam.resources.output.folder import DOCUMENTS

_MOST_UNITS, _LEAST_UNITS = 2000, 50  # in all, and of a group that has as many documents
_CELLS_AT_ONCE = 500_000
# A unit is a document or, in a large corpus, a random bundle of one group's documents.
_UNITS = f"""
    SELECT *, dense_rank() OVER (ORDER BY place, bundle) - 1 AS unit FROM (
        SELECT *, count(*) OVER (PARTITION BY doc_id) = 1 AS alone,
            dense_rank() OVER (
                ORDER BY [try_cast(value AS DOUBLE) FOR value IN cell], cell
            ) - 1 AS place,
            row_number() OVER (PARTITION BY cell ORDER BY md5(doc_id)) % greatest({_LEAST_UNITS},
                {_MOST_UNITS} * count(*) OVER (PARTITION BY cell) // count(*) OVER ()
            ) AS bundle
        FROM documents WHERE tokens > 0
    )"""


def rates(
    output: Output,
    of: str = "sense",
    by: Names = (),
    words: Names | Chosen = (),
    pos: str | None = None,
    top: int | None = None,
    under: Names = (),
) -> pa.Table:
    """A row for each of the `top` most frequent things in each group, even where it is absent.

    `low` and `high` bound `per_million`, and `p` tests whether the groups' rates differ.
    A sense's `share` of its word has the same.
    """
    chosen = chosen_senses(output, words, under, pos)
    selection = Selection(output, of, by, chosen)
    store_documents(output, selection.groups)
    output.store("units", _UNITS)
    things = _store_hits(output, selection)
    sql = """
        SELECT thing, min(word) AS word FROM hits WHERE chosen
        GROUP BY thing ORDER BY sum(n) DESC, thing"""
    ranked = output.table(sql).slice(0, top or None)
    if not len(ranked):
        raise InputError(output.folder, None, f"has no tag as {chosen.pos}.")
    units = output.table(
        "SELECT unit, place, sum(tokens)::DOUBLE AS tokens FROM units GROUP BY ALL ORDER BY unit"
    )
    groups = output.table("""
        SELECT place, cell, count(*) AS documents, sum(tokens)::BIGINT AS tokens
        FROM units GROUP BY ALL ORDER BY place""")
    offsets, tokens = group_offsets(units["place"].to_numpy(), len(groups)), units["tokens"]
    hits, uses = (_by_unit(output, name, len(units), ranked) for name in ("thing", "word"))
    parts, step = [], max(_CELLS_AT_ONCE // len(units), 1)
    for start in range(0, len(ranked), step):
        some = hits[:, start : start + step].toarray()
        trials = np.broadcast_to(tokens.to_numpy()[:, None], some.shape)
        figures = [group_sums(some, offsets), *_estimates(some, trials, offsets, 1e6, 2)]
        if selection.of == "sense":
            figures += _estimates(some, uses[:, start : start + step].toarray(), offsets, 1, 4)
        parts.append(figures)
    count, *estimates = (np.hstack(column).T.ravel() for column in zip(*parts, strict=True))
    groups = groups.take(np.tile(np.arange(len(groups)), len(ranked)))
    things = things.take(ranked["thing"].to_numpy().repeat(len(offsets) - 1))
    names = ["per_million", "low", "high", "p", "share", "share_low", "share_high", "share_p"]
    ours = {name: things[name] for name in selection.keys}
    ours |= {"documents": groups["documents"], "tokens": groups["tokens"]}
    ours["count"] = pa.array(count.astype(np.int64))
    ours |= {n: pa.array(e, from_pandas=True) for n, e in zip(names, estimates, strict=False)}
    ours |= {name: things[name] for name in selection.notes}
    cells = zip(*groups["cell"].to_pylist(), strict=True)
    columns = [pa.array(values, pa.string()) for values in cells]
    columns += [*([] if selection.keys else things.columns), *ours.values()]
    theirs = selection.by + [selection.of] * (not selection.keys)
    table = pa.table(columns, names=list(map(str, range(len(columns)))))
    return renamed(table.to_reader(), theirs, list(ours), theirs_first=True).read_all()


def _estimates(
    hits: Array, trials: Array, offsets: Array, scale: float, digits: int
) -> list[Array]:
    with np.errstate(invalid="ignore"):
        part = group_sums(hits, offsets) / group_sums(trials, offsets)
    bounded = [(scale * each).round(digits) for each in (part, *intervals(hits, trials, offsets))]
    return [*bounded, np.broadcast_to(p_values(hits, trials, offsets), part.shape)]


def _lacking(output: Output) -> InputError:
    cause = f"lacks the documents' lengths in {DOCUMENTS}/, which rates need."
    return InputError(output.folder, None, f"{cause} Run tag-corpus again, with --overwrite.")


def _document_files(output: Output) -> list[str]:
    return sorted(glob.glob(f"{glob.escape(output.folder)}/{DOCUMENTS}/part-*.pq"))


def document_fields(output: Output) -> list[str]:
    """The kept columns, as against those of inventories."""
    try:
        count = len(pq.read_schema(_document_files(output)[0])) - 2
    except (IndexError, pa.ArrowInvalid):
        raise _lacking(output) from None
    return output.manifest["columns"][len(output.manifest["columns"]) - count :]


def store_documents(output: Output, groups: Sequence[Group]) -> None:
    """Stores `documents`: each `doc_id`, its groups as the list `cell`, and its `tokens`.

    Documents that share an id and a cell are one.
    """
    kept = document_fields(output)
    for name, _ in groups:
        if name not in ("doc_id", *kept):
            raise SensebeamError(
                f"--by {name}: rates need a field of documents. Try `counts --of {name}`."
            )
    cells = ", ".join(group.sql(output.column(group.name)) for group in groups)
    sql = f"""
        SELECT doc_id, [{cells}]::VARCHAR[] AS cell, sum(tokens) AS tokens
        FROM read_parquet($paths, hive_partitioning = false)
            stored({", ".join(["doc_id", "tokens", *map(output.column, kept)])})
        GROUP BY ALL"""
    output.store("documents", sql, paths=list(map(glob.escape, _document_files(output))))
    found = output.rows("SELECT sum(tokens) AS tokens FROM documents")[0]["tokens"]
    if found != output.manifest["counts"]["tokens"]:
        raise _lacking(output)


def _store_hits(output: Output, selection: Selection) -> pa.Table:
    """Stores `hits`, each thing's count in each unit. Gives a row for each thing."""
    thing = "thing" if selection.keys else "dense_rank() OVER (ORDER BY value) - 1"
    selection.tally(f"""
        SELECT unit, sense, value, count(*) AS n FROM (
            SELECT doc_id, sense, {selection.value}::VARCHAR AS value,
                [{", ".join(selection.cells)}]::VARCHAR[] AS own
            FROM counted
        ) JOIN units USING (doc_id) WHERE alone OR own IS NOT DISTINCT FROM cell GROUP BY ALL""")
    sql = f"""
        SELECT unit, {thing} AS thing, word, chosen, value, n
        FROM tally JOIN numbered USING (sense)"""
    output.store("hits", sql)
    if selection.keys:
        return selection.things
    return output.table("SELECT value FROM hits GROUP BY thing, value ORDER BY thing")


def _by_unit(output: Output, name: str, size: int, ranked: pa.Table) -> sparse.csc_array:
    """A column of counts for each ranked thing, or for its word."""
    wanted = ranked[name].to_numpy()
    sql = f"""
        SELECT unit, {name}, sum(n)::DOUBLE FROM hits
        WHERE {name} IN (SELECT unnest($wanted)) GROUP BY ALL"""
    unit, column, n = (c.to_numpy() for c in output.table(sql, wanted=wanted.tolist()).columns)
    return sparse.csc_array((n, (unit, column)), (size, wanted.max() + 1))[:, wanted]
