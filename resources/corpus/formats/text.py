"""Plain text: a document a file, a line or a paragraph. Line endings become line feeds."""

from collections.abc import Iterator

from sensebeam.resources.corpus.documents import BadRecord, Content
from sensebeam.resources.corpus.formats import wiki
from sensebeam.resources.corpus.input_format import Record
from sensebeam.resources.corpus.lines import (
    LineFormat,
    Lines,
    joined_lines,
    paragraphs,
    single_lines,
)
from sensebeam.text.front_end import MAX_DOCUMENT_CHARACTERS


class PlainText(LineFormat):
    endings = ("", ".txt", ".text", ".md")
    units = ("line", "paragraph")
    if_too_long = "Cut it up, as with --unit line or --unit paragraph."

    def detect(self) -> str | None:
        """WikiExtractor's files have no ending. Other files are spared a second opening."""
        name = self.file.name.rpartition("/")[2]
        if self.reading.input_format or name.count(".") > bool(self.file.compression):
            return None
        if (start := self.start()).startswith(wiki.START) and not self.is_divisible():
            return "wiki"
        return "jsonl" if start.startswith('{"id": "') else None

    def is_divisible(self) -> bool:
        return self.reading.unit in self.units

    def has_single_lines(self) -> bool:
        return self.reading.unit == "line"

    def records(self, lines: Lines) -> Iterator[Record]:
        if self.is_divisible():
            return single_lines(lines) if self.has_single_lines() else paragraphs(lines)
        return iter([joined_lines(1, 0, lines.whole(MAX_DOCUMENT_CHARACTERS + 1))])

    def default_id(self, record: Record, number: int) -> str:
        if not self.is_divisible():
            return self.file.name
        return f"{self.file.name}:{record.line if self.reading.unit == 'line' else number}"

    def parse(self, record: Record) -> list[Content]:
        text = self.check_text(record.value, record.line)
        if text.startswith(wiki.START) and self.reading.detect and not self.reading.input_format:
            raise BadRecord("looks like WikiExtractor's output. Give --input-format wiki, or text.")
        return [Content(None, text)]


FORMAT = PlainText
