"""Finds the files of optional sources: in the user's folder first, then among the home's."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sensebeam.errors import SensebeamError
from sensebeam.home import Home

_ENDINGS = ("", ".gz", ".bz2", ".xz")


@dataclass(frozen=True)
class SourceFolders:
    home: Home
    sources: Path | None = None

    def find(self, folder: str, names: Sequence[str]) -> list[Path]:
        """Those of `names` that are in the first `folder` that has any, compressed or not."""
        for root in filter(None, (self.sources, self.home.sources)):
            found = []
            for name in names:
                spellings = (root / folder / f"{name}{ending}" for ending in _ENDINGS)
                found += [path for path in spellings if path.is_file()][:1]
            if found:
                return found
        return []

    def all_of(self, folder: str, names: Sequence[str]) -> list[Path]:
        """As `find`, for files that are of use only together."""
        found = self.find(folder, names)
        if 0 < len(found) < len(names):
            missing = [name for name in names if not any(p.name.startswith(name) for p in found)]
            raise SensebeamError(f"{found[0].parent} lacks {', '.join(missing)}.")
        return found
