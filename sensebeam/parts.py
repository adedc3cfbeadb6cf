"""A built folder of arrays and tables, with a manifest that vouches for its content."""

import hashlib
import json
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
import pyarrow as pa
from numpy.typing import NDArray

from sensebeam.checksums import combined, sha256_of
from sensebeam.errors import NotBuiltError

MANIFEST = "_manifest.json"
_SETTLED_NS = 2 * 10**9  # a file's times may not show a second change that comes sooner


def _files(folder: Path) -> dict[str, Path]:
    """Less the manifest, and the hidden files that a file manager leaves."""
    found = (path for path in sorted(folder.rglob("[!.]*")) if path.is_file())
    return {
        path.relative_to(folder).as_posix(): path for path in found if path != folder / MANIFEST
    }


def describe_content(folder: Path, built_from: Mapping[str, str]) -> dict[str, Any]:
    """The manifest's `checksums` and `fingerprint`."""
    digests = {name: sha256_of(path) for name, path in _files(folder).items()}
    content = combined(digests.values()) + json.dumps(built_from, sort_keys=True)
    return {
        "fingerprint": hashlib.sha256(content.encode()).hexdigest()[:16],
        "checksums": digests,
    }


@dataclass(frozen=True)
class Part:
    """Arrays and tables are memory-mapped, so processes share them. Kernels trust their values."""

    path: Path
    manifest: dict[str, Any]

    @property
    def fingerprint(self) -> str:
        return self.manifest["fingerprint"]

    def array(self, name: str) -> NDArray[Any]:
        return np.asarray(np.load(self._file(f"{name}.npy"), mmap_mode="r", allow_pickle=False))

    def table(self, name: str) -> pa.Table:
        return pa.ipc.open_file(pa.memory_map(str(self._file(f"{name}.arrow")))).read_all()

    def _file(self, name: str) -> Path:
        if name in self.manifest.get("left_out", ()):
            raise NotBuiltError(
                f"{self.path} came from a pack, which leaves out {name}. "
                "Run `sensebeam fetch`, and then `sensebeam train-models`."
            )
        return self.path / name

    def damage(self) -> str | None:
        """What is wrong with the files, if anything. They are read once per copy or change."""
        stats = {name: path.stat() for name, path in _files(self.path).items()}
        state = [(n, s.st_size, s.st_ino, s.st_mtime_ns, s.st_ctime_ns) for n, s in stats.items()]
        stamp = hashlib.sha256(repr((state, self.manifest)).encode()).digest()
        # Kept by the user and not in the part, which may be read-only.
        place = hashlib.sha256(bytes(self.path)).hexdigest()[:32]
        record = Path(platformdirs.user_cache_dir("sensebeam"), "checked", place)
        with suppress(OSError):
            if record.read_bytes() == stamp:
                return None
        settled = all(time.time_ns() - stat.st_ctime_ns > _SETTLED_NS for stat in stats.values())
        if damage := self._compare():
            return damage
        if settled:
            with suppress(OSError):
                record.parent.mkdir(parents=True, exist_ok=True)
                record.write_bytes(stamp)
        return None

    def _compare(self) -> str | None:
        found = describe_content(self.path, self.manifest.get("built_from", {}))
        if "checksums" not in self.manifest:  # the first release kept only the fingerprint
            same = found["fingerprint"] == self.fingerprint
            return None if same else f"a file in {self.path} is damaged or missing"
        for name, expected in self.manifest["checksums"].items():
            if found["checksums"].get(name) != expected:
                state = "damaged" if name in found["checksums"] else "missing"
                return f"{self.path / name} is {state}"
        return None


@dataclass
class Draft:
    """A part being written. `counts` goes into its manifest."""

    path: Path
    counts: dict[str, Any] = field(default_factory=dict)

    def save_arrays(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        for name, array in arrays.items():
            np.save(self.path / f"{name}.npy", np.ascontiguousarray(array), allow_pickle=False)

    def save_table(self, name: str, table: pa.Table) -> None:
        with pa.ipc.new_file(str(self.path / f"{name}.arrow"), table.schema) as writer:
            writer.write_table(table.combine_chunks())

    def copy_content(self, folder: Path) -> None:
        """Takes another part's files, less its manifest."""
        skip = shutil.ignore_patterns(MANIFEST)
        shutil.copytree(folder, self.path, ignore=skip, dirs_exist_ok=True)

    def save_manifest(self, manifest: Mapping[str, Any]) -> None:
        (self.path / MANIFEST).write_text(json.dumps(manifest, indent=2), encoding="utf-8")


def _beside(folder: Path, ending: str) -> Path:
    return folder.with_name(f".{folder.name}.{ending}")


def published(folder: Path) -> Path:
    """Where a folder is read from: the old one still serves if its replacement was killed."""
    retired = _beside(folder, "retired")
    return retired if not folder.exists() and retired.exists() else folder


@contextmanager
def publishing(folder: Path) -> Iterator[Draft]:
    """Gives an empty draft, which replaces the folder only if the block ends without error."""
    from filelock import FileLock  # tagging never needs it

    folder.parent.mkdir(parents=True, exist_ok=True)
    draft, retired = Draft(_beside(folder, "draft")), _beside(folder, "retired")
    with FileLock(_beside(folder, "lock")):
        shutil.rmtree(draft.path, ignore_errors=True)
        draft.path.mkdir()
        try:
            yield draft
            if folder.exists():
                shutil.rmtree(retired, ignore_errors=True)
                folder.rename(retired)
            draft.path.rename(folder)
        finally:
            shutil.rmtree(draft.path, ignore_errors=True)
        shutil.rmtree(retired, ignore_errors=True)
