"""Installs a pack in a home. All of it is checked before any part is replaced."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from sensebeam.errors import NotBuiltError, SensebeamError
from sensebeam.home import LEXICONS, PARTS, Home, full_name, is_of_this_release
from sensebeam.methods import DEFAULT_METHOD
from sensebeam.options import ENGLISH, WN30
from sensebeam.parts import Draft, Part, describe_content, publishing
from sensebeam.progress import bar, say
from sensebeam.resources import storage
from sensebeam.resources.fetch.catalogue import CATALOGUE
from sensebeam.resources.fetch.download import download
from sensebeam.resources.packs import licences
from sensebeam.resources.packs.archive import Pack, is_plain_name

Manifests = Mapping[str, dict[str, Any]]  # by `LEXICON/PART`


def install_pack(home: Home, location: str) -> None:
    """`location` is a file or a URL, and may end in `#sha256=HEX`. Other parts stay."""
    home, pack = home.root, _open(location)
    with pack.reading():
        manifests = _manifests(pack)
        notices = {Path(name).name: text for name, text in pack.texts().items() if "/" in name}
        needed = sum(pack.sizes.values())
    new = {key: each for key, each in manifests.items() if not _has_already(home, key, each)}
    _refuse_to_displace(home, new)
    home.path.mkdir(parents=True, exist_ok=True)
    if new and needed > shutil.disk_usage(home.path).free:
        raise pack.error(f"needs {needed / 1e6:,.0f} MB, and the disk of {home.path} has less.")
    with ExitStack() as drafts:
        for key in bar(sorted(new), "Unpacking", unit="part"):
            owner, name = _owner(home, key)
            draft = drafts.enter_context(publishing(owner.place(name)))
            with pack.reading():
                _unpack(pack, key, new[key], draft)
    for name, text in notices.items():
        with storage.creating(str(home.path / licences.FOLDER / name)) as stream:
            stream.write(text.encode())
    for key in _local_parts(home):
        owner, name = _owner(home, key)
        try:
            owner.open(name)
        except NotBuiltError as error:  # it was built on a part that has been replaced
            say(str(error))


def is_sound_and_packed(home: Home) -> bool:
    """Whether packs gave it all its parts, and none needs mending."""
    keys = list(_local_parts(home.root))
    return bool(keys) and all(home.is_packed(key) and not home.problem(key) for key in keys)


def _open(location: str) -> Pack:
    location, pinned, sha256 = location.partition("#sha256=")
    if pinned and not sha256:
        raise SensebeamError("`#sha256=` has no checksum after it.")
    if location.lower().startswith(("http://", "https://")):
        name = Path(urlsplit(location).path).name  # the rest may hold a password
        with tempfile.TemporaryDirectory() as folder:
            download(location, path := Path(folder, "pack"), None)
            with path.open("rb") as stream:
                return Pack(stream, name, sha256)
    if not storage.file_at(location := storage.absolute(location)):
        raise SensebeamError(f"{location} is not a file. Name one that `sensebeam pack` wrote.")
    with storage.open_file(location) as stream:
        return Pack(stream, location, sha256)


def _manifests(pack: Pack) -> Manifests:
    """Refused unless they make a home that this release can use."""
    manifests = pack.about["parts"]
    if f"{WN30}/{DEFAULT_METHOD}" not in manifests:
        raise pack.error(f"has no '{DEFAULT_METHOD}'. Ask for a new pack.")
    for key, manifest in manifests.items():
        lexicon, _, name = key.partition("/")
        if not (is_plain_name(lexicon) and is_plain_name(name)):
            raise pack.error(f"names {key!r}, which may lie outside the home.")
        if not is_of_this_release(name, manifest):
            raise pack.error(
                f"has a '{name}' that another release of sensebeam built "
                f"({pack.about['release']}). Install that release, or ask for a new pack."
            )
        for needed, fingerprint in manifest["built_from"].items():
            if manifests[full_name(needed, lexicon)]["fingerprint"] != fingerprint:
                raise pack.error(f"has a '{name}' that was built on another '{needed}'.")
    return manifests


def _owner(home: Home, key: str) -> tuple[Home, str]:
    """Not by `of_lexicon`, which needs a home that is already sound."""
    lexicon, name = key.split("/")
    return home if lexicon == WN30 else Home(home.path / LEXICONS / lexicon), name


def _local_parts(home: Home) -> Iterator[str]:
    for lexicon in (WN30, *home.lexicons()):
        yield from (f"{lexicon}/{name}" for name in _owner(home, f"{lexicon}/")[0].names())


def _has_already(home: Home, key: str, packed: dict[str, Any]) -> bool:
    """Then the home's copy stays, since it may have files that the pack leaves out."""
    owner, name = _owner(home, key)
    local = owner.manifest(name)
    return bool(
        local
        and is_of_this_release(name, local)
        and local["fingerprint"] == packed["fingerprint"]
        and set(local.get("left_out", ())) <= set(packed["left_out"])
        and not Part(owner.folder(name), local).damage()
    )


def _refuse_to_displace(home: Home, new: Manifests) -> None:
    """What the user gave or trained at length is neither replaced nor left stale."""
    for key in _local_parts(home):
        (owner, name), lexicon = _owner(home, key), key.split("/")[0]
        built_from = (owner.manifest(name) or {}).get("built_from", {})
        below = {full_name(each, lexicon): value for each, value in built_from.items()}
        stale = any(each in new and new[each]["fingerprint"] != below[each] for each in below)
        if (stale or key in new) and (what := _irreplaceable(owner, name, lexicon)):
            raise SensebeamError(
                f"The home {home.path} has {what}, which this pack would displace. "
                "Install the pack in another folder, with --home."
            )


def _irreplaceable(owner: Home, name: str, lexicon: str) -> str | None:
    """What of the user's own the part holds, if anything."""
    if owner.is_packed(name):
        return None
    if name == "lexicon" and lexicon != WN30 and owner.language == ENGLISH:
        return f"your lexicon '{lexicon}'"
    if name not in PARTS or PARTS[name].costly:
        return f"your trained '{name}'"
    if (owner.manifest(name) or {}).get("settings", {}).get("corpora"):
        return "your own corpora"
    edges = {path.stem for path in owner.folder(name).glob("edges/*.parquet")}
    return "your own edges" if edges - {"wordnet", *CATALOGUE} else None


def _unpack(pack: Pack, key: str, manifest: dict[str, Any], draft: Draft) -> None:
    for name in manifest["checksums"]:
        content = pack.file(f"{key}/{name}")  # so its name is one that `Pack` checked
        (draft.path / name).parent.mkdir(parents=True, exist_ok=True)
        (draft.path / name).write_bytes(content)
    if describe_content(draft.path, {})["checksums"] != manifest["checksums"]:
        raise pack.error(f"has an altered file in {key}. Get it again.")
    draft.save_manifest(manifest)
