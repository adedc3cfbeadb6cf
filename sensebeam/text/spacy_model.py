"""Finds and loads spaCy's small English model."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from sensebeam.errors import NotBuiltError
from sensebeam.extras import is_installed, require
from sensebeam.home import Home

if TYPE_CHECKING:
    from spacy.language import Language

MODEL = "en_core_web_sm"


def find_spacy(home: Home) -> Path | None:
    """The model's folder: the home's own, else that of an installed package."""
    folders = [home.sources / MODEL]
    if (package := find_spec(MODEL)) and package.origin:
        folders += Path(package.origin).parent.glob(f"{MODEL}-3.8.*")
    return next((folder for folder in folders if (folder / "config.cfg").is_file()), None)


def has_spacy(home: Home) -> bool:
    return is_installed("spacy") and find_spacy(home) is not None


def spacy_folder(home: Home) -> Path:
    require("spacy")
    folder = find_spacy(home)
    if folder is None:
        raise NotBuiltError(f"spaCy's model {MODEL} is missing. Run `sensebeam fetch spacy`.")
    return folder


def load_spacy(home: Home, parser: bool) -> "Language":
    """The tagger and lemmatiser, and the parser if asked for. Without it no sentences are set."""
    folder = spacy_folder(home)
    import spacy  # takes seconds

    return spacy.load(folder, exclude=["ner", "senter", *([] if parser else ["parser"])])


@cache
def shared_spacy(home_path: Path, parser: bool) -> "Language":
    """Loaded once in a worker, for all its tasks."""
    return load_spacy(Home(home_path), parser)
