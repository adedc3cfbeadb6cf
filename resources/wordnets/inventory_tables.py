"""Reads the file of an `--inventory`: a table of values, labels, or clusters of senses."""

import re
from collections.abc import Callable
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensebeam.arrays import Array, group_offsets, take_runs
from sensebeam.delimited import SEPARATORS, every_line, filled, find_rows, table_rows
from sensebeam.errors import InputError
from sensebeam.home import Home
from sensebeam.lines import saved_lines
from sensebeam.options import WN30
from sensebeam.resources.wordnets.coarse_senses import read_clusters
from sensebeam.resources.wordnets.number_columns import with_numbers
from sensebeam.resources.wordnets.synset_tables import OPENING_LINES, REFERENCE
from sensebeam.wordnet.inventories import CoarseLabels, Identifiers, Inventory
from sensebeam.wordnet.lexicon import Lexicon
from sensebeam.wordnet.versions import AMBIGUOUS_NAME, Mapper, is_reference

_COMMENT = re.compile(r'[\s,;"]*#').match  # a spreadsheet may quote it, or put empty cells first
_TWO_KEYS = re.compile(r"%\d:.*%\d:").search
_POS_AND_OFFSET = re.compile(r"[nvasr] \d{4,8}", re.IGNORECASE).fullmatch
_MISSPELT_REFERENCE = re.compile(r"\d{5}|%\d").search
_RESTATED = {"synsetterms", "gloss"}  # SentiWordNet's copy of WordNet's words and glosses


def read_inventory(path: Path, home: Home, lexicon: Lexicon) -> list[Inventory]:
    """One inventory for each column. That of a lone column has no name."""
    lines, size = saved_lines(path), len(lexicon.sense_key)
    has_clusters = any(_TWO_KEYS(line) and not _COMMENT(line) for _, line in lines)
    if has_clusters or not (table := _Table(path, lines, lexicon)).columns:
        clusters = read_clusters(path, lexicon)
        leaders = lexicon.sense_key.take(clusters.senses[clusters.cluster_senses[:-1]])
        return [CoarseLabels.of("", leaders, np.arange(size), clusters.sense_cluster, size)]
    named, senses, rows = _senses(table, home, lexicon)
    values = table.values()
    if values is None:
        coded = pa.concat_arrays(table.columns).dictionary_encode()
        label = coded.indices.fill_null(-1).to_numpy().reshape(len(table.columns), -1)[:, rows]
        senses = np.broadcast_to(senses, label.shape)[label >= 0]
        return [CoarseLabels.of("", coded.dictionary, senses, label[label >= 0], size)]
    table.refuse_conflicts(named, values)
    sense_row = np.full(size, len(table.lines))
    sense_row[senses] = rows  # a later pair wins, and a sense's own row comes after its synset's
    return [
        Identifiers(name, pa.concat_arrays([column, pa.nulls(1, column.type)]), sense_row)
        for name, column in values
    ]


