"""How a worker comes by the driver's tagger."""

import threading
from dataclasses import dataclass
from typing import Self

from sensebeam.errors import SensebeamError
from sensebeam.options import Options, lexicon_name
from sensebeam.resources import storage
from sensebeam.resources.remote_home import open_home
from sensebeam.tagger import Tagger

_KEPT_OPEN = 4  # a cluster's workers outlive many jobs
_opened: dict["TaggerRecipe", Tagger] = {}
_lock = threading.RLock()


@dataclass(frozen=True)
class TaggerRecipe:
    """Small enough to send. A process opens its tagger once."""

    home: str  # a folder or a URL
    options: Options
    fingerprints: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, home: str | None, options: Options) -> Self:
        """Opens the tagger here, so that a mistake shows before any work starts."""
        local = open_home(home, lexicon_name(options.lexicon, options.language))
        tagger = Tagger(local, options)
        location = home if home and storage.is_url(home) else str(local.path)
        recipe = cls(location, options, tuple(sorted(tagger.fingerprints().items())))
        with _lock:
            _opened[recipe] = tagger
            if len(_opened) > _KEPT_OPEN:
                del _opened[next(iter(_opened))]
        return recipe

    def open(self) -> Tagger:
        with _lock:
            if self not in _opened and self.of(self.home, self.options) != self:
                raise SensebeamError(
                    f"A worker finds other models or option files than the driver, in {self.home}. "
                    "Give --home a folder that all machines share, or a URL."
                )
            return _opened[self]
