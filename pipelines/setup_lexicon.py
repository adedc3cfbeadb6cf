"""Adds a further English wordnet to a home that can tag, and says what of 3.0 it lacks."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sensebeam.errors import InputError, SensebeamError
from sensebeam.extras import require
from sensebeam.graph.graph import Graph
from sensebeam.home import Home, Recipe, source_record
from sensebeam.lexicons import parts
from sensebeam.lexicons.hypernyms import HypernymChooser
from sensebeam.options import ENGLISH, WN30, lexicon_name
from sensebeam.progress import say
from sensebeam.resources.fetch.catalogue import CATALOGUE
from sensebeam.resources.fetch.source_folders import SourceFolders
from sensebeam.resources.fetch.sources import fetch_sources
from sensebeam.resources.labels import shipped
from sensebeam.resources.training_sources import TrainingSources
from sensebeam.resources.wordnets.tables import WordnetTables, is_xml
from sensebeam.resources.wordnets.terms import read_terms
from sensebeam.wordnet.counts import Frequencies
from sensebeam.wordnet.lexicon import Lexicon

OEWN = "oewn"
_OEWN_FILES = ("english-wordnet-2025-plus.xml", "derived-english-wordnet-2025-plus.xml")
_LEAST_ENGLISH, _ENOUGH_TO_TELL = 0.5, 5  # of the senses in 3.0's synsets, those with 3.0's words


def check_lexicon(root: Home, lexicon: str, extends: str | None) -> None:
    """So that a slip of the hand shows before a long set-up."""
    known, path = dict.fromkeys([WN30, OEWN, *root.lexicons()]), Path(lexicon).expanduser()
    if lexicon.lower() not in known and not path.is_file():
        raise SensebeamError(f"--lexicon {lexicon} is no file, nor one of {', '.join(known)}.")
    is_table = path.is_file() and not is_xml(path)
    if extends and not is_table:
        raise SensebeamError("--extends is for a table of terms. WN-LMF names its own base.")
    if not is_table and (path.is_file() or lexicon.lower() not in (WN30, *root.lexicons())):
        require("lmf")


def set_up_lexicon(
    root: Home, lexicon: str, sources: Path | None = None, extends: str | None = None
) -> None:
    home, path = root.of_lexicon(lexicon_name(lexicon, None)), Path(lexicon).expanduser()
    if path.is_file() and (home is root or home.language != ENGLISH):
        raise InputError(path, None, f"would replace the lexicon {home.name}. Rename it.")
    if home.language != ENGLISH:
        return
    if path.is_file():
        _build_lexicon(home, path, extends)
    elif home.name == OEWN and home.problem("lexicon"):
        _build_lexicon(home, _oewn_file(root, sources), extends)
    _carry_models(home)


def mend_lexicons(root: Home, sources: Path | None = None) -> None:
    """Those of English, after 3.0's models have changed. One that needs its file again is named."""
    for home in map(root.of_lexicon, root.lexicons()):
        if (problem := home.problem("lexicon")) and home.name != OEWN:
            say(f"The home {home.path} {problem}. Repeat the `sensebeam setup` that made it.")
        else:
            set_up_lexicon(root, home.name, sources)


def _with_bases(home: Home) -> list[Home]:
    """The further lexicons that it extends, the lowest first, and then itself."""
    if home.name == WN30:
        return []
    base = home.open("lexicon").manifest["settings"].get("extends")
    return [*_with_bases(home.of_lexicon(base or WN30)), home]


def _carry_models(home: Home) -> None:
    """Builds the lexicon's other parts and its bases', unless all are sound."""
    for each in _with_bases(home):
        if any(map(each.problem, ("graph", "frequencies", "front-end", "new-senses"))):
            lexicon = Lexicon(each)
            parts.build_graph(each, lexicon)
            parts.carry_frequencies(each, lexicon)
            parts.carry_front_end(each, lexicon, TrainingSources(each).first_names().read())
            parts.train_new_senses(each, lexicon)


def _oewn_file(root: Home, sources: Path | None) -> Path:
    folders, folder = SourceFolders(root, sources), CATALOGUE[OEWN].folder
    if not folders.find(folder, _OEWN_FILES):
        fetch_sources(root, [OEWN])
    return folders.find(folder, _OEWN_FILES)[0]


