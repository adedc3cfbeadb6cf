"""A pack's file: a ZIP archive of an index, compressed files, and texts that anyone can read.

The archive's comment, which ends the file, is the SHA-256 of all that comes before it.
"""

import hashlib
import io
import json
import re
import zipfile
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from sensebeam.checksums import sha256_of
from sensebeam.errors import InputError
from sensebeam.progress import bar

FORMAT_VERSION = 1
_INDEX = "sensebeam-pack.json"  # the first member, so its name starts every pack
_NAME_AT = 30  # in a ZIP member's header
_DIGEST_BYTES = 64
_LEVEL = 9
_WIDTHS, _SAMPLE_BYTES = (1, 2, 4, 8), 1 << 19
_PLAIN_NAME = re.compile(r"[\w+-][\w.+-]*")


def is_pack(stream: IO[bytes]) -> bool:
    """Whether it starts as one."""
    stream.seek(_NAME_AT)
    return stream.read(len(_INDEX)) == _INDEX.encode()


def is_plain_name(name: str) -> bool:
    """Whether, as a file's name, it can lead nowhere else on any system."""
    return bool(_PLAIN_NAME.fullmatch(name))


def _transposed(content: Any, rows: int, columns: int) -> bytes:
    """What is left over stays at the end."""
    values = np.frombuffer(content, np.uint8)
    matrix, rest = np.split(values, [rows * columns])
    return matrix.reshape(rows, columns).T.tobytes() + rest.tobytes()


def compress(content: bytes) -> bytes:
    """A byte for the width of its numbers, then zstd of all their first bytes, second bytes...

    Bytes of one significance are alike, so they compress better together.
    """

    def packed(part: bytes, width: int, level: int) -> bytes:
        planes = _transposed(part, len(part) // width, width)
        return pa.Codec("zstd", level).compress(planes, asbytes=True)

    sample = content[len(content) // 2 :][:_SAMPLE_BYTES]
    width = min(_WIDTHS, key=lambda width: len(packed(sample, width, 3)))
    return bytes([width]) + packed(content, width, _LEVEL)


def decompress(packed: bytes, size: int) -> bytes:
    planes = pa.decompress(memoryview(packed)[1:], size, "zstd")
    return _transposed(planes, packed[0], size // packed[0])


def write_pack(
    stream: IO[bytes], about: Any, files: Mapping[str, Path], texts: Mapping[str, str]
) -> None:
    """The same content gives the same bytes. The stream must be readable too."""
    sizes = {name: path.stat().st_size for name, path in files.items()}
    index = {"format_version": FORMAT_VERSION, "about": about, "sizes": sizes}
    with zipfile.ZipFile(stream, "w") as archive, ThreadPoolExecutor(4) as pool:
        for name, text in {_INDEX: json.dumps(index, indent=2), **texts}.items():
            archive.writestr(zipfile.ZipInfo(name), text)
        packed = pool.map(lambda path: compress(path.read_bytes()), files.values())
        for name, content in zip(bar(files, "Packing", unit="file"), packed, strict=True):
            archive.writestr(zipfile.ZipInfo(name), content)
        archive.comment = bytes(_DIGEST_BYTES)
    stream.truncate(stream.seek(-_DIGEST_BYTES, io.SEEK_END))
    stream.write(sha256_of(stream).encode())


class Pack:
    """Read into memory and checked whole, so what is unpacked is what was checked."""

    def __init__(self, stream: IO[bytes], name: str, sha256: str = "") -> None:
        self.name = name
        if not is_pack(stream):
            raise self.error("is not a file that `sensebeam pack` wrote.")
        stream.seek(0)
        content = stream.read()
        digest = hashlib.sha256(memoryview(content)[:-_DIGEST_BYTES])
        if digest.hexdigest().encode() != content[-_DIGEST_BYTES:]:
            raise self.error("is cut short or altered. Get it again.")
        digest.update(content[-_DIGEST_BYTES:])
        if sha256.lower() not in ("", digest.hexdigest()):
            raise self.error(f"has the SHA-256 {digest.hexdigest()}, not {sha256}.")
        with self.reading():
            self._archive = zipfile.ZipFile(io.BytesIO(content))
            index = json.loads(self._archive.read(_INDEX))
            if index["format_version"] != FORMAT_VERSION:
                raise self.error("was packed by another release of sensebeam. Ask for a new pack.")
            self.about, self.sizes = index["about"], index["sizes"]
            for member in (*self._archive.namelist(), *self.sizes):
                if not all(map(is_plain_name, member.split("/"))):
                    raise self.error(f"names {member!r}, which may lie outside the home.")

    def error(self, cause: str) -> InputError:
        return InputError(self.name, None, cause)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """For what trusts the pack's structure: a sound checksum does not show who wrote it."""
        try:
            yield
        except Exception as error:  # a wrong structure raises errors of any kind
            if isinstance(error, InputError) or getattr(error, "errno", None):
                raise
            raise self.error(f"is not as `sensebeam pack` writes it ({error!r}).") from None

    def file(self, name: str) -> bytes:
        return decompress(self._archive.read(name), self.sizes[name])

    def texts(self) -> dict[str, str]:
        names = (name for name in self._archive.namelist()[1:] if name not in self.sizes)
        return {name: self._archive.read(name).decode() for name in names}
