"""The home: a folder of built parts. One that is stale or damaged is never used.

Its own parts are for WordNet 3.0. Each further lexicon is a home inside it, `lexicons/NAME`, which
shares its sources and calls its parts `wn30/hybrid` and so on.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import platformdirs

from sensebeam.checksums import checksum
from sensebeam.errors import NotBuiltError, SensebeamError, refuse_url
from sensebeam.methods import PartSpec, method_specs
from sensebeam.options import ENGLISH, WN30, lexicon_name
from sensebeam.parts import MANIFEST, Draft, Part, describe_content, published, publishing

FORMAT_VERSION = 1
LEXICONS = "lexicons"
GRAPH_PARTS = ("lexicon", "graph")
_TRAINED = PartSpec(1, "sensebeam train-models")
PARTS = {
    "lexicon": PartSpec(1, "sensebeam build-graph"),
    "graph": PartSpec(1, "sensebeam build-graph", not_for_tagging=("*.parquet",)),
    "corpus": PartSpec(1, "sensebeam train-models", not_for_tagging=("*",)),
    "frequencies": PartSpec(1, "sensebeam train-models"),
    "front-end": PartSpec(3, "sensebeam train-models"),
    "new-senses": PartSpec(1, "sensebeam setup"),
    "frames": PartSpec(1, "sensebeam train-models --method scf", not_for_tagging=("*",)),
    "spacy": PartSpec(1, "sensebeam setup"),
    **{name: part for method in method_specs().values() for name, part in method.parts.items()},
}
_MANIFEST_KEYS = {"format_version", "built_from", "sources", "settings", "fingerprint", "counts"}


def source_record(name: str, licence: str, paths: Iterable[Path]) -> dict[str, str]:
    """How a manifest lists a source."""
    return {"name": name, "licence": licence, "sha256": checksum(paths)}


def full_name(part: str, lexicon: str) -> str:
    """`LEXICON/PART`, for a part as that lexicon's home names it."""
    return part if "/" in part else f"{lexicon}/{part}"


def is_of_this_release(name: str, manifest: dict[str, Any]) -> bool:
    """Whether this code would have written the part as it is."""
    return (
        name in PARTS
        and manifest.keys() >= _MANIFEST_KEYS
        and (manifest["format_version"], manifest["code_version"])
        == (FORMAT_VERSION, PARTS[name].version)
    )


@dataclass(frozen=True)
class Recipe:
    """With the code's version, all that decides a part's content."""

    name: str
    needs: tuple[str, ...] = ()
    sources: list[dict[str, str]] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Problem:
    state: Literal["missing", "damaged", "outdated", "stale"]
    part: str  # the one asked for, or one that it was built from
    message: str

    def __str__(self) -> str:
        return self.message


