import json

import numpy as np
import pyarrow as pa
import pytest

import sensebeam
from sensebeam.corpus import TaggedCorpus
from sensebeam.methods.hybrid.context import chunks, text_of
from sensebeam.methods.hybrid.train import feature_learner
from sensebeam.options import Options
from sensebeam.pipelines.runner import Runner
from sensebeam.pipelines.train_models import training_job
from sensebeam.resources import training_sources
from sensebeam.resources.labels import shipped
from sensebeam.resources.labels.store import by_passage, write_labels
from sensebeam.tagger import Tagger
from sensebeam.wordnet.counts import Frequencies
from tests import miniature
from tests.saved_files import xlsx

SHORE = miniature.sense_key("bank", "shore")
UNIFIED = """<corpus><text id="d0"><sentence id="d0.s0"><wf lemma="the" pos="DET">The</wf>
<instance id="d0.s0.t0" lemma="bank" pos="NOUN">bank</instance></sentence></text></corpus>"""


@pytest.fixture
def train(cli, tiny_home):
    def run(*arguments, method="first-sense"):
        return cli(
            "train-models", "--method", method, "--workers", 1, "--home", tiny_home.path, *arguments
        )

    return run


def count_of(key, home, lexicon):
    return Frequencies.open(home).sense_count[lexicon.sense_key.index(key).as_py()]


def test_counts_senses_and_smooths_synsets(train, tiny_home, tiny_lexicon):
    assert train().exit_code == 0
    assert count_of(SHORE, tiny_home, tiny_lexicon) == 4
    assert count_of(miniature.sense_key("bank", "lender"), tiny_home, tiny_lexicon) == 12


def test_a_finished_step_is_not_redone(train, tiny_home):
    train()
    before = {path: path.stat().st_mtime_ns for path in tiny_home.path.glob("models/*/*")}
    assert train().exit_code == 0
    assert {path: path.stat().st_mtime_ns for path in before} == before


def test_own_corpora_are_learnt_kept_and_dropped(train, tiny_home, tiny_lexicon, tmp_path):
    own = tmp_path / "own"
    own.mkdir()
    (own / "notes.txt").write_text("Tagged in March.")
    (own / "mine.data.xml").write_text(UNIFIED)
    (own / "mine.gold.key.txt").write_text(f"d0.s0.t0 {SHORE}\n")
    (own / "br-a01").write_text(miniature.semcor_text("br-a01", miniature.SENTENCES, quote=""))
    for arguments, count in ((["--corpus", own], 6), ([], 6), (["--semcor-only"], 4)):
        assert train(*arguments).exit_code == 0
        assert count_of(SHORE, tiny_home, tiny_lexicon) == count


def test_corrections_in_any_format_are_learnt(train, tiny_home, tiny_lexicon, tmp_path):
    (own := tmp_path / "own").mkdir()
    rows = [["lemma", "pos", "sense_key", "left", "text", "right", "correction"]]
    rows += [["bank", "n", "", "A goose ran by", "Banks", ".", answer] for answer in ("1", "2")]
    rows += [["bank", "n", "", "The left", "bank", "", "none"]]
    (own / "a.xlsx").write_bytes(xlsx(A=rows))
    (own / "b.csv").write_text(f"muddy bank,{SHORE}")
    quit_key, blank = miniature.sense_key("give_up", "quit"), "\t_" * 7
    (own / "c.conllu").write_text(f"1\tgave{blank}\tSense={quit_key}|SenseEnd=2\n2\tup{blank}\t_\n")
    result = train("--corpus", own, method="hybrid")
    assert result.exit_code == 0 and "Left out 1 of" in result.stderr
    assert count_of(SHORE, tiny_home, tiny_lexicon) == 6
    tokens = tiny_home.open("corpus").table("tokens").select(["text", "lemma", "sense_keys"])
    assert [tuple(row.values()) for row in tokens.to_pylist()[-9:]] == [
        ("A", None, None),
        ("goose", "goose", None),
        ("ran", "run", None),
        ("by", None, None),
        ("Banks", "bank", [SHORE]),
        (".", None, None),
        ("muddy", "muddy", None),
        ("bank", "bank", [SHORE]),
        ("gave up", "give_up", [quit_key]),
    ]
    (listed := tmp_path / "list.txt").write_text("left [bank] none")
    assert "gives no word a sense" in train("--corpus", listed).stderr


