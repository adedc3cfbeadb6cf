"""Finds a corpus's files and their formats, and fingerprints them."""

import contextlib
import hashlib
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from typing import Any

from sensebeam.checksums import sha256_of
from sensebeam.errors import InputError, SensebeamError
from sensebeam.lines import DECOMPRESSORS
from sensebeam.progress import bar
from sensebeam.resources import storage
from sensebeam.resources.corpus.archives import is_archive, list_members
from sensebeam.resources.corpus.formats import format_named, format_names
from sensebeam.resources.corpus.input_format import CorpusFile, Member
from sensebeam.resources.corpus.not_data import classify, left_out_by_first_release
from sensebeam.resources.corpus.options import InputOptions
from sensebeam.resources.corpus.path_fields import path_fields
from sensebeam.resources.storage import Stored

_OTHER_ARCHIVES = (".7z", ".rar")
STANDARD_INPUT = "-"


@dataclass(frozen=True)
class Corpus:
    inputs: tuple[str, ...]  # as given, but absolute
    reading: InputOptions
    files: tuple[CorpusFile, ...]
    left_out: tuple[str, ...] = ()

    @cached_property
    def stamp(self) -> str:
        """Quick to find. It changes with the content, but also when a file is copied or touched."""
        return _digest(f"{file.path} {file.size} {file.changed}" for file in self.files)

    def fingerprint(self, known: Mapping[str, str]) -> str:
        """Of the files' names and content. `known` has earlier answers, by stamp."""
        return known.get(self.stamp) or _digest(map(_digest, _groups(self.identities)))

    @cached_property
    def identities(self) -> list[str]:
        """Each file's name, with what stands for its content."""
        stored = list(dict.fromkeys(file.stored for file in self.files))
        total = sum(file.size for file in stored)
        with bar(None, "Checking the input", total=total, unit="B", unit_scale=True) as progress:

            def identify(file: Stored) -> str:
                progress.update(file.size)
                if storage.is_url(file.path):  # a store sets the time of writing itself
                    return f"{file.size} {file.changed}"
                return sha256_of(file.path)

            with ThreadPoolExecutor(4) as pool:
                found = pool.map(lambda files: list(map(identify, files)), _groups(stored))
                content = dict(zip(stored, chain.from_iterable(found), strict=True))
        return [f"{file.name} {content[file.stored]}" for file in self.files]


def _groups(items: list[Any]) -> list[list[Any]]:
    return [items[start : start + 32] for start in range(0, len(items), 32)]


def _digest(lines: Iterable[str]) -> str:
    return hashlib.sha256(os.fsencode("\n".join(lines))).hexdigest()[:16]


def find_corpus(
    inputs: Sequence[str], reading: InputOptions, output: str | None = None, tidy: bool = True
) -> Corpus:
    """Each file once, however often it is named, and none that a run wrote into `output`.

    Without `tidy`, the files are those that the first release found.
    """
    if STANDARD_INPUT in inputs:
        raise SensebeamError("Only tag-corpus reads standard input, and then as its only INPUT.")
    inputs = tuple(map(storage.absolute, inputs))
    found: dict[str, Stored] = {}
    folders, left_out = [], set[tuple[str, str]]()
    own = (f"{storage.real(output)}/",) if output else ()
    for name in inputs:
        folder, files = _expand(name)
        if f"{storage.real(folder or '/')}/".startswith(own) and "/_sensebeam/" not in name:
            raise InputError(name, None, "is in the output folder. Choose another --output.")
        kinds: dict[str | None, dict[str, Stored]] = defaultdict(dict)
        for file, real in zip(files, storage.real_paths(f.path for f in files), strict=True):
            kind, shown = (None, name) if file.path == name else classify(file.path, folder)
            if not tidy:
                if not (real.startswith(own) or left_out_by_first_release(file.path)):
                    kinds[None][real] = file
            elif not (kind in ("shard", "bookkeeping") and real.startswith(own)):
                kinds[kind][real] = file
                if kind:
                    left_out.add((real, shown))
        # Where there is nothing else, an earlier output or the READMEs are what was meant.
        if not (usable := kinds[None] or kinds["shard"] or kinds["note"]):
            raise InputError(name, None, "holds no file." if folder == name else "matches no file.")
        found |= {real: file for real, file in usable.items() if real not in found}
        folders.append(folder + "/")
    root = os.path.commonprefix(folders).rpartition("/")[0] + "/"  # noqa: RUF071 (URLs too)
    described = []
    for file in sorted(found.values()):
        if is_archive(file.path):
            described += _members(file, root, reading, left_out)
        else:
            described.append(_describe(file, root, reading))
    if reading.path_fields:
        for each in described:
            path_fields(each, reading.path_fields)  # so that a misfit is refused before the run
    _check_options(reading, {file.format for file in described})
    names = sorted({shown for real, shown in left_out if real not in found})
    return Corpus(
        inputs, reading, tuple(described), tuple(_printable(name, root) for name in names)
    )


