"""What the report says of one output: its totals, lines, passages, doubts and collocates."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from sensebeam.explore.company import collocates
from sensebeam.explore.concordance import pick_uses
from sensebeam.explore.context import NoContextError, read_lines
from sensebeam.explore.output import AMONG, Output
from sensebeam.explore.selection import Chosen
from sensebeam.progress import say

Row = dict[str, Any]
Entry = tuple[str, str]  # lemma and part of speech
Position = tuple[int, int]  # shard and row

DOUBTS = 50
_PASSAGES, _PASSAGE_ROWS = 3, 80
_WIDTH = 200
_SAMPLED_SHARDS = 4  # which give the lines of all but rare senses
_COLLOCATES, _COLLOCATE_TAGS = 8, 1_000_000  # of a sense, and the sample that they come from
_SHARD_LIMIT = 2**24
# One scan gives it all: `lowest` holds a sense's least confidence and, in its low bits, the shard.
_TOTALS = f"""
    FROM senses JOIN (
        SELECT sense, count(*) AS count, avg(confidence) AS confidence,
            min((confidence::DOUBLE * 1e9)::BIGINT * {_SHARD_LIMIT} + shard) AS lowest
        FROM tags GROUP BY sense
    ) USING (sense)"""
_SUMMARY = """
    SELECT sum(count)::BIGINT AS tagged, count(DISTINCT (lemma, pos)) AS words, count(*) AS senses,
        sum(count * confidence) / sum(count) AS confidence
    FROM totals"""
_DOUBTFUL_SENSES = f"""
    SELECT lowest % {_SHARD_LIMIT} AS shard, list(sense) AS senses FROM (
        FROM totals WHERE lowest < {10**9 * _SHARD_LIMIT}
        QUALIFY row_number() OVER (PARTITION BY lemma, pos ORDER BY lowest, sense) = 1
        ORDER BY lowest, sense LIMIT {DOUBTS}
    ) GROUP BY shard"""
_DOCUMENT_START = """
    SELECT min(row) AS row FROM tags
    WHERE doc_id = (SELECT doc_id FROM tags WHERE row <= $row ORDER BY row DESC LIMIT 1)"""


@dataclass
class Samples:
    """Where the passages and the least confident tags are, and their words."""

    passages: list[Position]
    doubts: list[Position]
    words: set[Entry]


@dataclass
class Excerpts:
    """Rows of `read_lines`."""

    uses: dict[str, list[Row]]  # by sense
    passages: list[list[Row]]
    doubts: list[Row]
    lacks_text: bool  # so the rows have no context


def take_totals(output: Output) -> Row:
    """Stores the table `totals`, with a row for each sense in use, and gives its sums."""
    output.store("totals", _TOTALS)
    return output.rows(_SUMMARY)[0]


def take_samples(output: Output) -> Samples:
    """Call after `take_totals`, as with all that follow."""
    passages, doubts = _passages(output), _doubts(output)
    sql = f"SELECT lemma, pos FROM totals WHERE {AMONG}"
    words = output.rows(sql, senses=[*passages.values(), *doubts.values()])
    return Samples(sorted(passages), list(doubts), {(row["lemma"], row["pos"]) for row in words})


def take_forms(output: Output) -> list[Row]:
    """Each word's `forms`, as the corpus spells them."""
    return output.rows("""
        SELECT lemma, pos, list(DISTINCT lower(text)) AS forms
        FROM (SELECT DISTINCT sense, text FROM tags) JOIN totals USING (sense) GROUP BY ALL""")


def take_collocates(
    output: Output, senses: Sequence[str]
) -> tuple[dict[tuple[str, ...], list[Row]], int | None]:
    """By lemma, part of speech and sense key. Of a large output, with the size of their sample."""
    if output.is_partial or not senses:
        return {}, None
    sizes = np.array([shard["rows"] for shard in output.shards])
    shards = _spread_shards(output, max(round(_COLLOCATE_TAGS / sizes.mean()), 1))
    found: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    for row in collocates(output, Chosen(senses), top=_COLLOCATES, shards=shards).to_pylist():
        found[row["lemma"], row["pos"], row["sense_key"]].append(row)
    return dict(found), int(sizes[shards].sum()) if len(shards) < len(sizes) else None


