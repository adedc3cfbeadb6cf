"""Downloads sources into the home. What is already at hand is not downloaded again."""

import json
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock

from sensebeam.checksums import sha256_of
from sensebeam.errors import InputError, SensebeamError
from sensebeam.home import Home
from sensebeam.progress import say
from sensebeam.resources.fetch import catalogue
from sensebeam.resources.fetch.archives import extract, make_folder
from sensebeam.resources.fetch.catalogue import CATALOGUE, CondaPackage, RemoteFile, remote_files
from sensebeam.resources.fetch.download import download, git_blob_hash, gunzipped_sha256
from sensebeam.resources.fetch.nltk_data import find_package, own_nltk_data
from sensebeam.text.spacy_model import MODEL, find_spacy

_CORPORA = (
    *("wordnet", "wordnet31", "semcor", "verbnet3", "treebank", "reuters", "gutenberg"),
    *("webtext", "abc", "movie_reviews", "product_reviews_1", "product_reviews_2", "state_union"),
    *("masc_tagged", "europarl_raw", "udhr2", "names"),
)
NLTK_PACKAGES = (*(f"corpora/{name}" for name in _CORPORA), "models/word2vec_sample")


@contextmanager
def _workspace(home: Home, name: str) -> Iterator[Path]:
    """A folder that is kept after a failure, so that the next run carries on."""
    make_folder(home.sources)
    folder = home.sources / f".{name}.download"
    with FileLock(folder.with_suffix(".lock")):
        yield folder
        shutil.rmtree(folder, ignore_errors=True)


def _unpack(
    archive: Path,
    place_of: Callable[[str], str | None],
    places: Sequence[str],
    target: Path,
    unpacked_bytes: int | None = None,
) -> None:
    """Each of `places` appears under `target` whole or not at all."""
    draft = archive.with_name("unpacked")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        extract(archive, draft, place_of, unpacked_bytes)
        if missing := [place for place in places if not (draft / place).exists()]:
            raise InputError(archive, None, f"does not hold {missing[0]}.")
    except InputError:
        archive.unlink()  # so that the next run downloads it again
        raise
    for place in places:
        make_folder((target / place).parent)
        shutil.rmtree(target / place, ignore_errors=True)  # the remains of an unusable copy
        (draft / place).replace(target / place)


def _fetch_package(package: CondaPackage, members: dict[str, str], work: Path, into: Path) -> None:
    """`members` gives a place under `into` for each of the package's folders that is wanted."""
    from rattler import Channel

    def place_of(name: str) -> str | None:
        found = (folder for folder in members if name.startswith(folder))
        return next((f"{members[folder]}/{name.removeprefix(folder)}" for folder in found), None)

    channel = os.environ.get("SENSEBEAM_MIRROR") or Channel("conda-forge").base_url
    archive = work / Path(package.path).name
    say(f"Downloading {archive.name} from {urlsplit(channel).hostname}")
    download(f"{channel.rstrip('/')}/{package.path}", archive, package.sha256)
    _unpack(archive, place_of, list(members.values()), into, package.unpacked_bytes)


def fetch_defaults(home: Home, corpora: Sequence[str] = ()) -> None:
    """Gets NLTK's data, with these further corpora, unless the user has it."""
    data, wanted = catalogue.NLTK_DATA, [*NLTK_PACKAGES, *(f"corpora/{name}" for name in corpora)]
    with _workspace(home, "defaults") as work:
        if missing := [name for name in wanted if find_package(name, home) is None]:
            members = {f"{data.prefix}{name}/": name for name in missing}
            _fetch_package(data, members, work, own_nltk_data(home))


def fetch_spacy(home: Home) -> None:
    """Gets spaCy's model, unless the user has it."""
    with _workspace(home, "spacy") as work:
        if find_spacy(home) is None:
            model = catalogue.SPACY_MODEL
            _fetch_package(model, {model.prefix: MODEL}, work, home.sources)


@contextmanager
def fetched_package(home: Home, package: CondaPackage) -> Iterator[Path]:
    """A folder of its members, which lasts as long as the block."""
    with _workspace(home, Path(package.path).stem) as work:
        _fetch_package(package, {package.prefix: "members"}, work, work)
        yield work / "members"


def fetch_sources(
    home: Home, names: Sequence[str], files: Sequence[RemoteFile] | None = None
) -> None:
    """Gets these optional sources, and those that they need to be mapped to WordNet 3.0."""
    if unknown := [name for name in names if name not in CATALOGUE]:
        raise SensebeamError(f"Unknown source {unknown[0]!r}. Choose from {', '.join(CATALOGUE)}.")
    files = remote_files() if files is None else files
    for name in dict.fromkeys(needed for n in names for needed in (n, *CATALOGUE[n].needs)):
        source = CATALOGUE[name]
        target = home.sources / source.folder
        with _workspace(home, name) as folder:
            for file in (file for file in files if file.source == name):
                _fetch_file(file, folder, target)
        say(f"{source.title} is in {target}. Licence: {source.licence}.")


def _listed_hash(file: RemoteFile, folder: Path) -> str:
    download(str(file.git_tree), listing := folder / "tree.json", None)
    try:
        blobs = json.loads(listing.read_bytes())["tree"]
        return {blob["path"]: blob["sha"] for blob in blobs}[file.path]
    except (ValueError, LookupError, TypeError):
        hint = f"Get {file.url} yourself and use --sources."
        raise SensebeamError(f"{file.git_tree} does not list {file.path}. {hint}") from None
    finally:
        listing.unlink()


def _fetch_file(file: RemoteFile, folder: Path, target: Path) -> None:
    places = {member: f"{file.path}/{member}" for member in file.members}
    if places and all((target / place).is_file() for place in places.values()):
        return
    if file.git_tree:
        if not (target / file.path).is_file():
            download(file.url, target / file.path, _listed_hash(file, folder), git_blob_hash)
        return
    if file.sha256 is None:
        say(f"No checksum is on record for {file.url}: it is taken on the strength of HTTPS.")
    if not places:
        digest = gunzipped_sha256 if file.path.endswith(".gz") and not file.as_sent else sha256_of
        download(file.url, target / file.path, file.sha256, digest)
        return
    archive = folder / file.url.rpartition("/")[2]
    download(file.url, archive, file.sha256)
    _unpack(archive, lambda name: places.get(Path(name).name), list(places.values()), target)
