"""What a training step is given, and the steps that every method shares.

A step is a function `train(job)`. It first trains what it needs, and does nothing if its part is
current. The job brings the outside data and the runner, so a step imports neither.
"""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

import pyarrow as pa

from sensebeam.arrays import Array
from sensebeam.corpus import SenseLabels
from sensebeam.home import Home
from sensebeam.methods import MethodSpec
from sensebeam.options import TRAINING_OPTIONS
from sensebeam.wordnet.lexicon import Lexicon

T = TypeVar("T")


class Dataset(NamedTuple, Generic[T]):
    """Outside data: its records for a recipe, and a way to read it should the part be built."""

    records: list[dict[str, str]]
    read: Callable[[], T]


class Sources(Protocol):
    """The outside data that steps learn from. `resources/training_sources.py` reads it."""

    def semcor(self) -> Dataset[list[Callable[[], pa.Table]]]:
        """A reader of a token table for each file."""

    def own_corpora(self, paths: Sequence[Path]) -> list[tuple[Path, Dataset[pa.Table]]]:
        """Each sense-tagged file under these paths, as a token table."""

    def tag_labels(self) -> Dataset[tuple[list[str], pa.Table]]:
        """Passages, and for their tokens a `passage`, a `start`, a `tag` and a `name`."""

    def foreign_text(self) -> Dataset[list[str]]:
        """A text for each language but English."""

    def first_names(self) -> Dataset[list[str]]: ...

    def sense_labels(self) -> Dataset[tuple[SenseLabels, SenseLabels]]:
        """Model-labelled running text, and WordNet's definitions."""

    def word_vectors(self) -> Dataset[tuple[list[str], Array]]: ...

    def verbnet(self) -> Dataset[pa.Table]: ...

    def gloss_tags(self) -> Dataset[pa.Table] | None: ...

    def wordnet_pointers(self) -> pa.Table: ...

    def wordnet_instances(self) -> pa.Array: ...


class Workers(Protocol):
    def map(self, function: Callable[[Any], T], items: Sequence[Any], progress: str) -> list[T]: ...


@dataclass
class Job:
    home: Home
    runner: Workers
    sources: Sources
    options: Mapping[str, Any] = field(default_factory=dict)  # the methods' training options
    corpora: tuple[Path, ...] = ()  # the user's own sense-tagged corpora
    semcor_only: bool = False  # forget the corpora of earlier trainings
    prepared_corpus: bool = False  # the home already holds the corpus to learn from

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.home)

    def option(self, name: str) -> Any:
        return self.options.get(name, TRAINING_OPTIONS[name].default)

    def with_options(self, **options: Any) -> Self:
        return replace(self, options={**self.options, **options})

    def train(self, method: MethodSpec) -> None:
        if step := method.in_language(self.home.language).train:
            pkgutil.resolve_name(step)(self)
