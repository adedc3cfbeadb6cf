"""The licences that travel with a pack. WordNet's, for one, must be on every copy."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from sensebeam.display import aligned
from sensebeam.home import Home
from sensebeam.resources.fetch.catalogue import CATALOGUE
from sensebeam.resources.fetch.nltk_data import find_corpus
from sensebeam.resources.packs.archive import is_plain_name

FOLDER = "licences"  # in a pack, and in a home that has installed one
_NOTICES = ("LICENSE*", "LICENCE*", "COPYING*", "README*")


def licences_of(manifests: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    """By source."""
    return {each["name"]: each["licence"] for manifest in manifests for each in manifest["sources"]}


def table(licences: Mapping[str, str]) -> str:
    return aligned(("source", "licence"), licences.items())


def notices(names: Iterable[str], home: Home, sources: Path | None) -> dict[str, str]:
    """The terms of each source that states them in a file, by their path in a pack."""
    found = {}
    for name in filter(is_plain_name, names):
        place = f"{FOLDER}/{name}.txt"
        own = CATALOGUE[name].folder if name in CATALOGUE else name
        folders = filter(None, [find_corpus(name, home), sources and sources / own])
        stated = next(filter(None, map(_notices_in, [*folders, home.sources / own])), None)
        if paths := list(filter(Path.is_file, stated or [home.path / place])):
            found[place] = "\n".join(path.read_text("utf-8", "replace") for path in paths)
    return found


def _notices_in(folder: Path) -> list[Path]:
    """Its own, and in a collection each member's."""
    own = [path for pattern in _NOTICES for path in sorted(folder.glob(pattern))]
    return own[:1] + sorted(folder.glob("*/LICENSE*"))
