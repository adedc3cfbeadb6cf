"""Adds a language to a home that can tag English."""

from collections.abc import Sequence

from sensebeam.errors import SensebeamError
from sensebeam.extras import install_command, is_installed
from sensebeam.home import Home, Recipe
from sensebeam.languages.spacy_model import PART
from sensebeam.languages.word_lists import save_language
from sensebeam.options import ENGLISH
from sensebeam.pipelines.runner import Runner
from sensebeam.pipelines.train_models import train_models, training_job
from sensebeam.progress import say
from sensebeam.resources.fetch.catalogue import language_models
from sensebeam.resources.fetch.sources import fetch_defaults, fetched_package
from sensebeam.resources.wordnets import omw
from sensebeam.wordnet.lexicon import Lexicon


def check_language(language: str, include: Sequence[str]) -> None:
    """So that a slip of the hand shows before a long set-up."""
    if language not in (ENGLISH, *omw.LANGUAGES):
        known = ", ".join([ENGLISH, *omw.LANGUAGES])
        raise SensebeamError(f"Unknown language {language!r}. Choose from {known}.")
    model = language_models().get(language)
    if unknown := [name for name in include if not model or name != model.name]:
        cure = f"Give --with {model.name}." if model else "Leave it out."
        raise SensebeamError(f"--with {unknown[0]} is no model of '{language}'. {cure}")


def set_up_language(root: Home, runner: Runner, language: str, include: Sequence[str] = ()) -> None:
    """`include` may name a non-commercial spaCy model."""
    home = root.of_lexicon(language)
    if home.manifest("lexicon") and home.language != language:
        raise SensebeamError(f"{home.path} holds a lexicon of your own. Move it away.")
    if home.problem("lexicon") or home.problem("hybrid"):
        fetch_defaults(home, omw.CORPORA)
        _build_lexicon(home, language)
        train_models(training_job(home, runner))
    if home.problem(PART):
        _add_spacy(home, language, include)


def mend_languages(root: Home, runner: Runner) -> None:
    for home in map(root.of_lexicon, root.lexicons()):
        if home.language != ENGLISH and any(map(home.problem, {"hybrid", *home.names()})):
            set_up_language(root, runner, home.language)


def _build_lexicon(home: Home, language: str) -> None:
    lists = omw.word_lists(language, home)
    settings = {"title": f"Open Multilingual Wordnet ({language})", "language": language}
    recipe = Recipe("lexicon", ("wn30/lexicon",), lists.records, settings)
    if not home.is_current(recipe):
        say(f"Merging the word lists of '{language}'")
        with home.build(recipe) as draft:
            save_language(draft, lists.read(), Lexicon(home.root))
        say(f"`sensebeam info --language {language}` gives their licences.")


def _add_spacy(home: Home, language: str, include: Sequence[str]) -> None:
    only = f"So far '{language}' is read only from CoNLL-U."
    if not (model := language_models().get(language)):
        say(f"{only} There is no spaCy model for it to download.")
    elif model.non_commercial and not (model.name in include or home.has(PART)):
        say(f"{only} Raw text needs {model.name}, whose licence is {model.licence}.")
        say(f"If your use is non-commercial, add --with {model.name}.")
    elif not is_installed("spacy"):
        say(f"{only} For raw text, run `{install_command('spacy')}` and then this again.")
    else:
        source = {"name": model.name, "licence": model.licence, "sha256": model.package.sha256}
        with (
            fetched_package(home, model.package) as folder,
            home.build(Recipe(PART, sources=[source])) as draft,
        ):
            draft.copy_content(folder)
        say(f"Raw text is read by spaCy's {model.name}. Licence: {model.licence}.")
