"""Lines that know their place, and the base of the formats whose records are made of lines."""

import contextlib
import hashlib
import io
from collections.abc import Callable, Iterator
from typing import IO, Any

from sensebeam.documents import Reject
from sensebeam.lines import decoded, marked_encoding, undecoded_line
from sensebeam.resources.corpus.documents import BadRecord, Garbled
from sensebeam.resources.corpus.input_format import (
    CorpusFile,
    FilePiece,
    InputFormat,
    OneDocument,
    Record,
)
from sensebeam.resources.corpus.line_cuts import cut_lines
from sensebeam.resources.corpus.streams import (
    ChunkWriter,
    count_lines,
    open_bytes,
    open_chunks,
)

MAX_RECORD_CHARACTERS = 100_000_000  # a document with its markup and its other fields
_TELLING_CHARACTERS = 1000  # so many that are not ASCII show whether a file is UTF-8
_TELLING_START = 1 << 14


class Lines:
    """Gives lines with their endings. Bytes that do not decode become lone surrogates.

    So one bad byte spoils one record, which `check_decoded` finds. A line is cut at the limit of a
    record. With `measure`, which is given each line's bytes, `offset` is the current line's.
    """

    def __init__(
        self,
        stream: IO[bytes],
        encoding: str,
        number: int = 0,
        measure: Callable[[bytes], object] | None = None,
    ) -> None:
        self.number, self.offset, self.end = number, 0, 0
        self._text = decoded(stream, encoding, newline="")
        self._measure = measure
        self._lines = self._read()

    def __iter__(self) -> Iterator[str]:
        return self._lines

    def whole(self, limit: int) -> str:
        """The text in place of its lines, to about `limit` characters, with line feeds only."""
        self._text.reconfigure(newline=None)
        return self._text.read(limit + 1).removeprefix("\ufeff")

    def block(self, size: int) -> str:
        """So many characters, in place of lines. The caller keeps `number`."""
        return self._text.read(size)

    def _read(self) -> Iterator[str]:
        readline, measure = self._text.readline, self._measure
        is_new = True
        while line := readline(MAX_RECORD_CHARACTERS + 1 if is_new else 1 << 20):
            if measure:
                data = line.encode(errors="surrogateescape")
                self.offset, self.end = self.end, self.end + len(data)
                measure(data)
            if is_new:
                self.number += 1
                yield line.removeprefix("\ufeff")  # files that were joined have several
            is_new = line[-1] in "\r\n"


def too_long(advice: str = "") -> BadRecord:
    return BadRecord(f"has a record of over {MAX_RECORD_CHARACTERS:,} characters.{advice}")


def single_lines(lines: Lines) -> Iterator[Record]:
    """Each line that is not blank, without its ending."""
    for line in lines:
        if len(line) > MAX_RECORD_CHARACTERS:
            yield Record(lines.number, lines.offset, too_long())
        elif line and not line.isspace():
            yield Record(lines.number, lines.offset, line.rstrip("\r\n"))


def joined_lines(first: int, offset: int, text: str) -> Record:
    return Record(first, offset, text, text.count("\n", 0, -1) + 1)


def paragraphs(lines: Lines) -> Iterator[Record]:
    """Each run of lines that are not blank, joined by line feeds."""
    held = io.StringIO()
    first = offset = size = 0
    for line in lines:
        if line.isspace() or not line:
            if 0 < size <= MAX_RECORD_CHARACTERS:
                yield joined_lines(first, offset, held.getvalue()[:-1])
            size = 0
        elif size <= MAX_RECORD_CHARACTERS:
            if not size:
                first, offset, held = lines.number, lines.offset, io.StringIO()
            size += held.write(line.rstrip("\r\n") + "\n")
            if size > MAX_RECORD_CHARACTERS:
                yield Record(first, offset, too_long(" It has no blank line."))
    if 0 < size <= MAX_RECORD_CHARACTERS:
        yield joined_lines(first, offset, held.getvalue()[:-1])


def _check_encoding(file: CorpusFile, encoding: str) -> None:
    """Most encodings decode any bytes, so one that is given wrongly would raise no error."""
    valid = invalid = 0
    with contextlib.suppress(BadRecord), open_bytes(file) as stream:  # the reader reports damage
        if marked_encoding(start := stream.peek(4)) or not start:
            return
        if encoding.startswith(("utf-16", "utf-32")):
            valid = b"\0" not in start
        else:
            text = decoded(stream, "utf-8")
            while valid + invalid < _TELLING_CHARACTERS and (block := text.read(1 << 16)):
                good = block.encode(errors="ignore").decode()
                invalid += len(block) - len(good)
                valid += len(good) - len(good.encode("ascii", "ignore"))
    if valid > invalid:
        raise BadRecord(
            f"looks like UTF-8, which --encoding {encoding} would garble. "
            "Tag it without that option, or save all the files as UTF-8."
        )


