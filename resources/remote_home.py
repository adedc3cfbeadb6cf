"""A home in an object store, copied to each machine that needs it, once."""

import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath

import platformdirs
from filelock import FileLock

from sensebeam.errors import SensebeamError
from sensebeam.home import LEXICONS, Home
from sensebeam.options import WN30
from sensebeam.parts import MANIFEST
from sensebeam.progress import bar
from sensebeam.resources import storage

_FOR_TAGGING = ("lexicon/", "graph/", "models/", "sources/en_core_web_sm/")


def open_home(location: str | None, lexicon: str = WN30) -> Home:
    """A folder as it is, or a URL's copy, with that lexicon, in the user's cache folder."""
    if not (location and storage.is_url(location)):
        return Home(location)
    url = storage.absolute(location)
    files = {file.path.removeprefix(f"{url}/"): file for file in storage.files_under(url)}
    wanted = (*_FOR_TAGGING, f"{LEXICONS}/{lexicon}/")
    files = {name: file for name, file in files.items() if name.startswith(wanted)}
    if f"lexicon/{MANIFEST}" not in files:
        raise SensebeamError(f"{url} holds no home. Copy a built one there.")
    # Any upload changes the name, so a stale copy is never used.
    version = hashlib.sha256(repr(list(files.values())).encode()).hexdigest()[:16]
    copy = Path(platformdirs.user_cache_dir("sensebeam"), "copies", version)
    copy.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{copy}.lock"):
        if not copy.exists():
            draft = copy.with_suffix(".draft")
            with ThreadPoolExecutor(4) as pool:
                done = pool.map(lambda name: _download(files[name].path, draft, name), files)
                list(bar(done, "Copying the home", total=len(files), unit="file"))
            draft.rename(copy)
    return Home(copy)


def _download(url: str, folder: Path, name: str) -> None:
    if ".." in PurePosixPath(name).parts or "\\" in name:
        raise SensebeamError(f"{url} has a name that leads out of the home.")
    target = folder / name
    target.parent.mkdir(parents=True, exist_ok=True)
    with storage.open_file(url) as source, target.open("wb") as stream:
        shutil.copyfileobj(source, stream)