class _Table:
    """Each row's line and reference, and the other `columns`, in which an empty cell is null.

    The header is the last row above the first reference. It may be a comment.
    """

    def __init__(self, path: Path, lines: list[tuple[int, str]], lexicon: Lexicon) -> None:
        self._path = path
        own = {*lexicon.synset_id.to_pylist()} if lexicon.name != WN30 else set()
        own |= {*lexicon.sense_key.to_pylist()} if own else set()

        def key_of(cells: list[str]) -> range:
            return _key_columns(cells, lambda cell: cell in own or is_reference(cell))

        data = [pair for pair in lines if not _COMMENT(pair[1])]
        opening = list(every_line(data[:OPENING_LINES]))
        found = find_rows(opening, lambda cells: len(key_of(cells)), f"{SEPARATORS} ")
        if not found:
            raise InputError(path, None, f"holds no sense key or synset. A row needs {REFERENCE}.")
        top, _, self._separator, first = found[0]
        key = key_of(first)
        header = self._header([pair for pair in lines if pair[0] < top], first, key)
        body = every_line(pair for pair in data if pair[0] >= top)
        rows = [row for row in table_rows(path, body, self._separator) if filled(row[1])]
        self.lines = [number for number, _ in rows]
        columns = [
            pc.utf8_trim_whitespace(pa.array(cells, pa.string()))
            for cells in zip_longest(*(cells for _, cells in rows), fillvalue="")
        ]
        self.references = pc.binary_join_element_wise(*(columns[n] for n in reversed(key)), "")
        columns += [pa.repeat("", len(rows))] * (len(header) - len(columns))
        columns = [pc.if_else(pc.equal(column, ""), None, column) for column in columns]
        names = header + [""] * (len(columns) - len(header))
        named = [
            (name, column)
            for n, (name, column) in enumerate(zip(names, columns, strict=True))
            if n not in key and (name or column.null_count < len(rows))
        ]
        if {name.lower() for name in header} >= _RESTATED:
            named = [(name, column) for name, column in named if name.lower() not in _RESTATED]
        self._has_header, self._beyond_header = bool(header), columns[len(header) :]
        self._names, self.columns = [name for name, _ in named], [column for _, column in named]

    def _header(self, above: list[tuple[int, str]], first: list[str], key: range) -> list[str]:
        for number, line in reversed(above):
            is_comment = bool(_COMMENT(line))
            for row in find_rows([line], len, self._separator):
                cells = [cell.strip() for cell in row.cells]
                if not is_comment and _MISSPELT_REFERENCE("".join(cells[key.start : key.stop])):
                    raise InputError(self._path, number, f"has no {REFERENCE[2:]}.")
                cells[0] = cells[0].lstrip("# ")
                # Prose falls into cells too, so it must fit the table exactly.
                if is_comment or self._separator == " ":
                    if len(cells) == len(first) and filled(cells) >= filled(first):
                        return cells
                elif filled(cells) > 1:
                    return cells
        return []

    def error(self, row: int, cause: str) -> InputError:
        return InputError(self._path, self.lines[row], cause)

    def values(self) -> list[tuple[str, pa.Array]] | None:
        """The columns with their names and types, or None if they are all of labels."""
        # `label1, label2` names one kind of thing.
        several = len({re.sub(r"[\W\d_]", "", name).lower() for name in self._names if name}) > 1
        typed = with_numbers(self.columns, self._separator, self.error)
        numbers = [column for column in typed if column.type != pa.string()]
        if not self._has_header:  # 1, 2, 3 are numbered labels
            numbers = [c for c in numbers if c.type == pa.float64() or pc.min(c).as_py() < 0]
        if not (several or numbers):
            return None
        for column in self._beyond_header if self._has_header else ():
            if (row := pc.index(column.is_valid(), True).as_py()) >= 0:
                hint = "Name every column, and quote a cell that holds the separator."
                raise self.error(row, f"has more cells than the header. {hint}")
        names = [name or str(n) for n, name in enumerate(self._names, 1)]
        return list(zip(names if len(names) > 1 else [""], typed, strict=True))

    def refuse_conflicts(self, named: Array, values: list[tuple[str, pa.Array]]) -> None:
        """Rows that have the same number in `named` must agree."""
        _, firsts, inverse = np.unique(named, return_index=True, return_inverse=True)
        for row in np.flatnonzero(firsts[inverse] != np.arange(len(named))).tolist():
            earlier = firsts[inverse[row]]
            if any(column[earlier] != column[row] for _, column in values):
                cause = f"has other values on line {self.lines[earlier]}. Keep one."
                raise self.error(row, f"{self.references[row].as_py()} {cause}")


def _key_columns(cells: list[str], is_key: Callable[[str], bool]) -> range:
    """Of the first reference: one cell, or a part of speech and then an offset."""
    cells = [cell.strip() for cell in cells]
    for n, cell in enumerate(cells):
        if is_key(cell):
            return range(n, n + 1)
        if _POS_AND_OFFSET(" ".join(cells[n : n + 2])):
            return range(n, n + 2)
    return range(0)


def _senses(table: _Table, home: Home, lexicon: Lexicon) -> tuple[Array, Array, Array]:
    """A number for what each row names, and pairs of sense and row: first those of synsets."""
    sense, synset = lexicon.find_senses(table.references), lexicon.find_synsets(table.references)
    sense_here, synset_here = np.arange(len(lexicon.sense_key)), lexicon.sense_synset
    if np.maximum(sense, synset).min() < 0:  # spelt in another way, or as in WordNet 3.0
        sense, synset = _in_wn30(table, Lexicon(home.root), lexicon.title)
        sense_here, synset_here = lexicon.sense_wn30, lexicon.synset_wn30[lexicon.sense_synset]
    pairs = [_matches(synset_here, np.where(sense < 0, synset, -1)), _matches(sense_here, sense)]
    senses, rows = np.hstack(pairs)
    return np.where(sense < 0, ~synset, sense), senses, rows


def _in_wn30(table: _Table, wn30: Lexicon, title: str) -> tuple[Array, Array]:
    """Each row's sense, or -1, and its synset."""
    codes, mapped = Mapper(wn30).map_column(table.references)
    sense = np.array([(*each.senses, -1)[0] for each in mapped])[codes]
    synset = np.array([(*each.synsets, -1)[0] for each in mapped])[codes]
    if synset[row := int(synset.argmin())] < 0:
        titles = " or ".join(dict.fromkeys([title, wn30.title]))
        cause = f"no synset or sense key of {titles}. `sensebeam map` converts other versions"
        if mapped[codes[row]].failure == AMBIGUOUS_NAME:
            cause = f"{AMBIGUOUS_NAME}. Write its synset or sense key"
        raise table.error(row, f"{table.references[row].as_py()!r} is {cause}.")
    return sense, synset


def _matches(of_sense: Array, of_row: Array) -> tuple[Array, Array]:
    """The pairs of sense and row that have the same number, other than -1."""
    rows = np.flatnonzero(of_row >= 0)
    offsets = group_offsets(of_sense + 1, max(of_sense.max(), of_row.max()) + 2)
    at, run = take_runs(offsets, of_row[rows] + 1)
    return np.argsort(of_sense, kind="stable")[at], rows[run]
