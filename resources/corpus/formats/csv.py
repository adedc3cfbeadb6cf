"""CSV and TSV as spreadsheets save them. The header is the row that names the text column."""

import csv
import itertools
import re
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from sensebeam.delimited import TableRow, filled, find_rows
from sensebeam.resources.corpus.documents import BadRecord, Content
from sensebeam.resources.corpus.fields import matching_names
from sensebeam.resources.corpus.header import TOP_ROWS, find_header, lines_before_data
from sensebeam.resources.corpus.input_format import Record
from sensebeam.resources.corpus.lines import MAX_RECORD_CHARACTERS, LineFormat, Lines, too_long

_HEADER_CHARACTERS = 1 << 20
_ESCAPED = re.compile(r'\\(?:(\\)|("))')


class Csv(LineFormat):
    endings: ClassVar[tuple[str, ...]] = (".csv",)
    has_fields = has_header = True
    separator = ","  # the likeliest, until the header shows it
    _columns: Sequence[str] = ()
    _header_line, _padded = 0, False

    def read_header(self, lines: Lines) -> None:
        csv.field_size_limit(MAX_RECORD_CHARACTERS)
        top = [line[:_HEADER_CHARACTERS] for line in itertools.islice(lines, TOP_ROWS)]
        top = list(map(self._unescaped, top))
        if not (rows := find_rows(top, len, f"{self.separator},;\t|", self.reading.quotes)):
            return
        if self.reading.columns or not self.reading.header:
            (self._take_columns if self.reading.columns else self._number_columns)(rows)
            self._header_line = lines_before_data(self._own(rows), self._columns, self.reading)
            return self.picker.check_columns(self._columns)
        name = self.reading.text_field
        if named := [row for row in rows if matching_names(row.cells, name)]:
            self.separator = named[0].separator
        else:
            self.check_decoded("".join(top), 1)
            self.separator = max(rows, key=lambda row: len(row.cells)).separator
        self._header_line, self._columns = find_header(self._own(rows), name)
        # In one column, the lower line could be a text whose comma lacks its quotes.
        if named[0].last_line < self._header_line and len(named[0].cells) == 1:
            cause = (
                f"may be a title or the header, as line {self._header_line} also names {name!r}."
            )
            raise BadRecord(f"{cause} Delete the title.", named[0].last_line)
        header = self.check_decoded(top[self._header_line - 1], self._header_line)
        self._padded = f"{self.separator} " in header.rstrip()
        self.picker.check_columns(self._columns)

    def _own(self, rows: list[TableRow]) -> list[tuple[int, list[str]]]:
        return [(row.last_line, row.cells) for row in rows if row.separator == self.separator]

    def _take_columns(self, rows: list[TableRow]) -> None:
        """The separator is the one that most often gives as many cells as there are names."""
        self._columns = list(self.reading.columns)
        fitting = [row for row in rows if len(row.cells) == len(self._columns) > 1]
        if fitting:
            self.separator = statistics.mode(row.separator for row in fitting)

    def _number_columns(self, rows: list[TableRow]) -> None:
        """The separator is the one that cuts most rows alike. If none does, there is one column."""
        shapes = Counter((row.separator, len(row.cells)) for row in rows)
        counts = Counter(row.separator for row in rows)
        alike = [
            (count / counts[separator], separator == self.separator, width, separator)
            for (separator, width), count in shapes.items()
            if width > 1 and 2 * count > counts[separator]
        ]
        *_, width, self.separator = max(alike, default=(0, 0, 1, self.separator))
        self._columns = self.reading.column_names(width)

    def _unescaped(self, line: str) -> str:
        """Not by the csv module, which would also drop the backslash of `C:\\data`."""
        return _ESCAPED.sub(r"\1\2\2", line) if self.reading.backslashes else line

    def records(self, lines: Lines) -> Iterator[Record]:
        held: list[str] = []
        first = offset = size = 0

        def noted() -> Iterator[str]:
            nonlocal first, offset, size
            for line in lines:
                if lines.number > self._header_line:
                    if not held:
                        first, offset, size = lines.number, lines.offset, 0
                    held.append(line)
                    size += len(line)
                    if size > MAX_RECORD_CHARACTERS:
                        return
                    yield self._unescaped(line)

        quoting = csv.QUOTE_MINIMAL if self.reading.quotes else csv.QUOTE_NONE
        style: Any = {"quoting": quoting, "skipinitialspace": self._padded, "strict": True}
        # With one column, an empty cell is a row, and so is the word in the header.
        is_one_column = filled(self._columns) == 1
        while True:
            held.clear()
            try:
                for cells in csv.reader(noted(), delimiter=self.separator, **style):
                    is_repeat = self._header_line and cells == self._columns  # files were joined
                    is_row = filled(cells) and not is_repeat
                    if is_row or (is_one_column and held[0].strip()):
                        yield Record(first, offset, cells, len(held))
                    held.clear()
                if not held:
                    return
                value = too_long()
            except csv.Error:
                value = self._badly_quoted(held, first, size)
            yield Record(first, offset, value, len(held))

    def _badly_quoted(self, held: list[str], first: int, size: int) -> Any:
        if size > MAX_RECORD_CHARACTERS:
            return too_long(" A quote may have been left open.")
        if self.separator == "\t" and len(held) == 1 and held[0].count('"') % 2 == 0:
            return held[0].rstrip("\r\n").split("\t")  # plain TSV: "Hello," she said
        if not self.reading.backslashes and '\\"' in held[-1]:
            return BadRecord(
                "has a backslash before a quote. If it escapes it, give --backslashes."
            )
        return BadRecord(
            f"opens a quote that is not closed as CSV requires, by line {first + len(held) - 1}. "
            "If quotes are plain text in this file, give --no-quotes."
        )

    def parse(self, record: Record) -> list[Content]:
        cells, width = record.value, len(self._columns)
        self.check_decoded("".join(cells), record.line)
        if filled(cells[width:]) or filled(self._columns[len(cells) :]):
            raise BadRecord(
                f"has {len(cells)} cells, but the header has {width}. "
                f"A cell that holds {self.separator!r} or a line break must be in quotes."
            )
        if self.separator == "\t" and any("\n" in cell and "\t" in cell for cell in cells):
            raise BadRecord(
                "opens a quote that takes in the rows below it. "
                "If quotes are plain text in this file, give --no-quotes."
            )
        return [self.picker.pick(dict(zip(self._columns, cells, strict=False)))]


FORMAT = Csv
