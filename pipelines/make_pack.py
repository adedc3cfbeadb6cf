"""Chooses what tagging needs of a home, and writes it as a pack."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sensebeam.checksums import sha256_of
from sensebeam.home import PARTS, Home, full_name
from sensebeam.methods import DEFAULT_METHOD, method_specs
from sensebeam.options import ENGLISH, WN30
from sensebeam.parts import Part, describe_content
from sensebeam.progress import say
from sensebeam.resources import storage
from sensebeam.resources.destinations import check_destination
from sensebeam.resources.packs import licences
from sensebeam.resources.packs.archive import is_pack, write_pack

_README = "A pack for sensebeam {}. Install it with `sensebeam setup --from FILE`.\n\n{}\n"


def make_pack(
    home: Home,
    name: str,
    methods: Sequence[str] = (),
    sources: Path | None = None,
    overwrite: bool = False,
) -> str:
    """Gives the file's SHA-256. With no `methods`, it takes the costly ones that are trained."""
    home = home.root
    path = check_destination(name, [], overwrite, _is_pack)
    parts = _with_ancestors(home, list(_wanted(home, methods)))
    manifests = {key: _packed_manifest(key, part) for key, part in parts.items()}
    files = {
        f"{key}/{file}": parts[key].path / file
        for key, manifest in manifests.items()
        for file in manifest["checksums"]
    }
    terms, release = licences.licences_of(manifests.values()), version("sensebeam")
    texts = {"README.txt": _README.format(release, licences.table(terms))}
    texts |= licences.notices([*terms, *_collections(home)], home, sources)
    with storage.creating(path) as stream:
        write_pack(stream, {"release": release, "parts": manifests}, files, texts)
        size, digest = stream.tell(), sha256_of(stream)
    held = ", ".join(key for key, manifest in manifests.items() if manifest["checksums"])
    say(f"{licences.table(terms)}\n")
    say(f"{name} has {size / 1e6:.0f} MB: {held.replace(f'{WN30}/', '')}.")
    return digest


def _collections(home: Home) -> tuple[str, ...]:
    """Another language's sources are members of these corpora, which hold their notices."""
    if all(home.of_lexicon(name).language == ENGLISH for name in home.lexicons()):
        return ()
    from sensebeam.resources.wordnets.omw import CORPORA  # which needs the whole install

    return CORPORA


def _is_pack(path: str) -> bool:
    with storage.open_file(path) as stream:
        return is_pack(stream)


def _wanted(home: Home, methods: Sequence[str]) -> Iterator[str]:
    """Each part as `LEXICON/PART`. One that is missing is named too, so that it is refused."""
    home.open("lexicon")  # so that an empty home is told to set up
    specs = method_specs()
    methods = methods or [
        method
        for method, spec in specs.items()
        if any(part.costly and home.has(name) for name, part in spec.parts.items())
    ]
    unwanted = set()
    for method, spec in specs.items():
        if method not in (DEFAULT_METHOD, *methods):
            unwanted |= set(spec.parts)
        elif (held := list(filter(home.has, spec.parts))) and all(PARTS[n].carried for n in held):
            continue
        elif method in spec.parts:
            yield f"{WN30}/{method}"
        elif not held:  # where any one of them would serve
            yield from (f"{WN30}/{name}" for name in spec.parts)
    for lexicon in (WN30, *home.lexicons()):
        for name in home.of_lexicon(lexicon).names():
            if name in PARTS and name not in unwanted and "*" not in PARTS[name].not_for_tagging:
                yield f"{lexicon}/{name}"


def _with_ancestors(home: Home, keys: list[str]) -> dict[str, Part]:
    """What a part was built from goes too, if only as a manifest, for its sources' sake."""
    parts = {}
    while keys:
        if (key := keys.pop()) not in parts:
            lexicon, name = key.split("/")
            parts[key] = home.of_lexicon(lexicon).open(name)
            keys += (full_name(each, lexicon) for each in parts[key].manifest["built_from"])
    return dict(sorted(parts.items()))


def _packed_manifest(key: str, part: Part) -> dict[str, Any]:
    """It keeps its fingerprint, so that outputs name the same models wherever they were tagged."""
    patterns = PARTS[key.split("/")[1]].not_for_tagging
    checksums = describe_content(part.path, {})["checksums"]  # the first release kept none
    unread = [name for name in checksums if any(fnmatchcase(name, each) for each in patterns)]
    return part.manifest | {
        "checksums": {name: each for name, each in checksums.items() if name not in unread},
        "left_out": sorted([*part.manifest.get("left_out", ()), *unread]),
    }
