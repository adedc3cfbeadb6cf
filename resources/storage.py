"""Files by local path, or by the URL of any store that fsspec knows.

Paths are strings with forward slashes on every system, as `absolute` gives them.
"""

import contextlib
import io
import os
import re
import shutil
import stat
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from fnmatch import fnmatchcase
from functools import cache, reduce
from operator import attrgetter
from typing import IO, Any, NamedTuple

from sensebeam.errors import InputError, SensebeamError
from sensebeam.extras import install_command
from sensebeam.resources.stores import extra_for, for_fsspec

_TIME_KEYS = ("LastModified", "last_modified", "mtime", "modificationTime", "created")
_Globs = frozenset[tuple[str, ...]]  # what may be left of a glob, name by name
_WILDCARD = re.compile(r"[*?[]")
_BLOCK_BYTES = 4 << 20

_beam_flags: list[str] = []


class Stored(NamedTuple):
    path: str
    size: int
    changed: str  # differs once the file has been written to


def is_url(path: str) -> bool:
    return "://" in path and bool(re.match(r"[A-Za-z][\w+.-]+://", path))


def absolute(path: str | os.PathLike[str]) -> str:
    path = os.fspath(path).removeprefix("file://")
    if is_url(path):
        return path.rstrip("/")
    return os.path.abspath(os.path.expanduser(path)).replace(os.sep, "/")


def real(path: str) -> str:
    """One spelling for all the names of a file, for comparing them."""
    return path if is_url(path) else os.path.normcase(os.path.realpath(path)).replace(os.sep, "/")


def real_paths(paths: Iterable[str]) -> Iterator[str]:
    """`real` of each file. A folder is resolved once for all its files."""
    real_folder = cache(lambda folder: real(f"{folder}/").rstrip("/"))
    for path in paths:
        if is_url(path) or os.path.islink(path):
            yield real(path)
        else:
            folder, _, name = path.rpartition("/")
            yield f"{real_folder(folder)}/{os.path.normcase(name)}"


def use_beam_options(flags: Sequence[str]) -> None:
    """They hold endpoints and credentials. This is for one process: each worker must call it."""
    _beam_flags[:] = flags


@contextlib.contextmanager
def _reaching(url: str) -> Iterator[tuple[Any, str]]:
    """The file system, and the URL's name in it. Each client has errors, which become ours."""
    import fsspec

    try:
        spelt, settings = for_fsspec(url, tuple(_beam_flags))
        # Other processes write there, so a remembered listing would be stale.
        yield fsspec.url_to_fs(spelt, use_listings_cache=False, **settings)
    except Exception as error:
        if isinstance(error, ImportError) and (extra := extra_for(url)):
            raise SensebeamError(f"{url} needs `{install_command(extra)}`.") from None
        raise SensebeamError(f"{url} cannot be reached: {error}") from None


def local_file(path: str) -> Stored:
    try:
        status = os.stat(path)
    except OSError as error:
        raise InputError(path, None, f"cannot be read ({error.strerror}).") from None
    if not stat.S_ISREG(status.st_mode):
        raise InputError(path, None, "is a pipe or a device. Save its content to a file.")
    return Stored(path, status.st_size, f"{status.st_mtime_ns}/{status.st_ctime_ns}")


def _remote_file(url: str, details: dict[str, Any]) -> Stored:
    time: Any = next((details[key] for key in _TIME_KEYS if details.get(key)), "")
    time = time.timestamp() if isinstance(time, datetime) else time
    return Stored(url, details["size"], str(time))


def file_at(path: str) -> Stored | None:
    if not is_url(path):
        return local_file(path) if os.path.lexists(path) and not os.path.isdir(path) else None
    with _reaching(path) as (store, name), contextlib.suppress(FileNotFoundError):
        if (details := store.info(name))["type"] == "file":
            return _remote_file(path, details)
    return None


def _below(globs: _Globs, name: str) -> _Globs:
    """What is left to match inside `name`. An empty glob has matched, and takes all in a folder."""
    left: set[tuple[str, ...]] = set()
    for glob in globs:
        first = glob[0] if glob else "*"
        if first == "**":
            left |= _below(frozenset([glob[1:]]), name)
        may_match = first[0] == "." or name[:1] not in ("", ".")
        if may_match and (name == first or fnmatchcase(name, first)):
            left.add(glob if first == "**" else glob[1:])
    return frozenset(left)


def _walk(folder: str, globs: _Globs, above: set[str], seen: set[Any]) -> Iterator[Stored]:
    """Links can make a loop, or lead to one folder twice."""
    if (place := real(folder)) in above or (place, globs) in seen:
        return
    seen.add((place, globs))
    for entry in sorted(os.scandir(folder), key=attrgetter("name")):
        path, left = f"{folder.rstrip('/')}/{entry.name}", _below(globs, entry.name)
        if left and entry.is_dir():
            yield from _walk(path, left, above | {place}, seen)
        elif () in left:
            yield local_file(path)


