"""How often each sense, word, synset or coarse label occurs."""

from collections.abc import Sequence

import pyarrow as pa

from sensebeam.explore.output import Output
from sensebeam.explore.selection import Chosen, Names, Selection, chosen_senses
from sensebeam.explore.tables import renamed

_FIGURES = ["count", "share", "confidence"]


def count(
    output: Output,
    of: str = "sense",
    by: Names = (),
    words: Names | Chosen = (),
    pos: str | None = None,
    top: int | None = None,
    under: Names = (),
) -> pa.RecordBatchReader:
    """The most frequent first, and only the `top` ones, for each value of the columns `by`.

    A sense's `share` is of its word's tags in the group; any other is of all that were counted.
    """
    selection = Selection(output, of, by, chosen_senses(output, words, under, pos))
    of, by, keys, notes = selection.of, selection.by, selection.keys, selection.notes
    groups, things = [f"g{n}" for n in range(len(by))], selection.things
    cells = [f"{cell} AS {name}" for cell, name in zip(selection.cells, groups, strict=True)]
    # What is sorted may be as large as the output, so it holds numbers in place of long strings.
    thing = "thing" if keys else output.column(of)
    confidence = f"{of}_confidence" if f"{of}_confidence" in output.extras else "confidence"
    selection.tally(f"""
        SELECT {", ".join([*cells, "sense", *([] if keys else [thing])])}, count(*) AS n,
            sum({output.column(confidence)}::FLOAT) AS sure,
            count({output.column(confidence)}) AS judged
        FROM counted GROUP BY ALL""")
    if of == "sense":
        whole, summed = [*groups, "word"], "FROM tally JOIN numbered USING (sense)"
    else:
        whole = groups
        summed = f"""
            SELECT {", ".join([*groups, thing])}, true AS chosen,
                sum(n)::BIGINT AS n, sum(sure) AS sure, sum(judged)::BIGINT AS judged
            FROM tally JOIN numbered USING (sense) GROUP BY ALL"""
    cut = f"row_number() OVER ({_partition(groups)} ORDER BY n DESC, {thing}) <= {top}"
    # Groups are text, and years must sort as numbers.
    order = [f"try_cast({name} AS DOUBLE), {name}" for name in groups]
    sql = f"""
        SELECT {"".join(f"{name}, " for name in groups)}
            {thing if keys else f"{thing}::VARCHAR"}, n, share, round(sure / judged, 3)
        FROM (SELECT *, round(n / sum(n) OVER ({_partition(whole)}), 4) AS share FROM ({summed}))
        WHERE chosen {f"QUALIFY {cut}" if top else ""}
        ORDER BY {", ".join([*order, "n DESC", thing])}"""
    result = output.stream(sql)
    if not keys:
        return renamed(result, theirs=[*by, of], ours=_FIGURES, theirs_first=True)
    described = _described(result, len(by), things.select(keys), things.select(notes))
    return renamed(described, theirs=by, ours=keys + _FIGURES + notes, theirs_first=True)


def _described(
    result: pa.RecordBatchReader, place: int, keys: pa.Table, notes: pa.Table
) -> pa.RecordBatchReader:
    """Puts keys in place of the things' numbers, and notes at the end."""
    fields = list(result.schema)
    schema = pa.schema([*fields[:place], *keys.schema, *fields[place + 1 :], *notes.schema])

    def describe(batch: pa.RecordBatch) -> pa.RecordBatch:
        columns = batch.columns
        named, noted = (
            [column.take(columns[place]).combine_chunks() for column in table.columns]
            for table in (keys, notes)
        )
        return pa.record_batch(
            [*columns[:place], *named, *columns[place + 1 :], *noted], schema=schema
        )

    return pa.RecordBatchReader.from_batches(schema, map(describe, result))


def _partition(columns: Sequence[str]) -> str:
    return f"PARTITION BY {', '.join(columns)}" if columns else ""
