"""A domain model: a folder of tables that name senses by key, so that it fits any home."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from sensebeam.adaptation import examples, phrases
from sensebeam.adaptation.corrector import Corrector
from sensebeam.adaptation.examples import Examples
from sensebeam.adaptation.features import WordVectors
from sensebeam.adaptation.phrases import Phrases
from sensebeam.arrays import Array
from sensebeam.batch import Batch
from sensebeam.errors import InputError, SensebeamError
from sensebeam.home import Home
from sensebeam.methods import Method
from sensebeam.parts import MANIFEST, Part, describe_content, publishing
from sensebeam.wordnet.lexicon import Lexicon

FORMAT_VERSION = 2
_KIND = "sensebeam domain"
_CURE = "`sensebeam adapt --output DIR` writes one."
_SCHEMAS = {
    "frequencies.arrow": pa.schema([("sense_key", pa.string()), ("bias", pa.float32())]),
    "corrections.arrow": examples.SCHEMA,
    "phrases.arrow": phrases.SCHEMA,
}


def _manifest(folder: Path) -> dict[str, Any] | None:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return None
    whole = isinstance(manifest, dict) and manifest.keys() >= {"fingerprint", "checksums"}
    return manifest if whole and manifest.get("kind") == _KIND else None


def check_replaceable(folder: Path) -> None:
    """Only a domain model's own files are ever replaced."""
    if folder.is_file():
        raise SensebeamError(f"{folder} is a file. Name a folder for the domain model.")
    manifest = _manifest(folder)
    own = {MANIFEST, *manifest["checksums"]} if manifest else set()
    found = {path.name for path in folder.glob("*")} - {".DS_Store"}
    if others := sorted(found - own):
        raise SensebeamError(
            f"{folder} holds {others[0]}, which is no part of a domain model. Name another folder."
        )


def save_domain(folder: Path, tables: dict[str, pa.Table], about: dict[str, Any]) -> None:
    """`tables` has any of `frequencies`, `corrections` and `phrases`."""
    check_replaceable(folder)
    with publishing(folder) as draft:
        for name, table in tables.items():
            draft.save_table(name, table)
        head = {"kind": _KIND, "format_version": FORMAT_VERSION, "about": about}
        draft.save_manifest(head | describe_content(draft.path, {}))


def read_domain(folder: Path) -> tuple[dict[str, pa.Table], str]:
    """Its tables, and their fingerprint."""
    if not (manifest := _manifest(folder)):
        cause = "is no domain model" if folder.exists() else "does not exist"
        raise InputError(folder, None, f"{cause}. {_CURE}")
    if manifest.get("format_version") != FORMAT_VERSION:
        raise InputError(folder, None, "is a domain model of another release of sensebeam.")
    part = Part(folder, manifest)
    if damage := part.damage():
        raise InputError(folder, None, f"{damage}. Copy the folder again, or repeat `adapt`.")
    tables = {Path(name).stem: _checked(part, name) for name in manifest["checksums"]}
    return tables, part.fingerprint


def _checked(part: Part, name: str) -> pa.Table:
    """It may come from anyone, and kernels check no bounds."""
    if name in _SCHEMAS:
        with suppress(pa.ArrowInvalid):
            table = part.table(Path(name).stem)
            table.validate(full=True)
            if all(field in table.schema for field in _SCHEMAS[name]):
                return table
    raise InputError(part.path, None, f"has {name}, which `adapt` did not write. {_CURE}")


class Domain:
    """The tables in one lexicon's numbers. A sense that the lexicon lacks is passed over."""

    def __init__(self, tables: dict[str, pa.Table], home: Home, lexicon: Lexicon) -> None:
        self._lexicon, self._frequencies = lexicon, tables.get("frequencies")
        corrections, listed = tables.get("corrections"), tables.get("phrases")
        self._phrases = Phrases(listed, lexicon) if listed else None
        self._corrector = None
        if corrections and len((known := Examples.read(corrections, lexicon)).entry):
            self._corrector = Corrector(known, WordVectors.open(home))

    def adapt(self, method: Method) -> Method:
        """The method with the domain's sense frequencies."""
        if not hasattr(method, "adapted"):
            raise SensebeamError("A domain model needs --method hybrid or neural, and no --model.")
        if not self._frequencies:
            return method
        senses = self._lexicon.find_senses(self._frequencies["sense_key"])
        bias = np.zeros(len(self._lexicon.sense_key), np.float32)
        bias[senses[senses >= 0]] = self._frequencies["bias"].to_numpy()[senses >= 0]
        return method.adapted(bias)

    def correct(self, batch: Batch, scores: Array) -> tuple[Batch, Array]:
        """After the method, so that no other word changes. A word with no sense scores -inf."""
        if self._corrector:
            batch, scores = self._corrector.correct(batch, scores)
        return self._phrases.apply(batch, scores) if self._phrases else (batch, scores)
