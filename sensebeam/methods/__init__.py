"""Methods turn a batch into one score per candidate.

Each module or folder here declares one, as `SPEC`. `--help` imports them all, so a declaration
imports nothing heavy: it names its functions as `module:function`.
"""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, runtime_checkable

from sensebeam.errors import SensebeamError

if TYPE_CHECKING:
    from sensebeam.arrays import Array
    from sensebeam.batch import Batch

DEFAULT_METHOD = "hybrid"
ENGLISH = "en"


class Method(Protocol):
    """Safe to share between threads. A document's scores depend on that document alone."""

    @property
    def calibrated(self) -> bool:
        """Whether a word's scores are probabilities."""

    def score(self, batch: "Batch") -> "Array":
        """A float32 per candidate. The highest wins, the first on a tie; -inf never wins."""


@runtime_checkable
class OwnSenses(Protocol):
    """In place of `Method`, for one whose words and senses are its own and not WordNet's."""

    calibrated: bool
    inventories: list[Any]  # those of the options, as `open_inventories` gives WordNet's

    def reread(self, batch: "Batch") -> tuple["Batch", "Array"]:
        """Its words in the batch, as a batch whose candidates are its senses; and their scores."""

    def describe(self, batch: "Batch", chosen: "Array") -> dict[str, Any]:
        """The columns `lemma` to `synset_name` for these candidates of that batch."""


class Option(NamedTuple):
    """A keyword in Python, and `--name` on the command line. A tuple's values may be repeated."""

    name: str
    default: Any
    help: str
    choices: tuple[str, ...] = ()
    least: int | None = None  # makes it a whole number
    path: Literal["file", "folder"] | None = None

    @property
    def flag(self) -> str:
        return f"--{self.name.replace('_', '-')}"


class PartSpec(NamedTuple):
    """A part of the home. Raise `version` with any change to the code that alters its content."""

    version: int
    command: str  # that builds it
    costly: bool = False  # so `setup` never builds it unasked
    carried: bool = False  # it serves only other languages than English
    not_for_tagging: tuple[str, ...] = ()  # globs of the files that a pack leaves out


@dataclass(frozen=True)
class MethodSpec:
    """All that the rest of sensebeam knows about a method."""

    name: str
    load: str  # (home, lexicon, options) -> Method or OwnSenses
    train: str | None = None  # (job) -> None. Trains what it needs first, and nothing current
    load_carried: str | None = None  # as those two, for another language than English
    train_carried: str | None = None
    parts: Mapping[str, PartSpec] = field(default_factory=dict)
    options: tuple[Option, ...] = ()
    training_options: tuple[Option, ...] = ()
    chosen_by: str | None = None  # an option of its own that selects it, in place of --method
    needs_frames: bool = False
    second_readings: bool = False  # whether it wants the front end's
    is_slow: Callable[[Any], bool] = lambda options: False  # then a corpus is cut finer
    is_ranked: Callable[[Any], bool] = lambda options: False  # whether it gives several senses

    def in_language(self, language: str) -> "MethodSpec":
        if language == ENGLISH:
            return self
        if not self.load_carried:
            able = ", ".join(spec.name for spec in method_specs().values() if spec.load_carried)
            raise SensebeamError(f"{self.name} serves only English. For '{language}', use {able}.")
        return replace(self, load=self.load_carried, train=self.train_carried)


@cache
def method_specs() -> dict[str, MethodSpec]:
    modules = (import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__))
    return {module.SPEC.name: module.SPEC for module in modules}