@pytest.mark.parametrize(
    ("content", "key", "message"),
    [
        (UNIFIED, None, "Name the key file mine.gold.key.txt"),
        (UNIFIED, "d0.s0.t0 bank%1:99:00::", "only 0 of its 1 sense keys"),
        ("<TEI/>", None, "no unified XML, SemCor"),
    ],
)
def test_a_bad_corpus_is_named(train, tmp_path, content, key, message):
    (path := tmp_path / "mine.xml").write_text(content)
    if key:
        (tmp_path / "mine.key").write_text(key)
    result = train("--corpus", path)
    assert result.exit_code == 1
    assert str(path) in result.stderr
    assert message in result.stderr


def test_hybrid_trains_repeatably_and_uses_context(train, tiny_home):
    assert train(method="hybrid").exit_code == 0
    tagger = sensebeam.load(home=tiny_home.path)
    assert tagger.tag("A river ran by a muddy bank.")[-1].sense_key == SHORE
    assert tagger.tag("The bank runs on money.")[0].sense_key != SHORE
    first = tiny_home.open("hybrid").fingerprint
    (tiny_home.folder("hybrid") / "_manifest.json").unlink()
    train(method="hybrid")
    assert tiny_home.open("hybrid").fingerprint == first


def test_hybrid_learns_from_labels_whose_text_the_home_has(train, tiny_home, tmp_path, monkeypatch):
    text = "The bank has money."
    texts = [f"{text} {number}" for number in range(20)]
    labels = [
        {"passage": number, "start": text.index("bank"), "sense_key": SHORE, "sixteenths": 16}
        for number in range(len(texts))
    ]
    write_labels(tmp_path / "l.parquet", by_passage(texts, pa.Table.from_pylist(labels)), "a test")
    path_of = {"senses": tmp_path / "l.parquet"}
    monkeypatch.setattr(training_sources, "shipped", lambda name: path_of.get(name, shipped(name)))

    def belief():
        """How far the sources that learn from labels prefer the shore to the lender."""
        tagger = Tagger(tiny_home, Options())
        batch, known = tagger.front_end.analyse([text]), tagger.method.knowledge
        analysed = text_of(batch, tagger.lexicon)
        lender, shore = known.inputs(analysed, *chunks(analysed, batch.document_sentences))
        return (shore - lender)[[known.columns[name][0] for name in ("clues", "usage", "window")]]

    assert "20 labelled passages are left out" in train(method="hybrid").stderr
    before = belief()
    (folder := tiny_home.path / "sources/nltk_data/corpora/masc_tagged/spoken").mkdir(parents=True)
    for number, each in enumerate(texts):
        (folder / f"{number}.txt").write_text(each)
    assert "Training hybrid" in train(method="hybrid").stderr
    assert (belief() > before).all()


def test_a_document_left_out_leaves_no_trace_of_its_senses(train, tiny_home, tiny_lexicon):
    train()
    path = next(tiny_home.path.glob("sources/**/br-a01.xml"))

    def learnt(fold):
        known = feature_learner(training_job(tiny_home, Runner())).knowledge(fold)
        return [*known.priors, *known.clues[:2], known.vectors.usage]

    before = learnt(0), learnt(None)
    flow, run = (miniature.sense_key("run", name).split("%")[1] for name in ("flow", "run"))
    path.write_text(path.read_text().replace(flow, run))
    train()
    assert TaggedCorpus.open(tiny_home, tiny_lexicon).gold.any()
    assert all(map(np.array_equal, before[0], learnt(0)))
    assert not all(map(np.array_equal, before[1], learnt(None)))


def test_models_of_another_graph_are_noticed(cli, train, tiny_home):
    train(method="hybrid")
    cli("build-graph", "--without", "inverse", "--workers", 1, "--home", tiny_home.path)
    result = cli("tag", "The bank", "--home", tiny_home.path)
    assert result.exit_code == 1
    assert "built on another 'graph'" in result.stderr
    assert "train-models --method hybrid" in result.stderr
    parts = json.loads(cli("info", "--json", "--home", tiny_home.path).stdout)["parts"]
    assert parts["hybrid"]["problem"]
    assert parts["corpus"]["problem"] is None