class LineFormat(InputFormat):
    """It is decompressed, decoded and cut here. By default each line is a record."""

    has_header = False
    _marked: str | None = None
    _top = ""  # a digest of the lines that `read_header` took, once the file is being cut

    def read_header(self, lines: Lines) -> None:
        """Is given the file from its start, before any other call, if it `has_header`."""

    def records(self, lines: Lines) -> Iterator[Record]:
        """`lines` start at the top of the file, or at any record."""
        return single_lines(lines)

    def has_single_lines(self) -> bool:
        """Whether its records are just the lines that are not blank."""
        return type(self).records is LineFormat.records and not self.has_header

    @property
    def encoding(self) -> str:
        return self._marked or self.reading.encoding

    def check_decoded(self, text: str, line: Any) -> str:
        """Gives the text back. `line` is the number of its first line."""
        if not text.isascii() and (below := undecoded_line(text)) is not None:
            cause = f"is not valid {self.encoding.upper()}. Give --encoding, such as cp1252."
            raise BadRecord(cause, line + below)
        return text

    def check_text(self, text: str, line: Any) -> str:
        """`check_decoded`, for a format whose syntax would let a binary file pass."""
        if (position := self.check_decoded(text, line).find("\0")) >= 0:
            cause = "has a zero byte, so it is not text, or it needs --encoding utf-16-le."
            raise BadRecord(cause, line + text.count("\n", 0, position))
        return text

    def start(self) -> str:
        """The first of its text that is not blank, for `detect`. Reading reports any fault."""
        with (
            contextlib.suppress(BadRecord, UnicodeError),
            self._open(FilePiece(self.file, 0)) as top,
        ):
            return top.whole(_TELLING_START).lstrip()
        return ""

    @contextlib.contextmanager
    def _open(self, piece: FilePiece, measure: Any = None) -> Iterator[Lines]:
        if piece.chunks:
            yield Lines(open_chunks(piece.chunks, piece.offset), "utf-8", piece.lines_before)
            return
        with open_bytes(self.file, piece.offset) as stream:
            if not piece.offset:
                self._marked = marked_encoding(stream.peek(4))
            yield Lines(stream, self.encoding, piece.lines_before, measure)

    def read(self, piece: FilePiece, measure: Any = None) -> Iterator[Record]:
        lines = None
        try:
            if self.reading.encoding != "utf-8" and not piece.chunks:
                _check_encoding(self.file, self.reading.encoding)
            if self.has_header:
                taken = hashlib.sha256()
                with self._open(FilePiece(self.file, 0), measure and taken.update) as top:
                    self.read_header(top)
                self._top = taken.hexdigest()
            with self._open(piece, measure) as lines:
                yield from self.records(lines)
        except UnicodeError as error:  # UTF-16 without its byte order mark
            raise BadRecord(f"cannot be decoded ({error}). Give another --encoding.") from None
        except BadRecord as bad:
            if lines and lines.number and not isinstance(bad, Garbled):
                raise BadRecord(bad.cause, bad.line or lines.number + 1) from None
            lost = count_lines(self.file) if self.reading.on_error == "skip" else 1
            raise BadRecord(bad.cause, bad.line, lost) from None

    def is_divisible(self) -> bool:
        return True

    def needs_chunks(self) -> bool:
        if self.file.compression or self.file.member or self.reading.encoding != "utf-8":
            return True
        with self._open(FilePiece(self.file, 0)):
            return self.encoding != "utf-8"

    def cut(self, size: int, prefix: str) -> list[FilePiece]:
        """Reads the file once, so that each piece knows its first line and its first record."""
        if self.has_single_lines() and self.reading.encoding == "utf-8":
            writer = self._chunk_writer(prefix)
            if pieces := cut_lines(self.file, size, MAX_RECORD_CHARACTERS, writer):
                return [p._replace(digest=f"{type(self).__name__} {p.digest}") for p in pieces]
        return self._cut_records(size, self._chunk_writer(prefix))

    def _chunk_writer(self, prefix: str) -> ChunkWriter | None:
        return ChunkWriter(prefix) if self.needs_chunks() else None

    def _cut_records(self, size: int, writer: ChunkWriter | None) -> list[FilePiece]:
        pieces, piece = [], FilePiece(self.file, 0)
        damage, seen, end = None, 0, 0
        content = hashlib.sha256()

        def digest() -> str:
            content.update(f"{type(self).__name__} {self.encoding} {self._top} {damage}".encode())
            return content.hexdigest()

        def measure(data: bytes) -> None:
            nonlocal end
            end += len(data)
            if writer:
                writer.write(data)

        try:
            for line, offset, value, _ in self.read(piece, measure):
                if isinstance(value, BadRecord) and self.reading.on_error == "fail":
                    raise BadRecord(value.cause, line)
                if offset - piece.offset >= size and seen:
                    weight, count = offset - piece.offset, seen - piece.first
                    pieces.append(piece._replace(weight=weight, records=count, digest=digest()))
                    content = hashlib.sha256()
                    piece = FilePiece(self.file, 0, seen, None, offset, (line or 1) - 1)
                text = value if isinstance(value, str) else repr(value)
                content.update(f"{line} {len(text)} {text}".encode(errors="surrogatepass"))
                seen += 1
        except BadRecord as bad:
            if self.reading.on_error == "fail":
                raise Reject(self.file.path, bad.line, bad.cause).error() from None
            if isinstance(bad, Garbled):
                return [FilePiece(self.file, 0, records=0, damage=bad.args)]
            damage = bad.args
        if writer:
            writer.flush()
        piece = piece._replace(weight=end - piece.offset, records=seen - piece.first)
        return [*pieces, piece._replace(damage=damage, digest=digest())]


class WholeFile(OneDocument, LineFormat):
    """Its one record is all its text, with line feeds only."""

    def is_divisible(self) -> bool:
        return False

    def records(self, lines: Lines) -> Iterator[Record]:
        text = lines.whole(MAX_RECORD_CHARACTERS)
        yield (
            Record(1, 0, too_long())
            if len(text) > MAX_RECORD_CHARACTERS
            else joined_lines(1, 0, text)
        )
