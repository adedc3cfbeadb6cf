"""Everything that a user can set about tagging and training. Light enough for `--help`."""

import os
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sensebeam.errors import SensebeamError, refuse_url
from sensebeam.methods import DEFAULT_METHOD, ENGLISH, MethodSpec, Option, method_specs

_SPECS = method_specs().values()
METHODS = tuple(spec.name for spec in _SPECS if not spec.chosen_by)
FRONT_ENDS = ("fast", "spacy")
WN30 = "wn30"  # the default lexicon
METHOD_OPTIONS = {option.name: option for spec in _SPECS for option in spec.options}
TRAINING_OPTIONS = {option.name: option for spec in _SPECS for option in spec.training_options}


def lexicon_name(lexicon: str | None, language: str | None) -> str:
    """What a home calls the lexicon that these options ask for. A file's is its stem."""
    if not lexicon:
        lexicon = WN30 if language in (None, ENGLISH) else language
    stem = os.path.basename(str(lexicon)).lower().partition(".")[0]
    return re.sub(r"[^\w+-]", "_", stem) or "_"


def _with_method_options(kind: Any) -> Any:
    for name, option in METHOD_OPTIONS.items():
        kind.__annotations__[name] = Any
        setattr(kind, name, option.default)
    return kind


@dataclass(frozen=True)
@_with_method_options
class Options:
    """The command line's tagging options, and the keywords of `sensebeam.load`.

    Beside these it has a field for each option that a method declares.
    """

    method: str = DEFAULT_METHOD
    front_end: str | None = None  # default: spacy where frames are needed, else fast
    top_k: int = 1
    min_confidence: float = 0.0
    frames: bool = False
    parts: bool = False
    inventories: tuple[str, ...] = ()
    domain: str | None = None  # a folder that `adapt` wrote
    lexicon: str | None = None  # its name, or the file that `setup` was given
    language: str | None = None  # default: the lexicon's

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def __post_init__(self) -> None:
        given: Any = self.inventories
        names = [given] if isinstance(given, str | os.PathLike) else given
        object.__setattr__(self, "inventories", tuple(map(str, names)))
        if self.domain is not None:
            refuse_url(self.domain)
            object.__setattr__(self, "domain", os.path.abspath(os.path.expanduser(self.domain)))
        if self.lexicon is not None:
            object.__setattr__(self, "lexicon", os.fspath(self.lexicon))
        _check(Option("method", None, "", METHODS), self.method)
        _check(Option("front_end", None, "", FRONT_ENDS), self.front_end or FRONT_ENDS[0])
        _check(Option("top_k", 1, "", least=1), self.top_k)
        if not 0 <= self.min_confidence <= 1:
            raise SensebeamError(f"--min-confidence is {self.min_confidence}; it must be 0 to 1.")
        for name, option in METHOD_OPTIONS.items():
            _check(option, value := getattr(self, name))
            if value != option.default and option not in self._usable_options():
                owner = next(spec for spec in _SPECS if option in spec.options)
                raise SensebeamError(f"{option.flag} needs --method {owner.name}.")

    def _usable_options(self) -> tuple[Option, ...]:
        return self.spec.options + method_specs()[self.method].options

    @property
    def spec(self) -> MethodSpec:
        """Of the method that tags."""
        chosen = (spec for spec in _SPECS if spec.chosen_by and getattr(self, spec.chosen_by))
        return next(chosen, method_specs()[self.method])

    @property
    def files(self) -> list[str]:
        """The names, some perhaps of files, whose content decides the rows."""
        named = (getattr(self, each.name) for each in self.spec.options if each.path == "file")
        return [*filter(None, [*named, self.domain]), *self.inventories]

    @property
    def ranked(self) -> bool:
        """Whether a word can get several rows."""
        return self.top_k > 1 or self.spec.is_ranked(self)

    @property
    def slow(self) -> bool:
        spacy = self.front_end == "spacy" or self.language not in (None, ENGLISH)
        return self.spec.is_slow(self) or spacy or self.needs_frames

    @property
    def needs_frames(self) -> bool:
        return self.frames or self.spec.needs_frames


def _check(option: Option, value: Any) -> None:
    if option.choices and value not in option.choices:
        valid = ", ".join(option.choices)
        raise SensebeamError(f"Unknown {option.name} {value!r}. Choose from {valid}.")
    if option.least is not None and value < option.least:
        raise SensebeamError(f"{option.flag} is {value}; it must be at least {option.least}.")
