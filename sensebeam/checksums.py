"""SHA-256 of files."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any


def sha256_of(file: Any) -> str:
    """Of a path, or of a binary stream from its start. The stream is left at its end."""
    if isinstance(file, str | Path):
        with open(file, "rb", buffering=0) as stream:
            return sha256_of(stream)
    file.seek(0)
    digest = hashlib.sha256()  # `file_digest` takes twice as long over a small file
    while block := file.read(1 << 18):
        digest.update(block)
    return digest.hexdigest()


def combined(digests: Iterable[str]) -> str:
    return hashlib.sha256(b"".join(map(bytes.fromhex, digests))).hexdigest()


def checksum(paths: Iterable[Path]) -> str:
    """Over the content of these files and of all files in these folders."""
    files = (f for path in paths for f in (sorted(path.rglob("*")) if path.is_dir() else [path]))
    return combined(sha256_of(file) for file in files if file.is_file())
