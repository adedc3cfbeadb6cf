"""Prints a query's result a batch at a time, as CSV or for a terminal; or a table as XLSX."""

import re
from collections.abc import Iterator, Sequence
from typing import IO

import pyarrow as pa
import pyarrow.csv

from sensebeam.display import aligned, inert, shortened

_GLOSS_WIDTH = 60
_NOT_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")


def renamed(
    result: pa.RecordBatchReader, theirs: Sequence[str], ours: Sequence[str], theirs_first: bool
) -> pa.RecordBatchReader:
    """Names the columns. As in the output, a user's name that is taken becomes `input_NAME`."""
    free: list[str] = []
    for name in theirs:
        while name.lower() in (*ours, *free):
            name = f"input_{name}"
        free.append(name)
    names = [*free, *ours] if theirs_first else [*ours, *free]
    schema = pa.schema(zip(names, result.schema.types, strict=True))
    return pa.RecordBatchReader.from_batches(schema, (b.rename_columns(names) for b in result))


def write_csv(result: pa.RecordBatchReader, stream: IO[bytes]) -> None:
    """UTF-8, with a header."""
    names = inert(pa.array(result.schema.names)).to_pylist()
    schema = pa.schema(zip(names, result.schema.types, strict=True))
    with pyarrow.csv.CSVWriter(stream, schema) as writer:
        for batch in result:
            writer.write_batch(pa.record_batch(list(map(inert, batch.columns)), schema=schema))


def write_xlsx(table: pa.Table, stream: IO[bytes]) -> None:
    """One sheet, whose long cells wrap. Text is never a formula."""
    import openpyxl
    from openpyxl.styles import Alignment

    book = openpyxl.Workbook()
    sheet, wrapped = book.active, Alignment(wrap_text=True, vertical="top")
    for row in [table.column_names, *map(dict.values, table.to_pylist())]:
        sheet.append([_NOT_XML.sub(" ", v) if isinstance(v, str) else v for v in row])
    for cells in sheet.columns:
        width = max(len(str(cell.value)) for cell in cells)
        sheet.column_dimensions[cells[0].column_letter].width = min(width + 2, _GLOSS_WIDTH)
        for cell in cells:
            cell.alignment = wrapped
            if isinstance(cell.value, str):
                cell.data_type = "s"
    sheet.freeze_panes = "A2"
    book.save(stream)


def percent(share: float, digits: int = 0) -> str:
    """Only none is 0%, and only all is 100%."""
    least = 10.0 ** -(digits + 2)
    if 0 < share <= least / 2:
        return f"<{least:.{digits}%}"
    return f">{1 - least:.{digits}%}" if 1 - least / 2 <= share < 1 else f"{share:.{digits}%}"


def count_tables(result: pa.RecordBatchReader) -> Iterator[str]:
    """One aligned table for each batch, without the columns that only a program would want."""
    formats = {
        "count": "{:,}".format,
        **dict.fromkeys(("share", "share_low", "share_high"), lambda share: percent(share, 1)),
        **dict.fromkeys(("per_million", "low", "high"), "{:,.1f}".format),
        **dict.fromkeys(("p", "share_p"), "{:.3f}".format),
        "tokens": "{:,}".format,
        "log_dice": "{:.2f}".format,
        "confidence": "{:.2f}".format,
        "gloss": lambda gloss: shortened(gloss, _GLOSS_WIDTH),
    }
    names = result.schema.names
    means = (f.name for f in result.schema if f.name.startswith("mean_") and f.type == pa.float64())
    formats |= dict.fromkeys(means, "{:,.4f}".format)
    if "sense_key" in names:
        hidden = ("synset", "synset_name") if "per_million" in names else ("synset",)
        names = [name for name in names if name not in hidden]
    for batch in result:
        columns = [
            [cell if cell is None else formats.get(name, str)(cell) for cell in cells]
            for name, cells in batch.select(names).to_pydict().items()
        ]
        yield aligned(names, zip(*columns, strict=True))
