"""Excel's XLSX: a document a row, from each visible sheet whose header names the text column."""

import contextlib
import datetime
import itertools
import warnings
from collections.abc import Iterator
from typing import Any

from sensebeam.delimited import filled
from sensebeam.errors import SensebeamError
from sensebeam.resources.corpus.archives import office_file
from sensebeam.resources.corpus.documents import BadRecord, Content
from sensebeam.resources.corpus.fields import as_text
from sensebeam.resources.corpus.header import TOP_ROWS, Row, find_header, lines_before_data
from sensebeam.resources.corpus.input_format import CorpusFile, FilePiece, InputFormat, Record

_MOST_ROWS = 1 << 20  # Excel's own limit


def _cell(value: Any) -> str:
    """As CSV would have it, so that types do not depend on the format."""
    if isinstance(value, str):
        return value.replace("_x000D_", "\r")
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    return "" if value is None else as_text(value)


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state too few
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        if number > _MOST_ROWS:
            raise BadRecord(f"has a sheet of over {_MOST_ROWS:,} rows, which Excel cannot make.")
        if filled(cells := list(map(_cell, row))):
            yield number, cells


@contextlib.contextmanager
def visible_sheets(file: CorpusFile) -> Iterator[list[tuple[str, Iterator[Row]]]]:
    """Each one's name, and its rows that are not empty. Reading them may raise `BadRecord`."""
    import openpyxl

    warnings.filterwarnings("ignore", module="openpyxl")  # of styles that it would not save
    with office_file(file, "XLSX") as (stream, _):
        try:
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
            yield [(sheet.title, _rows(sheet)) for sheet in book if sheet.sheet_state == "visible"]
        except Exception as error:  # damage raises errors of any kind
            if isinstance(error, SensebeamError | BadRecord) or getattr(error, "errno", None):
                raise
            cause = str(error).partition("\n")[0]
            raise BadRecord(f"is not XLSX, or is damaged ({cause}).") from None


class Xlsx(InputFormat):
    endings = (".xlsx", ".xlsm")
    has_fields = compresses_itself = True

    def read(self, piece: FilePiece) -> Iterator[Record]:
        refusals, is_found = [], False
        with visible_sheets(self.file) as sheets:
            for title, rows in sheets:
                if not (top := list(itertools.islice(rows, TOP_ROWS))):
                    continue
                try:
                    line, columns = self._header(top)
                except BadRecord as refusal:  # a sheet of notes, unless no other has a header
                    refusals.append(refusal)
                    continue
                is_found = True
                self.picker.check_columns([*columns, *["sheet"] * ("sheet" not in columns)])
                for number, cells in itertools.chain(top, rows):
                    if number > line and (not line or cells != columns or filled(columns) == 1):
                        fields = dict(zip(columns, cells + [""] * len(columns), strict=False))
                        yield Record(number, 0, {"sheet": title} | fields)
        if refusals and not is_found:
            raise refusals[0]

    def _header(self, top: list[Row]) -> Row:
        if self.reading.header and not self.reading.columns:
            return find_header(top, self.reading.text_field)
        last = (n for _, cells in top for n, cell in enumerate(cells, 1) if cell)
        columns = self.reading.column_names(max(last, default=1))
        return lines_before_data(top, columns, self.reading), columns

    def parse(self, record: Record) -> list[Content]:
        return [self.picker.pick(record.value)]


FORMAT = Xlsx