def files_under(folder: str, glob: str = "") -> list[Stored]:
    """The files that the glob matches, and all in the folders that it matches.

    `**` is any number of folders, and no wildcard matches a hidden name. This holds on every
    store, whose own globs differ. With no glob, it is all the files. A missing folder has none.
    """
    globs = frozenset([tuple(filter(None, glob.split("/")))])
    if not is_url(folder):
        return sorted(_walk(folder, globs, set(), set())) if os.path.isdir(folder) else []
    found = {}
    start = _WILDCARD.split(glob)[0]  # which spares listing the rest of a large bucket
    narrowing = {"prefix": start} if start and extra_for(folder) else {}
    with _reaching(folder) as (store, name), contextlib.suppress(FileNotFoundError):
        found = store.find(name, detail=True, **narrowing)
    inner = {key[len(name) :].removeprefix("/"): key for key in found if key != name}
    return sorted(
        _remote_file(f"{folder}/{path}", found[key])
        for path, key in inner.items()
        if found[key]["type"] == "file" and () in reduce(_below, path.split("/"), globs)
    )


def folder_of_glob(pattern: str) -> str:
    """The part above its first wildcard."""
    return _WILDCARD.split(pattern)[0].rpartition("/")[0]


def files_matching(pattern: str) -> list[Stored]:
    """There are none if it has no wildcard."""
    if not _WILDCARD.search(pattern):
        return []
    folder = folder_of_glob(pattern)
    return files_under(folder if is_url(pattern) else f"{folder}/", pattern[len(folder) + 1 :])


class _RemoteFile(io.RawIOBase):
    """For reading. A failure of the network must never be taken for a damaged file."""

    def __init__(self, url: str) -> None:
        self._url = url
        with _reaching(url) as (store, name):
            self._file = store.open(name, "rb", block_size=_BLOCK_BYTES)

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._file.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        try:
            return self._file.readinto(buffer)
        except Exception as error:
            raise SensebeamError(f"{self._url} cannot be read: {error}") from None


def open_file(path: str) -> IO[bytes]:
    """The bytes as they are stored, seekable."""
    return io.BufferedReader(_RemoteFile(path)) if is_url(path) else open(path, "rb")


def read_bytes(path: str) -> bytes:
    with open_file(path) as stream:
        return stream.read()


@contextlib.contextmanager
def creating(path: str, drafts: str | None = None) -> Iterator[IO[bytes]]:
    """A file that appears, whole, only if the block ends well and wrote something.

    Until then a local one is hidden in `drafts`, by default its own folder.
    """
    folder = tempfile.gettempdir() if is_url(path) else os.path.dirname(path) or "."
    drafts = folder if is_url(path) else drafts or folder
    for needed in (drafts, folder):
        os.makedirs(needed, exist_ok=True)
    name = f"{drafts}/.{uuid.uuid4().hex}.draft"
    try:
        with open(name, "w+b") as draft:
            yield draft
            if not draft.tell():
                return
            draft.flush()
            os.fsync(draft.fileno())
        (_upload if is_url(path) else os.replace)(name, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.remove(name)


def _upload(draft: str, url: str) -> None:
    """Never through a stream, since closing one that was interrupted commits what it holds."""
    with _reaching(url) as (store, name):
        if extra_for(url):  # an object store shows an object once the upload is complete
            store.put_file(draft, name)
            return
        folder = name.rpartition("/")[0]
        store.makedirs(folder, exist_ok=True)
        store.put_file(draft, hidden := f"{folder}/{os.path.basename(draft)}")
        _delete_file(url)  # HDFS does not rename over a file
        store.mv(hidden, name)


def write_bytes(path: str, content: bytes, drafts: str | None = None) -> None:
    with creating(path, drafts) as stream:
        stream.write(content)


def move(path: str, target: str) -> None:
    """Within one disk or store, and only if there is such a file."""
    if not file_at(path):
        return
    if is_url(path):
        with _reaching(target) as (_, new_name), _reaching(path) as (store, name):
            if not extra_for(path):
                store.makedirs(new_name.rpartition("/")[0], exist_ok=True)
            store.cp_file(name, new_name)  # `mv` would take the name for a glob
        _delete_file(path)
    else:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        os.replace(path, target)


def _delete_file(path: str) -> None:
    if is_url(path):
        with _reaching(path) as (store, name), contextlib.suppress(FileNotFoundError):
            store.rm_file(name)  # `rm` would take the name for a glob
    else:
        with contextlib.suppress(FileNotFoundError):
            os.remove(path)


def delete(paths: Sequence[str]) -> None:
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(_delete_file, paths))


def delete_folder(folder: str) -> None:
    if is_url(folder):
        delete([file.path for file in files_under(folder)])
    elif os.path.isdir(folder):
        shutil.rmtree(folder)
