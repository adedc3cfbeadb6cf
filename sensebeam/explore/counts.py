"""How often each sense, word, synset or coarse label occurs."""

from collections.abc import Sequence

import pyarrow as pa

from sensebeam.errors import SensebeamError
from sensebeam.explore.output import Output
from sensebeam.explore.selection import Chosen, Names, Selection, chosen_senses, listed, one_of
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
    mean: Names = (),
) -> pa.RecordBatchReader:
    """The most frequent first, and only the `top` ones, for each value of the columns `by`.

    A sense's `share` is of its word's tags in the group; any other is of all that were counted.
    Each column in `mean` gives `mean_NAME`, over the tags that have a value.
    """
    selection = Selection(output, of, by, chosen_senses(output, words, under, pos))
    of, by, keys, notes = selection.of, selection.by, selection.keys, selection.notes
    groups, things = [f"g{n}" for n in range(len(by))], selection.things
    cells = [f"{cell} AS {name}" for cell, name in zip(selection.cells, groups, strict=True)]
    # What is sorted may be as large as the output, so it holds numbers in place of long strings.
    thing = "thing" if keys else "value"
    cells += ["sense", *([] if keys else [f"{selection.value} AS value"])]
    mean = list(dict.fromkeys(_numeric(output, name) for name in listed(mean)))
    confidence = f"{of}_confidence" if f"{of}_confidence" in output.extras else "confidence"
    averaged = list(enumerate(map(output.column, [confidence, *mean])))
    cells += [f"sum({name}::DOUBLE) AS sum{n}, count({name}) AS n{n}" for n, name in averaged]
    selection.tally(f"SELECT {', '.join(cells)}, count(*) AS n FROM counted GROUP BY ALL")
    if of == "sense":
        whole, summed = [*groups, "word"], "FROM tally JOIN numbered USING (sense)"
    else:
        whole = groups
        sums = [f"sum(sum{n}) AS sum{n}, sum(n{n}) AS n{n}" for n, _ in averaged]
        summed = f"""
            SELECT {", ".join([*groups, thing, *sums])}, true AS chosen, sum(n)::BIGINT AS n
            FROM tally JOIN numbered USING (sense) GROUP BY ALL"""
    cut = f"row_number() OVER ({_partition(groups)} ORDER BY n DESC, {thing}) <= {top}"
    # Groups are text, and years must sort as numbers.
    order = [f"try_cast({name} AS DOUBLE), {name}" for name in groups]
    means = [f"round(sum{n} / n{n}, {6 if n else 3})" for n, _ in averaged]
    sql = f"""
        SELECT {", ".join([*groups, thing if keys else "value::VARCHAR", "n", "share", *means])}
        FROM (SELECT *, round(n / sum(n) OVER ({_partition(whole)}), 4) AS share FROM ({summed}))
        WHERE chosen {f"QUALIFY {cut}" if top else ""}
        ORDER BY {", ".join([*order, "n DESC", thing])}"""
    result, figures = output.stream(sql), [*_FIGURES, *(f"mean_{name}" for name in mean)]
    if not keys:
        return renamed(result, theirs=[*by, of], ours=figures, theirs_first=True)
    described = _described(result, len(by), things.select(keys), things.select(notes))
    return renamed(described, theirs=by, ours=keys + figures + notes, theirs_first=True)


def _numeric(output: Output, name: str) -> str:
    name = one_of(name, "--mean", output.extras)
    sql = f"""
        SELECT {output.column(name)}::VARCHAR AS value FROM tags
        WHERE value IS NOT NULL AND try_cast(value AS DOUBLE) IS NULL LIMIT 1"""
    if odd := output.rows(sql, parts=True):
        raise SensebeamError(f"--mean {name}: {odd[0]['value'][:60]!r} is no number.")
    return name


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
