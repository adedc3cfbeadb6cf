"""Finds and reads sense-tagged corpora for training: SemCor's, unified XML and corrections."""

from pathlib import Path

import pyarrow as pa

from sensebeam.errors import InputError, SensebeamError
from sensebeam.lines import numbered_lines
from sensebeam.resources.tagged.corrected_text import read_corrected_text
from sensebeam.resources.tagged.semcor import read_semcor
from sensebeam.resources.tagged.unified import read_unified

_UNIFIED, _SEMCOR = "<corpus", "<context"
_HEAD_LINES = 50
# A file that is named may have any ending but .xml.
_CORRECTIONS = (".csv", ".tsv", ".xlsx", ".conllu")


def _root(path: Path) -> str | None:
    if path.suffix.lower() in _CORRECTIONS:
        return None
    for number, line in numbered_lines(path, "latin-1"):
        if found := next((root for root in (_UNIFIED, _SEMCOR) if root in line), None):
            return found
        if number > _HEAD_LINES:
            break
    return None


def _key_file(path: Path) -> Path:
    stem = path.name.partition(".xml")[0].removesuffix(".data")
    names = [f"{stem}.gold.key.txt", f"{stem}.key.txt", f"{stem}.key"]
    for name in names:
        if path.with_name(name).is_file():
            return path.with_name(name)
    raise InputError(path, None, f"has no key beside it. Name the key file {names[0]}.")


def corpus_files(path: Path) -> list[list[Path]]:
    """The corpus files at or under a path, each with its key file if it has one.

    A folder's tables are taken for corrections only if it holds no XML or SGML corpus.
    """
    if not path.exists():
        raise SensebeamError(
            f"The corpus {path} is gone. Name it again with --corpus, or pass --semcor-only."
        )
    files = sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]
    roots = {
        file: _root(file) for file in files if file.suffix not in (".dtd", ".txt") or file == path
    }
    found = [
        [file, _key_file(file)] if root == _UNIFIED else [file]
        for file, root in roots.items()
        if root
    ]
    if not found and path.suffix.lower() != ".xml":
        found = [[file] for file in files if file == path or file.suffix.lower() in _CORRECTIONS]
    if not found:
        raise InputError(path, None, "holds no unified XML, SemCor's tag files or corrections.")
    return found


def read_tagged_corpus(home: Path, path: Path, key: Path | None = None) -> pa.Table:
    if key:
        return read_unified(path, key)
    return read_semcor(path) if _root(path) else read_corrected_text(path, home)