def _build_lexicon(home: Home, path: Path, extends: str | None) -> None:
    record = source_record(path.name, "", [path])
    if stored := home.manifest("lexicon"):
        before = stored["sources"][0]["sha256"], stored["settings"].get("extends")
        extends = extends or before[1]
        if before == (record["sha256"], extends) and not home.problem("lexicon"):
            return
    say(f"Reading {path}")
    tables, wn30 = _read(home, path, extends), Lexicon(home.root)
    base = tables.base.name if tables.base else None
    tables = tables.with_base(TrainingSources(home).wordnet_instances())
    recipe = Recipe(
        "lexicon",
        tuple(dict.fromkeys([f"{WN30}/lexicon", f"{base or WN30}/lexicon"])),
        [record | {"licence": tables.licence}],
        {"title": tables.title, "language": tables.language, "extends": base},
    )
    with home.build(recipe) as draft:
        synsets, senses = tables.save(draft, wn30)
        _check(path, synsets, senses)
        draft.counts["lost"] = lost = _losses(home.root, wn30, synsets, senses)
    new = np.count_nonzero(senses["wn30"].to_numpy() < 0)
    say(f"{tables.title} has {len(senses):,} senses, of which {new:,} are not in WordNet 3.0.")
    for name, (number, total) in lost.items():
        if number:
            say(f"  It has no place for {number:,} of {total:,} {name}")


def _read(home: Home, path: Path, extends: str | None) -> WordnetTables:
    def home_of(name: str) -> Home:
        base = home.root.select(name, ENGLISH)
        if home.name in (each.name for each in _with_bases(base)):
            raise InputError(path, None, "has the name of a lexicon that it extends. Rename it.")
        _carry_models(base)
        return base

    if not is_xml(path):
        base = home_of(extends or WN30)
        return read_terms(path, Lexicon(base), HypernymChooser(base))
    from sensebeam.resources.wordnets.lmf import read_lmf  # which needs an extra

    tables = read_lmf(path, lambda name: Lexicon(home_of(name)))
    if tables.language != ENGLISH:
        cause = f"is in '{tables.language}', and --lexicon takes English wordnets."
        raise InputError(path, None, f"{cause} For another language, give --language alone.")
    return tables


def _check(path: Path, synsets: pa.Table, senses: pa.Table) -> None:
    keys = pc.value_counts(pc.utf8_lower(senses["sense_key"]))
    if len(twice := keys.field("values").filter(pc.greater(keys.field("counts"), 1))):
        raise InputError(path, None, f"gives two senses the key {twice[0]}.")
    linked = pc.is_in(senses["synset"], synsets.filter(pc.field("wn30") >= 0)["synset"])
    alike = senses["wn30"].filter(linked).to_numpy() >= 0
    if len(alike) >= _ENOUGH_TO_TELL and alike.mean() < _LEAST_ENGLISH:
        cause = f"only {alike.mean():.0%} of its words are WordNet 3.0's for the same concept"
        raise InputError(path, None, f"is marked as English, but {cause}. Is it another language?")


def _losses(
    root: Home, wn30: Lexicon, synsets: pa.Table, senses: pa.Table
) -> dict[str, tuple[int, int]]:
    """How many of each thing that 3.0's models were built from have no counterpart, of how many."""
    synset = ~np.isin(np.arange(len(wn30.synset_id)), synsets["wn30"].to_numpy())
    sense = ~np.isin(np.arange(len(wn30.sense_key)), senses["wn30"].to_numpy())
    graph, labels = Graph.open(root), pq.read_table(shipped("senses"))["sense_key"]
    lost = {
        "synsets": synset,
        "senses": sense,
        "tags of the training corpus": sense.repeat(Frequencies.open(root).sense_count),
        "shipped labels": sense[wn30.find_senses(pc.list_flatten(labels))],
        "edges of the graph": synset.repeat(np.diff(graph.offsets)) | synset[graph.end],
    }
    return {name: (int(each.sum()), len(each)) for name, each in lost.items()}
