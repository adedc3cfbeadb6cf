"""`setup` mends a home, and keeps what its user added."""

import json
import shutil
from functools import partial

import pytest

import sensebeam
from sensebeam.home import PARTS
from sensebeam.pipelines import setup_home
from tests import miniature

TEXT = "A river ran by a muddy bank."
SHORE = miniature.sense_key("bank", "shore")


@pytest.fixture
def run(run_in, tiny_home, monkeypatch):
    monkeypatch.setattr(setup_home, "fetch_defaults", lambda home: None)  # the miniature serves
    return partial(run_in, tiny_home)


def fingerprints(home):
    return {name: home.open(name).fingerprint for name in home.names()}


def spoil(path):
    content = path.read_bytes()
    middle = max(len(content) // 2, min(128, len(content) - 1))  # past an array's header
    path.write_bytes(content[:middle] + bytes(byte ^ 0x55 for byte in content[middle:]))


@pytest.mark.parametrize(
    ("part", "file", "method"),
    [
        ("hybrid", "ranker_hidden.npy", "hybrid"),
        ("lexicon", "sense_synset.npy", "hybrid"),
        ("distances-log", "labels.npy", "ssi --weights log"),
    ],
)
def test_a_damaged_part_is_refused_by_name_and_rebuilt(run, tiny_home, part, file, method):
    run("setup")
    run("train-models", "--method", "ssi", "--weights", "log", "--weights", "inverse")
    before = fingerprints(tiny_home)
    spoil(tiny_home.folder(part) / file)
    refusal = run("tag", TEXT, "--method", *method.split(), status=1).stderr
    assert f"{file} is damaged. Run `sensebeam setup`" in refusal
    assert file in json.loads(run("info", "--json").stdout)["parts"][part]["problem"]
    assert "damaged" in run("info").stdout
    run("setup")
    assert fingerprints(tiny_home) == before


def test_a_damaged_graph_is_rebuilt_as_it_was(run, tiny_home):
    run("build-graph", "--without", "inverse")
    run("setup")
    before = fingerprints(tiny_home)
    spoil(tiny_home.folder("graph") / "end.npy")
    run("setup")
    assert fingerprints(tiny_home) == before


def test_a_users_edges_are_never_dropped_to_mend_a_graph(run, tiny_home, tiny_lexicon, tmp_path):
    first, *_, last = tiny_lexicon.synset_id.to_pylist()
    (tmp_path / "mine.tsv").write_text(f"{first}\t{last}\n")
    run("build-graph", "--edges", tmp_path / "mine.tsv")
    spoil(tiny_home.folder("graph") / "end.npy")
    assert "your own edges (mine)" in run("setup", status=1).stderr
    assert (tiny_home.folder("graph") / "edges" / "mine.parquet").exists()


def test_an_upgrade_retrains_and_keeps_a_corpus_whose_files_are_gone(
    run, tiny_home, tmp_path, monkeypatch
):
    own = tmp_path / "own"
    own.mkdir()
    (own / "br-z01").write_text(miniature.semcor_text("br-z01", miniature.SENTENCES, quote=""))
    run("train-models", "--method", "hybrid", "--corpus", own)
    corpus = tiny_home.open("corpus").fingerprint
    shutil.rmtree(own)
    newer = PARTS["hybrid"].version + 1
    monkeypatch.setitem(PARTS, "hybrid", PARTS["hybrid"]._replace(version=newer))
    assert "another release built. Run `sensebeam setup`" in run("tag", TEXT, status=1).stderr
    run("setup")
    assert tiny_home.manifest("hybrid")["code_version"] == newer
    assert tiny_home.open("corpus").fingerprint == corpus
    assert sensebeam.load(home=tiny_home.path).tag(TEXT)[-1].sense_key == SHORE