def find_recorded(
    inputs: Sequence[str], reading: InputOptions, output: str, known: Mapping[str, str]
) -> Corpus:
    """For a run that `output` holds already, which the first release may have begun."""
    corpus = find_corpus(inputs, reading, output)
    if known and corpus.fingerprint(known) not in known.values():
        with contextlib.suppress(InputError):
            old = find_corpus(inputs, reading, output, tidy=False)
            if old.files != corpus.files and old.fingerprint(known) in known.values():
                return old
    return corpus


def _expand(name: str) -> tuple[str, list[Stored]]:
    """The folder that an input is in, and its files. A name that exists is never a glob."""
    if file := storage.file_at(name):
        return posixpath.dirname(name), [file]
    if (files := storage.files_under(name)) or os.path.isdir(name):
        return name, files
    if not re.search(r"[*?[]", name):
        raise InputError(name, None, "does not exist.")
    return storage.folder_of_glob(name), storage.files_matching(name)


@cache
def _format_of(ending: str) -> str | None:
    return next((name for name in format_names() if ending in format_named(name).endings), None)


def _endings(path: str) -> tuple[str, str | None]:
    """The format's and the compression's."""
    stem, ending = posixpath.splitext(path.lower())
    return (posixpath.splitext(stem)[1], ending) if ending in DECOMPRESSORS else (ending, None)


def _members(
    archive: Stored, root: str, reading: InputOptions, left_out: set[tuple[str, str]]
) -> list[CorpusFile]:
    """No glob reaches into an archive, so a member of no known format is left out, and named."""
    files = []
    for file, member in list_members(archive):
        kind, shown = classify(file.path, archive.path, may_open=False)
        if not kind and is_archive(file.path):
            raise InputError(file.path, None, "is an archive in an archive. Unpack the outer one.")
        if kind or not member or not (reading.input_format or _format_of(_endings(file.path)[0])):
            left_out.add((file.path, shown))
        else:
            files.append(_describe(file, root, reading, member))
    if not files:
        raise InputError(
            archive.path, None, "holds no file of a known format. Give --input-format."
        )
    return files


def _describe(
    file: Stored, root: str, reading: InputOptions, member: Member | None = None
) -> CorpusFile:
    ending, compression = _endings(file.path)
    if ending in _OTHER_ARCHIVES:
        raise InputError(file.path, None, "is an archive. Unpack it, and give the folder.")
    if not (format_name := reading.input_format or _format_of(ending)):
        raise InputError(
            file.path,
            None,
            f"the ending {ending} names no format that can be read. Give --input-format, "
            "or leave the file out with a glob such as 'corpus/**/*.txt'.",
        )
    if compression and format_named(format_name).compresses_itself:
        raise InputError(file.path, None, f"{format_name} compresses itself. Decompress the file.")
    return CorpusFile(*file, _printable(file.path, root), format_name, compression, member)


def _printable(path: str, root: str) -> str:
    return os.fsencode(path.removeprefix(root)).decode(errors="backslashreplace")


def _check_options(reading: InputOptions, formats: set[str]) -> None:
    if reading.select and not any(format_named(name).selects for name in formats):
        raise SensebeamError("--select is for XML files, and the input has none.")
    if (unit := reading.unit) != "file" and not any(
        unit in format_named(name).units for name in formats
    ):
        known = ", ".join(name for name in format_names() if unit in format_named(name).units)
        raise SensebeamError(f"--unit {unit} is for {known} files, and the input has none.")
