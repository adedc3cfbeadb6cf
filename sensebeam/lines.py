"""From a file's bytes to its text: decompression, decoding and numbered lines."""

import bz2
import codecs
import contextlib
import gzip
import io
import lzma
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, BinaryIO

import zstandard

from sensebeam.errors import InputError

DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zstandard.ZstdError)
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",  # it starts with UTF-16's mark
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class _Blocks(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._rest = blocks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._rest:
            self._rest = memoryview(next(filter(None, self._blocks), b""))
        given, self._rest = self._rest[: len(buffer)], self._rest[len(buffer) :]
        buffer[: len(given)] = given
        return len(given)


def joined(blocks: Iterator[bytes]) -> BinaryIO:
    return io.BufferedReader(_Blocks(blocks))


def _zstd_blocks(stream: IO[bytes]) -> Iterator[bytes]:
    """zstandard's own reader takes a file that was cut short for a whole one."""
    decompressor = zstandard.ZstdDecompressor(max_window_size=1 << 31)
    frame = None
    while data := stream.read(1024):  # so little, because it may stand for 32 MB
        while data:
            frame = frame or decompressor.decompressobj()
            yield frame.decompress(data)
            data, frame = (frame.unused_data, None) if frame.eof else (b"", frame)
    if frame:
        raise EOFError("its last frame does not end")


# By a file's ending, what takes its stream and gives the decompressed one.
DECOMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
DECOMPRESSORS |= dict.fromkeys((".zst", ".zstd"), lambda stream: joined(_zstd_blocks(stream)))


@contextlib.contextmanager
def open_binary(path: Path) -> Iterator[BinaryIO]:
    """Opens a file, decompressing by its ending. Reading may raise `DAMAGE`."""
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(path, None, f"cannot be read ({error.strerror}).") from None
    with stream:
        decompress = DECOMPRESSORS.get(path.suffix.lower())
        yield decompress(stream) if decompress else stream


def marked_encoding(start: bytes) -> str | None:
    """What a byte order mark says. It overrules any encoding that was given."""
    return next((name for mark, name in _MARKS.items() if start.startswith(mark)), None)


def _escape(error: UnicodeError) -> tuple[str, int]:
    """Like `surrogateescape`, which refuses the low bytes that bad UTF-16 can have."""
    assert isinstance(error, UnicodeDecodeError)
    bad = error.object[error.start : error.end]
    return "".join(chr(0xDC80 | byte) for byte in bad), error.end


codecs.register_error("sensebeam.escape", _escape)


def decoded(stream: Any, encoding: str, newline: str | None = None) -> io.TextIOWrapper:
    """Bytes that do not decode become lone surrogates, so that their line can be named."""
    return io.TextIOWrapper(stream, encoding, "sensebeam.escape", newline)


def undecoded_line(text: str) -> int | None:
    """The first line, from 0, that has such a surrogate."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        return text.count("\n", 0, error.start)
    return None


def numbered_lines(path: Path, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its number from 1 and without its line ending."""
    number = 0
    with open_binary(path) as stream:
        try:
            encoding = marked_encoding(stream.peek(4)) or encoding  # type: ignore[attr-defined]
            for number, line in enumerate(decoded(stream, encoding), 1):
                if not line.isascii():
                    if undecoded_line(line) is not None:
                        raise InputError(path, number, f"is not valid {encoding.upper()}.")
                    line = line.removeprefix("\ufeff")  # files that were joined have several
                if line.strip():
                    yield number, line.removesuffix("\n")
        except DAMAGE as error:
            raise InputError(path, number + 1, f"is cut short or damaged ({error}).") from None


def saved_lines(path: Path) -> list[tuple[int, str]]:
    """`numbered_lines` of a small table, which a spreadsheet may have saved."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(path, None, "is a workbook. Save it as CSV.")
    try:
        return list(numbered_lines(path))
    except InputError:
        return list(numbered_lines(path, "cp1252"))  # Excel's plain "CSV"