class Home:
    """Finds, checks and publishes parts. Default: `SENSEBEAM_HOME`, else the cache folder."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        chosen = (
            path or os.environ.get("SENSEBEAM_HOME") or platformdirs.user_cache_dir("sensebeam")
        )
        refuse_url(chosen)
        self.path = Path(chosen).expanduser().absolute()
        if self.path.is_file():
            raise SensebeamError(f"The home {self.path} is a file. Name a folder with --home.")
        self.opened: dict[str, str] = {}  # the fingerprints of the parts in use, by name
        outer = self.path.parent.parent
        inside = self.path.parent.name == LEXICONS and published(outer / "lexicon").is_dir()
        self.root: Home = Home(outer) if inside else self  # WordNet 3.0's
        self.name = self.path.name if inside else WN30  # of its lexicon
        self.sources = self.root.path / "sources"

    @property
    def language(self) -> str:
        return (self.manifest("lexicon") or {}).get("settings", {}).get("language", ENGLISH)

    def of_lexicon(self, name: str) -> "Home":
        """The home of a lexicon, built or not."""
        if name == self.name:
            return self
        if name == WN30:
            return self.root
        self.root.open("lexicon")
        return Home(self.root.path / LEXICONS / name)

    def lexicons(self) -> list[str]:
        """The names of the further lexicons."""
        folders = sorted(self.root.path.glob(f"{LEXICONS}/[!.]*"))
        return [folder.name for folder in folders if Home(folder).has("lexicon")]

    def select(self, lexicon: str | None, language: str | None) -> "Home":
        """The home that the options `--lexicon` and `--language` ask for; without them, this."""
        if not (lexicon or language):
            return self
        home = self.of_lexicon(lexicon_name(lexicon, language))
        if home.name != WN30 and not home.has("lexicon"):
            asked = f"--lexicon {lexicon}" if lexicon else f"--language {language}"
            raise NotBuiltError(
                f"The home {self.root.path} has no lexicon '{home.name}', only "
                f"{', '.join([WN30, *self.lexicons()])}. Run `sensebeam setup {asked}`."
            )
        manifest, file = home.open("lexicon").manifest, Path(lexicon or "").expanduser()
        if file.is_file() and checksum([file]) not in (s["sha256"] for s in manifest["sources"]):
            raise NotBuiltError(
                f"{file} is not what the lexicon {home.name} was built from. "
                f"Run `sensebeam setup --lexicon {file}`."
            )
        if language and language.lower() != (found := home.language):
            raise SensebeamError(f"The lexicon {home.name} is in '{found}', not '{language}'.")
        return home

    def _owner(self, name: str) -> tuple["Home", str]:
        """The home that holds a part, and its name there."""
        lexicon, _, part = name.rpartition("/")
        return self.of_lexicon(lexicon or self.name), part

    def folder(self, name: str) -> Path:
        return published(self.place(name))

    def place(self, name: str) -> Path:
        home, name = self._owner(name)
        return home.path / name if name in GRAPH_PARTS else home.path / "models" / name

    def has(self, name: str) -> bool:
        """Whether the part is present, usable or not."""
        return self.folder(name).is_dir()

    def is_packed(self, name: str) -> bool:
        """Whether the part came from a pack."""
        return "left_out" in (self.manifest(name) or {})

    def names(self) -> list[str]:
        models = sorted(path.name for path in self.path.glob("models/[!.]*"))
        return [name for name in (*GRAPH_PARTS, *models) if self.has(name)]

    def manifest(self, name: str) -> dict[str, Any] | None:
        """None if it is missing or damaged."""
        try:
            manifest = json.loads((self.folder(name) / MANIFEST).read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        whole = isinstance(manifest, dict) and manifest.keys() >= _MANIFEST_KEYS
        return {"code_version": 1, **manifest} if whole else None  # the first release kept none

    def problem(self, name: str) -> Problem | None:
        """Why the part cannot be used, or None if it can."""
        if problem := self._unusable(name):
            return problem
        if damage := Part(self.folder(name), self.manifest(name) or {}).damage():
            return Problem("damaged", name, f"holds a damaged '{name}': {damage}")
        return None

    def _unusable(self, name: str) -> Problem | None:
        """What the manifests show, of this part and those that it was built from."""
        if "/" in name:
            home, name = self._owner(name)
            return home._unusable(name)
        if not self.has(name):
            return Problem("missing", name, f"has no '{name}': that part is missing")
        manifest = self.manifest(name)
        if manifest is None:
            damage = f"{self.folder(name) / MANIFEST} is damaged or missing"
            return Problem("damaged", name, f"holds a damaged '{name}': {damage}")
        if (found := manifest["format_version"]) != FORMAT_VERSION:
            return Problem(
                "outdated", name, f"holds '{name}' in format {found}, not {FORMAT_VERSION}"
            )
        if manifest["code_version"] != PARTS.get(name, _TRAINED).version:
            return Problem("outdated", name, f"holds a '{name}' that another release built")
        for needed, fingerprint in manifest["built_from"].items():
            if (below := self.manifest(needed)) and below["fingerprint"] != fingerprint:
                return Problem(
                    "stale", name, f"holds a '{name}' that was built on another '{needed}'"
                )
            if problem := self._unusable(needed):
                return problem
        return None

    def open(self, name: str) -> Part:
        """The part, if it can be used; else an error that names the command to run."""
        if problem := self.problem(name):
            raise NotBuiltError(
                f"The home {self.path} {problem}. Run `{self._hint(name, problem)}`."
            )
        part = Part(self.folder(name), self.manifest(name) or {})
        self.opened[name] = part.fingerprint
        return part

    def _hint(self, name: str, problem: Problem) -> str:
        cause = PARTS.get(problem.part, _TRAINED)
        if self.is_packed(name):
            return "sensebeam setup --from PACK"
        if self.name != WN30:
            owner, part = self._owner(name)
            if owner is not self:
                return owner._hint(part, problem).replace("CODE", self.name)
            option = "--lexicon" if self.language == ENGLISH else "--language"
            return f"sensebeam setup {option} {self.name}"
        if not self.has("lexicon") or (
            problem.state in ("damaged", "outdated") and not cause.costly
        ):
            return "sensebeam setup"
        return cause.command if problem.part in GRAPH_PARTS else PARTS.get(name, _TRAINED).command

    def is_current(self, recipe: Recipe) -> bool:
        if self.problem(recipe.name):
            return False
        manifest = self.manifest(recipe.name) or {}
        if manifest.get("left_out"):  # by a pack: it serves tagging, but later steps need it whole
            return False
        return all(manifest[key] == value for key, value in self._origin(recipe).items())

    @contextmanager
    def build(self, recipe: Recipe) -> Iterator[Draft]:
        """Gives an empty draft, which replaces the part only if the block ends without error."""
        origin = self._origin(recipe)
        with publishing(self.place(recipe.name)) as draft:
            yield draft
            content = describe_content(draft.path, origin["built_from"])
            draft.save_manifest(origin | {"counts": draft.counts} | content)

    def _origin(self, recipe: Recipe) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "code_version": PARTS.get(recipe.name, _TRAINED).version,
            "built_from": {name: self.open(name).fingerprint for name in recipe.needs},
            "sources": recipe.sources,
            "settings": json.loads(json.dumps(recipe.settings)),  # as a manifest reads back
        }
