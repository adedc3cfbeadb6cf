"""The text around tagged words, from the output's sentences or else from its input."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import pyarrow as pa

from sensebeam.errors import SensebeamError
from sensebeam.explore.output import Output
from sensebeam.progress import bar
from sensebeam.resources.output.folder import Run
from sensebeam.resources.output.sources import source_records

Picks = Iterable[tuple[int, Sequence[int]]]  # shards in order, each with numbers of its rows
Place = tuple[str, int, str]  # doc_id, start, text
Context = tuple[str | None, str | None]


class NoContextError(SensebeamError):
    """The output has no text, and its input cannot give it."""

    def __init__(self, output: Output, cause: object) -> None:
        super().__init__(
            f"{output.folder} holds no text, and its input cannot give it. {cause} "
            "An output made with --with-text needs no input."
        )


def read_lines(
    output: Output, picks: Picks, width: int, extras: Sequence[str], parts: bool = False
) -> Iterator[pa.Table]:
    """The picked rows of each shard, with up to `width` characters `before` and `after` the word.

    Both are null if `width` is 0, or if the word's document cannot be told from another.
    """
    source = _Input(output, width, parts) if width and not output.has_text else None
    around = "NULL::VARCHAR AS before, NULL::VARCHAR AS after"
    if width and output.has_text:
        text, origin = output.column("sentence_text"), f"{output.column('sentence_start')}::INTEGER"
        around = f"""right(left({text}, start - {origin}), {width:d}) AS before,
            substring({text}, "end" - {origin} + 1, {width:d}) AS after"""
    more = "".join(f", {name}::VARCHAR AS {name}" for name in map(output.column, extras))
    sql = f"""
        SELECT shard, row, sense, doc_id, sentence, start, "end", text, confidence{more}, {around}
        FROM tags WHERE row IN (SELECT unnest($rows)) ORDER BY row"""
    for shard, rows in picks:
        lines = output.table(sql, [shard], parts=parts, rows=list(rows))
        if source and len(lines):
            before, after = zip(*source.contexts(shard, lines), strict=True)
            lines = lines.drop_columns(["before", "after"])
            lines = lines.append_column("before", pa.array(before, pa.string()))
            lines = lines.append_column("after", pa.array(after, pa.string()))
        yield lines


class _Input:
    """Reads the input once, and only as far as the last shard that is asked for."""

    def __init__(self, output: Output, width: int, parts: bool) -> None:
        self._output, self._width, self._parts = output, width, parts
        receipts = sorted(Run(output.folder, output.manifest["run"], 0).committed().values())
        if len(receipts) != output.manifest["splits"]:
            raise NoContextError(output, "The folder _sensebeam in it is missing or incomplete.")
        self._records_of: dict[str, range] = {}
        total = self._position = 0
        for receipt in receipts:
            first, total = total, total + receipt.tagged + receipt.rejected
            self._records_of[receipt.name] = range(first, total)
        try:
            records = source_records(output.folder, output.manifest)
        except SensebeamError as error:
            raise NoContextError(output, error) from None
        self._records: Iterator[Any] = iter(
            bar(records, "Reading the input", total=total, unit_scale=True, leave=False)
        )

    def contexts(self, shard: int, lines: pa.Table) -> list[Context]:
        places: list[Place] = list(
            zip(*lines.select(["doc_id", "start", "text"]).to_pydict().values(), strict=True)
        )
        found = self._candidates(shard, places)
        if lost := [place for place in places if not found[place]]:
            name, start, text = lost[0]
            raise NoContextError(self._output, f"{name!r} has no {text!r} at character {start}.")
        twins = self._twins(shard, {place for place in found if len(set(found[place])) > 1})
        contexts: list[Context] = []
        for place, row in zip(places, lines["row"].to_pylist(), strict=True):
            if place not in twins:
                contexts.append(found[place][0])
            elif len(twins[place]) == len(found[place]):  # rows and documents are in one order
                contexts.append(found[place][twins[place][row]])
            else:
                contexts.append((None, None))
        return contexts

    def _candidates(self, shard: int, places: list[Place]) -> dict[Place, list[Context]]:
        """Ids need not be unique, so several of the shard's documents may fit one place."""
        wanted: dict[str, set[tuple[int, str]]] = defaultdict(set)
        for name, start, word in places:
            wanted[name].add((start, word))
        span = self._records_of[self._output.shards[shard]["name"]]
        records = islice(self._records, span.start - self._position, span.stop - self._position)
        self._position = span.stop
        found: dict[Place, list[Context]] = defaultdict(list)
        for record in records:
            for start, word in wanted.get(getattr(record, "id", ""), ()):  # a reject has none
                if (text := record.text).startswith(word, start):
                    end = start + len(word)
                    around = (
                        text[max(start - self._width, 0) : start],
                        text[end : end + self._width],
                    )
                    found[record.id, start, word].append(around)
        return found

    def _twins(self, shard: int, places: set[Place]) -> dict[Place, dict[int, int]]:
        """All the shard's rows at each of these places, numbered from 0."""
        twins: dict[Place, dict[int, int]] = defaultdict(dict)
        if places:
            names, starts, words = map(list, zip(*places, strict=True))
            sql = """
                SELECT doc_id, start, text, row FROM tags SEMI JOIN (
                    SELECT unnest($names) doc_id, unnest($starts) AS start, unnest($words) AS text
                ) USING (doc_id, start, text) ORDER BY row"""
            result = self._output.rows(
                sql, [shard], parts=self._parts, names=names, starts=starts, words=words
            )
            for name, start, word, row in map(dict.values, result):
                rows = twins[name, start, word]
                rows[row] = len(rows)
        return twins
