"""A word's uses in context, sense by sense."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.display import shortened
from sensebeam.explore.context import Picks, read_lines
from sensebeam.explore.output import AMONG, Output, Shards
from sensebeam.explore.selection import Chosen
from sensebeam.explore.tables import renamed
from sensebeam.progress import say

_SENSE = ["lemma", "pos", "sense_key", "synset", "synset_name", "gloss", "count"]
_LINE = ["doc_id", "sentence", "start", "end", "confidence", "left", "text", "right"]
_BLANK = r"[\s\pZ\p{Cc}]+"  # corpus text must not steer the terminal
_ID_WIDTH = 30
# The middles of equal stretches of each sense's uses, and the shards that they fall in.
_TARGETS = f"""
    SELECT shard, sense, wanted - earlier AS occurrence
    FROM (SELECT *, sum(n) OVER (PARTITION BY sense ORDER BY shard) - n AS earlier FROM tally)
    JOIN (
        SELECT sense, (2 * unnest(range(taken)) + 1) * total // (2 * taken) AS wanted
        FROM (
            SELECT sense, sum(n)::BIGINT AS total, least(total, $limit) AS taken
            FROM tally WHERE {AMONG} GROUP BY sense
        )
    ) USING (sense)
    WHERE wanted >= earlier AND wanted < earlier + n"""
_ROWS_OF_TARGETS = """
    SELECT row FROM (
        SELECT sense, row, row_number() OVER (PARTITION BY sense ORDER BY row) - 1 AS occurrence
        FROM tags WHERE sense IN (SELECT sense FROM targets WHERE shard = $shard)
    ) SEMI JOIN (FROM targets WHERE shard = $shard) USING (sense, occurrence)"""


def pick_uses(
    output: Output, senses: Sequence[str] | Chosen, limit: int | None, shards: Shards = None
) -> Picks:
    """Up to `limit` uses of each sense, evenly spread. The table `tally` gets the counts."""
    chosen = senses if isinstance(senses, Chosen) else Chosen(senses)
    parts, wanted = chosen.parts, list(chosen.senses)
    sql = f"SELECT sense, shard, count(*) AS n FROM tags WHERE {AMONG} GROUP BY ALL"
    output.store("tally", sql, shards, parts=parts, senses=[*wanted, *chosen.multiwords])
    if limit:
        output.store("targets", _TARGETS, limit=limit, senses=wanted)
    sql = f"SELECT DISTINCT shard FROM {'targets' if limit else 'tally'} WHERE {AMONG} ORDER BY 1"
    for shard in output.table(sql, senses=wanted)["shard"].to_pylist():
        if limit:
            rows = output.table(_ROWS_OF_TARGETS, [shard], parts=parts, shard=shard)
        else:
            sql = f"SELECT row FROM tags WHERE {AMONG}"
            rows = output.table(sql, [shard], parts=parts, senses=wanted)
        yield shard, rows["row"].to_pylist()


def concordance(
    output: Output, chosen: Chosen, limit: int | None, width: int
) -> pa.RecordBatchReader:
    """Senses from most to least frequent, each with its lines in the corpus's order."""
    database = output.database
    picks = pick_uses(output, chosen, limit)
    extras = [name for name in output.extras if not (name == "gloss" and output.has_gloss)]
    unplaced = 0
    for lines in read_lines(output, picks, width, extras, chosen.parts):
        database.register("more", lines)
        database.execute("CREATE TEMP TABLE IF NOT EXISTS lines AS FROM more LIMIT 0")
        database.execute("INSERT INTO lines FROM more")
        unplaced += lines["before"].null_count
    if unplaced:
        say(
            f"{unplaced:,} lines have no context, because their doc_id names several documents. "
            "Tag with unique ids, or with --with-text."
        )
    around = (f"regexp_replace({name}, $blank, ' ', 'g')" for name in ("before", "text", "after"))
    sql = f"""
        SELECT {", ".join(_SENSE)}, doc_id, sentence, start, "end", round(confidence::DOUBLE, 3),
            {", ".join([*around, *map(output.column, extras)])}
        FROM lines JOIN (
            SELECT *, row_number() OVER (ORDER BY count DESC, sense) AS place
            FROM senses JOIN (SELECT sense, sum(n)::BIGINT AS count FROM tally GROUP BY sense)
            USING (sense)
        ) USING (sense)
        ORDER BY place, shard, row"""
    result = output.stream(sql, blank=_BLANK)
    return renamed(result, theirs=extras, ours=_SENSE + _LINE, theirs_first=False)


def terminal_lines(result: pa.RecordBatchReader, width: int) -> Iterator[str]:
    """A heading for each sense, and under it the lines with their words in one column."""
    last = None
    for batch in result:
        columns = batch.select(_SENSE + _LINE).to_pydict()
        for name in ("lemma", "sense_key", "gloss", "doc_id"):
            columns[name] = pc.replace_substring_regex(batch[name], _BLANK, " ").to_pylist()
        room = width + max(map(len, columns["text"])) + 2
        printed = []
        for cells in zip(*columns.values(), strict=True):
            sense, (name, _, _, _, confidence, left, text, right) = cells[:7], cells[7:]
            if sense != last:
                lemma, pos, key, _, synset_name, gloss, count = sense
                heading = filter(None, [lemma, pos, key, synset_name, f"{count:,} in all"])
                printed += [""] * (last is not None) + ["  ".join(heading)]
                printed += [f"  {gloss}"] * bool(gloss)
                last = sense
            line = f"{left or '':>{width}}" + f"[{text}]{right or ''}".ljust(room)
            sure = "" if confidence is None else f"{confidence:.2f}  "
            printed.append(f"  {line}  {sure}{shortened(name, _ID_WIDTH)}")
        yield "\n".join(printed)
