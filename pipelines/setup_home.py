"""Brings a home to where it can tag, and mends it. All that its user added is kept."""

import shutil
from pathlib import Path

from sensebeam.adaptation.domain import save_domain
from sensebeam.errors import SensebeamError
from sensebeam.frames import train as frames
from sensebeam.home import PARTS, Home
from sensebeam.methods import DEFAULT_METHOD, ENGLISH
from sensebeam.pipelines.build_graph import build_graph, build_lexicon
from sensebeam.pipelines.runner import Runner
from sensebeam.pipelines.setup_language import check_language, mend_languages, set_up_language
from sensebeam.pipelines.setup_lexicon import check_lexicon, mend_lexicons, set_up_lexicon
from sensebeam.pipelines.train_models import (
    retrain_unusable,
    train_models,
    training_job,
)
from sensebeam.progress import say
from sensebeam.resources.edges.plan import EDGE_SOURCES, GraphOptions
from sensebeam.resources.fetch.sources import fetch_defaults
from sensebeam.text.spacy_model import has_spacy
from sensebeam.training import corpus
from sensebeam.wordnet.lexicon import Lexicon


def set_up(
    home: Home,
    runner: Runner,
    sources: Path | None = None,
    lexicon: str | None = None,
    extends: str | None = None,
    language: str = ENGLISH,
    include: tuple[str, ...] = (),
) -> None:
    """`lexicon` is one to add: a name or a file. If that is a table, it `extends` another."""
    check_language(language, include)
    if lexicon:
        check_lexicon(home, lexicon, extends)
    _set_up_wn30(home, runner, sources)
    if lexicon:
        if home.is_packed("corpus"):  # a pack leaves out what a new dictionary is made from
            fetch_defaults(home)
            corpus.train(training_job(home, runner, sources))
        set_up_lexicon(home, lexicon, sources, extends)
    if language != ENGLISH:
        set_up_language(home, runner, language, include)
    mend_languages(home, runner)
    mend_lexicons(home, sources)


def _set_up_wn30(home: Home, runner: Runner, sources: Path | None) -> None:
    _move_adaptation(home)
    needed = {"frequencies", DEFAULT_METHOD, *home.names()}
    if not any(map(home.problem, needed & PARTS.keys())):
        return
    fetch_defaults(home)
    if home.problem("lexicon"):
        build_lexicon(home, runner)
        _move_adaptation(home)
    if home.problem("graph"):
        build_graph(home, runner, _graph_options(home, sources))
    job = training_job(home, runner, sources)
    if home.has("frames") and home.problem("frames") and has_spacy(home):
        frames.train(job)
    if any(map(home.problem, ("frequencies", "front-end", DEFAULT_METHOD))):
        train_models(job, [DEFAULT_METHOD])
    retrain_unusable(job)


def _move_adaptation(home: Home) -> None:
    """The first release kept one adaptation in the home, and used it in every call."""
    if not home.has("domain") or home.problem("lexicon"):
        return
    if problem := home.problem("domain"):
        say(f"The home {problem}. Delete {home.folder('domain')}, and run `sensebeam adapt` again.")
        return
    part, folder = home.open("domain"), home.path / "domains" / "adapted"
    table = part.table("frequencies")
    bias = part.array("sense_bias")[Lexicon(home).find_senses(table["sense_key"])]
    about = {name: part.manifest[name] for name in ("sources", "settings", "counts")}
    save_domain(folder, {"frequencies": table.append_column("bias", [bias])}, about)
    while home.has("domain"):  # twice if a killed run left the part before it
        shutil.rmtree(home.folder("domain"))
    say(f"The home's adaptation is now a domain model. To use it, give --domain {folder}")


def _graph_options(home: Home, sources: Path | None) -> GraphOptions:
    """Those that give the home's graph again. One with edges that are not at hand is refused."""
    if not home.has("graph"):
        return GraphOptions(sources)
    settings = (home.manifest("graph") or {}).get("settings", {})
    used = {path.stem for path in home.folder("graph").glob("edges/*.parquet")}
    used |= set((home.manifest("graph") or {}).get("counts", {}).get("sources", ()))
    if own := sorted(used - set(EDGE_SOURCES)):
        raise SensebeamError(
            f"The home {home.path} {home.problem('graph')}. It has your own edges "
            f"({', '.join(own)}), so repeat the `sensebeam build-graph` command that made it."
        )
    without = tuple(settings.get("without", ()))
    include = tuple(sorted(used - set(without)))
    return GraphOptions(sources, include, without, (), settings.get("xwn_quality", "normal"))
