"""Finds the corpora and models of NLTK's data package, and spaCy's English model."""

import os
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from sensebeam.errors import InputError, SensebeamError
from sensebeam.home import Home


def own_nltk_data(home: Home) -> Path:
    return home.sources / "nltk_data"


def _roots(home: Home) -> Iterator[Path]:
    """The home's folder, then those of `nltk.data.path`, which takes a second to import."""
    yield own_nltk_data(home)
    named = os.environ.get("NLTK_DATA", "").split(os.pathsep)
    yield from (Path(folder).expanduser() for folder in named if folder)
    if sys.platform == "win32":
        systems = [os.environ.get("APPDATA", "C:\\"), "C:\\", "D:\\", "E:\\"]
    else:
        systems = ["/usr/share", "/usr/local/share", "/usr/lib", "/usr/local/lib"]
    for parent in ("~", sys.prefix, f"{sys.prefix}/share", f"{sys.prefix}/lib", *systems):
        yield Path(parent, "nltk_data").expanduser()


def find_package(package: str, home: Home) -> Path | None:
    """The folder of a package such as `corpora/semcor`. A zipped one is unpacked into the home."""
    for root in _roots(home):
        if os.path.isdir(root / package):
            return root / package
        if os.path.isfile(archive := root / f"{package}.zip"):
            return _unzip(archive, own_nltk_data(home) / package)
    return None


def _unzip(archive: Path, folder: Path) -> Path:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as draft:
        try:
            with zipfile.ZipFile(archive) as members:
                members.extractall(draft)  # which keeps every member inside `draft`
            Path(draft, folder.name).rename(folder)
        except (zipfile.BadZipFile, FileNotFoundError) as error:
            cause = f"is not a whole NLTK package ({error}). Delete it and run `sensebeam fetch`."
            raise InputError(archive, None, cause) from None
    return folder


def find_corpus(name: str, home: Home) -> Path | None:
    return find_package(f"corpora/{name}", home)


def corpus_folder(name: str, home: Home) -> Path:
    """The folder of a corpus such as `wordnet`, `semcor`, `verbnet3` or `reuters`."""
    return _required(find_corpus(name, home), f"NLTK's corpus '{name}'")


def model_folder(name: str, home: Home) -> Path:
    """The folder of one of NLTK's models, such as `word2vec_sample`."""
    return _required(find_package(f"models/{name}", home), f"NLTK's model '{name}'")


def _required(folder: Path | None, what: str) -> Path:
    if folder is None:
        raise SensebeamError(f"{what} is missing. Run `sensebeam fetch`.")
    return folder
