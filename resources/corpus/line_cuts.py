"""Cuts a file whose records are single lines, a block of bytes at a time.

Workers wait for the cutting, and `LineFormat.cut` takes microseconds a record. It stays the
reference, and takes the files that this gives up on.
"""

import hashlib
from collections.abc import Iterator

import numpy as np

from sensebeam.arrays import Array
from sensebeam.lines import marked_encoding
from sensebeam.resources.corpus.documents import BadRecord
from sensebeam.resources.corpus.input_format import CorpusFile, FilePiece
from sensebeam.resources.corpus.streams import ChunkWriter, open_bytes

_BLOCK_BYTES = 1 << 18


class _Unusual(Exception):
    """The file is not UTF-8, or has a line that is too long or ends in a lone carriage return."""


def _blocks(file: CorpusFile, longest: int) -> Iterator[tuple[bytes, Array]]:
    """Runs of whole lines, each with the offsets that cut it into lines."""
    with open_bytes(file) as stream:
        if marked_encoding(stream.peek(4)) not in (None, "utf-8"):
            raise _Unusual
        while block := stream.read(_BLOCK_BYTES) + stream.readline(longest + 1):
            ends = np.flatnonzero(np.frombuffer(block, np.uint8)[:-1] == ord("\n")) + 1
            offsets = np.concatenate([[0], ends, [len(block)]])
            has_lone_return = b"\r" in block and block.count(b"\r") != block.count(b"\r\n")
            if has_lone_return or np.diff(offsets).max() > longest:
                raise _Unusual
            yield block, offsets


def _filled_lines(block: bytes, offsets: Array) -> Array:
    """The positions of those that are not blank. Most show it by their first byte."""
    first = np.frombuffer(block, np.uint8)[offsets[:-1]]
    filled = (first > ord(" ")) & (first <= ord("~"))
    for line in np.flatnonzero(~filled).tolist():
        text = block[offsets[line] : offsets[line + 1]].decode("utf-8-sig", "replace")
        filled[line] = bool(text.strip())
    return np.flatnonzero(filled)


def _pieces(
    file: CorpusFile, size: int, longest: int, writer: ChunkWriter | None
) -> Iterator[FilePiece]:
    piece, content = FilePiece(file, 0), hashlib.sha256()
    top = lines = seen = 0  # the bytes, lines and records before the block

    def ended(offset: int, records: int) -> FilePiece:
        content.update(f" {piece.lines_before}".encode())
        weight, count = offset - piece.offset, records - piece.first
        return piece._replace(weight=weight, records=count, digest=content.hexdigest())

    for block, offsets in _blocks(file, longest):
        filled = _filled_lines(block, offsets)
        starts, hashed = top + offsets[filled], 0
        # No piece is empty, however many blank lines the file starts with.
        while (at := max(int(starts.searchsorted(piece.offset + size)), 1 - seen)) < len(starts):
            offset = int(starts[at])
            content.update(block[hashed : offset - top])
            yield ended(offset, seen + at)
            piece = FilePiece(file, 0, seen + at, None, offset, lines + int(filled[at]))
            content, hashed = hashlib.sha256(), offset - top
        content.update(block[hashed:])
        top, lines, seen = top + len(block), lines + len(offsets) - 1, seen + len(filled)
        if writer:
            writer.write(block)
    if writer:
        writer.flush()
    yield ended(top, seen)


def cut_lines(
    file: CorpusFile, size: int, longest: int, writer: ChunkWriter | None
) -> list[FilePiece] | None:
    """None for a file that is damaged or unusual. `longest` is a line's limit."""
    try:
        return list(_pieces(file, size, longest, writer))
    except (_Unusual, BadRecord):
        return None