def take_excerpts(output: Output, samples: Samples, senses: Sequence[str], lines: int) -> Excerpts:
    """The input, if it is needed, is read once."""
    uses, passages, doubts = _uses(output, senses, lines), samples.passages, samples.doubts
    picks, lacks_text = _by_shard({*uses, *passages, *doubts}), False
    try:
        found = _read(output, picks, _WIDTH)
    except NoContextError as error:
        say(f"{error} The report shows words without their context.")
        lacks_text, found, passages = True, _read(output, picks, 0), []
    by_sense = defaultdict(list)
    for row in map(found.__getitem__, sorted(uses)):
        by_sense[row["sense"]].append(row)
    documents = _documents(found[position] for position in passages)
    doubtful = sorted(map(found.__getitem__, sorted(doubts)), key=itemgetter("confidence"))
    return Excerpts(dict(by_sense), documents, doubtful, lacks_text)


def _read(output: Output, picks: list[tuple[int, list[int]]], width: int) -> dict[Position, Row]:
    tables = read_lines(output, picks, width, extras=())
    return {(row["shard"], row["row"]): row for table in tables for row in table.to_pylist()}


def _by_shard(positions: Iterable[Position]) -> list[tuple[int, list[int]]]:
    groups = groupby(sorted(positions), itemgetter(0))
    return [(shard, [row for _, row in group]) for shard, group in groups]


def _spread_shards(output: Output, count: int) -> list[int]:
    last = len(output.shards) - 1
    return np.linspace(0, last, min(count, last + 1)).round().astype(int).tolist()


def _uses(output: Output, senses: Sequence[str], lines: int) -> list[Position]:
    sampled = _spread_shards(output, _SAMPLED_SHARDS)
    sql = f"""
        SELECT sense FROM totals LEFT JOIN (
            SELECT sense, count(*) AS n FROM tags GROUP BY sense
        ) USING (sense) WHERE {AMONG} AND coalesce(n, 0) < least(count, $lines)"""
    rare = output.table(sql, sampled, senses=list(senses), lines=lines)["sense"].to_pylist()
    common = sorted(set(senses) - set(rare))
    return [
        (shard, row)
        for chosen, shards in ((common, sampled), (rare, None))
        if chosen
        for shard, rows in pick_uses(output, chosen, lines, shards)
        for row in rows
    ]


def _passages(output: Output) -> dict[Position, str]:
    """The senses of the first rows of a few documents, from all over the corpus."""
    sizes = np.array([shard["rows"] for shard in output.shards])
    ends = np.cumsum(sizes)
    senses: dict[Position, str] = {}
    for place in np.arange(_PASSAGES) * ends[-1] // _PASSAGES:
        shard = int(np.searchsorted(ends, place, side="right"))
        middle = int(place - ends[shard] + sizes[shard])
        first = output.rows(_DOCUMENT_START, [shard], row=middle)[0]["row"]
        sql = f"SELECT row, sense FROM tags WHERE row >= $row ORDER BY row LIMIT {_PASSAGE_ROWS}"
        senses |= {(shard, r["row"]): r["sense"] for r in output.rows(sql, [shard], row=first)}
    return senses


def _doubts(output: Output) -> dict[Position, str]:
    """The least confident tag of each of the words that have the least confident ones."""
    sql = f"""
        SELECT sense, first(row ORDER BY confidence, row) AS row
        FROM tags WHERE {AMONG} GROUP BY sense"""
    return {
        (place["shard"], found["row"]): found["sense"]
        for place in output.rows(_DOUBTFUL_SENSES)
        for found in output.rows(sql, [place["shard"]], senses=place["senses"])
    }


def _documents(rows: Iterable[Row]) -> list[list[Row]]:
    documents: list[list[Row]] = []
    for row in rows:
        last = documents[-1][-1] if documents else None
        if last and last["doc_id"] == row["doc_id"] and last["end"] <= row["start"]:
            documents[-1].append(row)
        else:
            documents.append([row])
    return documents
