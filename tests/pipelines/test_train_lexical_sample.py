import json
import shutil

import numpy as np
import pyarrow.parquet as pq
import pytest
from scipy import sparse

import sensebeam
from sensebeam.errors import InputError, SensebeamError
from sensebeam.home import Home
from sensebeam.methods.durham.clue_file import read_clues, write_clues
from sensebeam.methods.durham.clues import Clue, Synsets
from sensebeam.methods.durham.models import open_thesis_start
from sensebeam.methods.lexical_sample import linear
from sensebeam.methods.lexical_sample.clue_learning import clue_matcher
from sensebeam.methods.lexical_sample.examples import Example, Sense
from sensebeam.methods.lexical_sample.inventory import (
    Inventory,
    build_inventory,
    closest_senses,
    under_headwords,
)
from sensebeam.methods.lexical_sample.own_nodes import fit_own_nodes
from sensebeam.methods.lexical_sample.sample import prepare
from sensebeam.options import Options
from sensebeam.tagger import Tagger
from sensebeam.text.front_end import Tokenised

PEOPLE = ("Ann", "The boy", "My aunt", "A stranger", "Our neighbour", "The teacher")
PATTERNS = [
    ("{} caught a bass in the lake.", "bass", "fish"),
    ("{} caught two basses with a net.", "bass", "Fish"),
    ("{} played the bass in a band.", "bass", "low music"),
    ("{} played a loud bass on stage.", "bass", "low music"),
    ("{} deployed a zorp to the server.", "zorp", "software"),
    ("{} fed the zorp some hay.", "zorp", "animal"),
    ("{} wrote a pull request for the code.", "pull request", "git"),
]
ROWS = [f"{text.format(who)},{word},{sense}" for text, word, sense in PATTERNS for who in PEOPLE]
DICTIONARY = """word,sense,definition,pos,examples
bass,fish,a spiny fish,n,
crane,bird,a tall wading bird,n,A crane flew over the marsh.
crane,hoist,a machine that lifts,n,The crane lifted a steel girder.
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    (folder / "train.csv").write_text("\n".join(["text,word,sense", *ROWS]))
    (folder / "senses.csv").write_text(DICTIONARY)
    (folder / "map.csv").write_text("word,sense,wordnet\nbass,fish,bass%1:05:00::\n")
    (vectors := folder / "models/word2vec_sample").mkdir(parents=True)
    (vectors / "pruned.word2vec.txt").write_text(
        "4 2\nlake 1 0\npond 1 0.1\nband 0 1\norchestra 0.1 1\n"
    )
    return folder


@pytest.fixture(scope="module")
def train(cli, home, folder):
    def run(data, output, *options):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("NLTK_DATA", str(folder))
            return cli(
                "train-lexical-sample", data, "--output", output, "--home", home.path, *options
            )

    return run


@pytest.fixture(scope="module")
def model(train, folder):
    extras = ("--dictionary", folder / "senses.csv", "--map", folder / "map.csv", "--json")
    result = train(folder / "train.csv", folder / "model", *extras)
    assert result.exit_code == 0, result.output
    (folder / "report.json").write_text(result.stdout)
    return folder / "model"


def labels(home, model, text, **options):
    return [
        word.sense_key
        for word in sensebeam.load(home=home.path, model=str(model), **options).tag(text)
    ]


def test_it_reports_cross_validated_accuracy_by_word(model, folder):
    report = json.loads((folder / "report.json").read_text())
    assert (report["examples"], report["accuracy"]) == (len(ROWS), 100.0)
    assert report["words"]["bass"]["senses"] == 2
    assert report["words"]["bass"]["most_frequent_sense"] <= 50
    assert report["words"]["crane"]["accuracy"] is None


def test_cross_validation_cannot_learn_noise_even_from_repeated_rows(train, tmp_path):
    chance = np.random.default_rng(1)
    rows = [f"a bass near w{i}x,bass,{chance.choice(['a', 'b'])}" for i in range(60)]
    (tmp_path / "noise.csv").write_text("\n".join(["text,word,sense", *rows, *rows]))
    result = train(tmp_path / "noise.csv", tmp_path / "model", "--json")
    assert json.loads(result.stdout)["accuracy"] < 70


def test_the_model_tags_its_words_with_the_users_labels(home, model):
    text = "É! We caught sea-basses. Bob fed the ZORP.\nTwo pull\n requests. A crane flew by."
    words = sensebeam.load(home=home.path, model=str(model)).tag(text)
    assert [(word.text, word.lemma, word.sense_key) for word in words] == [
        ("basses", "bass", "fish"),
        ("ZORP", "zorp", "animal"),
        ("pull\n requests", "pull_request", "git"),
        ("crane", "crane", "bird"),
    ]
    assert all(text[word.start : word.end] == word.text for word in words)
    assert [word.synset_name for word in words] == ["bass.n.08", None, None, None]
    assert [word.gloss for word in words] == ["a spiny fish", None, None, "a tall wading bird"]


def test_at_ranks_the_users_labels(home, model):
    tagger, text = sensebeam.load(home=home.path, model=str(model)), "We caught sea-basses."
    assert [word.sense_key for word in tagger.at(text, 15)] == ["fish", "low music"]
    assert tagger.at(text, 4) == tagger.at(text, 11) == []


def test_a_word_in_a_part_of_speech_that_the_model_lacks_is_not_tagged(home, model):
    assert labels(home, model, "They craned their necks to see.") == []
    assert labels(home, model, "") == []


def test_word_vectors_carry_over_to_words_that_no_example_has(home, model):
    assert labels(home, model, "Pond bass") == ["fish"]
    assert labels(home, model, "Orchestra bass") == ["low music"]


def test_rows_have_the_taggers_columns_and_do_not_depend_on_the_batch(home, model):
    own = Home(home.path)
    tagger = Tagger(own, Options(model=str(model), top_k=2))
    texts = ["The zorp ate.", "", "We played the bass."]
    rows = tagger.tag_texts(texts)
    assert rows.schema == Tagger(own, Options("first-sense", top_k=2)).tag_texts(texts).schema
    assert rows["rank"].to_pylist() == [1, 2, 1, 2]
    confidence = rows["confidence"].to_pylist()
    assert sum(confidence[:2]) == pytest.approx(1)
    assert 0.9 < sum(confidence[2:]) < 1  # the chance that "bass" is the noun
    assert rows["confidence"][2:] == tagger.tag_texts(texts[2:])["confidence"]
    assert "model" in tagger.fingerprints()


def test_an_edited_clue_file_overrides_the_model(home, model, tmp_path):
    copy, text = shutil.copytree(model, tmp_path / "copy"), "We caught a bass line."
    assert labels(home, copy, text) == ["fish"]
    (copy / "clues.txt").write_text('bass "low music" +1 line\n')
    assert labels(home, copy, text) == ["low music"]
    (copy / "clues.txt").write_text("\nbass beer +1 line\n")
    with pytest.raises(InputError, match="line 2: 'beer' is no sense of bass, which has fish"):
        labels(home, copy, text)


def test_tag_tag_corpus_and_evaluate_take_the_model(cli, home, model, tmp_path):
    import pandas as pd

    common = ("--model", model, "--home", home.path)
    assert "low music" in cli("tag", "She played the bass.", *common).stdout
    (tmp_path / "a.txt").write_text("She played the bass.")
    assert (
        cli(
            "tag-corpus", tmp_path / "a.txt", "--output", tmp_path / "out", "--workers", 1, *common
        ).exit_code
        == 0
    )
    assert pd.read_parquet(tmp_path / "out")["sense_key"].tolist() == ["low music"]
    rows = [
        "I caught a bass,bass,FISH",
        "I played a bass,bass,fish",
        "A cat,cat,pet",
        "Feed the zorp hay,zorp,animal",
    ]
    (tmp_path / "test.csv").write_text("\n".join(["text,word,sense", *rows]))
    report = json.loads(cli("evaluate", tmp_path / "test.csv", "--json", *common).stdout)
    assert (report["total"], report["attempted"], report["correct"]) == (4, 3, 2)


SPLIT_PHRASE = "Two pull\n\trequests"
SPLIT_PHRASE_INPUTS = {
    "a.jsonl": (json.dumps({"text": SPLIT_PHRASE}), SPLIT_PHRASE),
    "a.xml": (
        '<corpus><text id="d"><sentence><wf>Two</wf><wf>pull</wf><wf>requests</wf></sentence>'
        "</text></corpus>",
        "Two pull requests",
    ),
}


@pytest.mark.parametrize("name", SPLIT_PHRASE_INPUTS)
def test_a_phrase_in_a_corpus_has_the_text_at_its_offsets(cli, home, model, tmp_path, name):
    content, document = SPLIT_PHRASE_INPUTS[name]
    (tmp_path / name).write_text(content)
    options = ("--output", tmp_path / "out", "--workers", 1, "--model", model, "--home", home.path)
    result = cli("tag-corpus", tmp_path / name, *options)
    assert result.exit_code == 0, result.output
    [row] = pq.read_table(tmp_path / "out").to_pylist()
    assert row["text"] == document[row["start"] : row["end"]] == document.removeprefix("Two ")


def test_a_phrase_of_given_tokens_has_the_text_at_its_offsets(home, model):
    document = Tokenised(SPLIT_PHRASE, [0, 4, 10], [3, 8, 18])
    [[word]] = sensebeam.load(home=home.path, model=str(model)).tag_tokenised([document])
    assert word.text == SPLIT_PHRASE[word.start : word.end] == "pull\n\trequests"


def test_nothing_is_overwritten_unasked(train, model, folder, tmp_path):
    copy = shutil.copytree(model, tmp_path / "copy")
    (copy / "notes.txt").write_text("mine")
    assert "--overwrite" in train(folder / "train.csv", copy).stderr
    assert "other than a model" in train(folder / "train.csv", tmp_path, "--overwrite").stderr
    assert train(folder / "train.csv", copy, "--overwrite", "--folds", 0).exit_code == 0
    assert (copy / "notes.txt").read_text() == "mine"
    assert "crane" not in (copy / "_manifest.json").read_text()


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("No fish here.,bass,fish", "line 3: 'bass' is not in the text"),
        ("A bass.,bass,", "line 3: has no sense"),
    ],
)
def test_a_bad_example_names_its_line(train, tmp_path, row, cause):
    (tmp_path / "a.csv").write_text(f"text,word,sense\n{ROWS[0]}\n{row}\n")
    result = train(tmp_path / "a.csv", tmp_path / "model")
    assert result.exit_code == 1 and cause in result.stderr
    assert not (tmp_path / "model").exists()


def test_a_folder_that_is_no_model_is_refused(home, model, tmp_path):
    with pytest.raises(SensebeamError, match="is not a model's folder"):
        labels(home, tmp_path, "bass")
    (shutil.copytree(model, tmp_path / "copy") / "names.npy").write_text("")
    with pytest.raises(SensebeamError, match="is damaged"):
        labels(home, tmp_path / "copy", "bass")


def test_durham_learns_clues_that_a_lexicographer_can_read(train, home, folder, tmp_path):
    result = train(folder / "train.csv", tmp_path / "model", "--learner", "durham", "--folds", 0)
    assert result.exit_code == 0, result.output
    clues = read_clues(tmp_path / "model/clues.txt")
    assert Clue("bass", ("fish",), "-2", (("catch",),)) in clues
    assert not any(("aunt",) in clue.phrase for clue in clues)
    write_clues(tmp_path / "again.txt", clues)
    assert read_clues(tmp_path / "again.txt") == clues
    assert labels(home, tmp_path / "model", "I catch a bass. I play the bass.") == [
        "fish",
        "low music",
    ]


def test_counts_are_by_word_form_and_leave_out_what_a_clue_settles(home, lexicon):
    rows = (
        9 * [("a shake of the head", "no")]
        + 5 * [("a cold shake", "drink")]
        + 6 * [("the shakes", "fever")]
    )
    examples = [Example("", "shake", "", text, None, (sense,)) for text, sense in rows]
    inventory = build_inventory(examples, [])
    sample = prepare(examples, inventory, home, lexicon)
    clues = [Clue("shake", ("no",), "after", (("head",),))]
    matcher = clue_matcher(clues, inventory, Synsets(home, lexicon))
    fitted = fit_own_nodes(sample, inventory, lexicon, matcher, open_thesis_start(home), passes=0)
    assert fitted.counts(sample.targets.take(np.array([0, 19]))).tolist() == [0, 5, 0, 0, 0, 6]


def test_an_example_of_a_derived_entry_belongs_to_its_main_word():
    inventory = Inventory([Sense("float", "afloat", "a", phrases=("floating",), bound=True)])
    examples = [Example("", word, "", "", None, ()) for word in ("floating", "float", "sink")]
    assert [e.word for e in under_headwords(examples, inventory)] == ["float", "float", "sink"]


def test_a_map_is_made_from_definitions(lexicon):
    senses = [
        Sense("bank", "edge", "n", definition="the sloping land beside water"),
        Sense("bank", "firm", "n", definition="an institution for deposits of money"),
        Sense("bank", "given", "n", definition="the sloping land", sense_key="bank%1:04:00::"),
        Sense("zorp", "new"),
    ]
    closest = closest_senses(Inventory(senses), lexicon)
    assert lexicon.sense_key.take(closest[:3]).to_pylist() == [
        "bank%1:17:01::",
        "bank%1:14:00::",
        "bank%1:04:00::",
    ]
    assert closest[3] == -1


@pytest.mark.parametrize("largest", [0, 100])
def test_both_solvers_equal_plain_ridge_regression(monkeypatch, largest):
    monkeypatch.setattr(linear, "LARGEST_DIRECT", largest)
    chance = np.random.default_rng(0)
    x, wanted = chance.random((30, 12), np.float32), chance.random((30, 3), np.float32)
    dual = linear.solve_ridge(sparse.csr_array(x[:, :8]), x[:, 8:], wanted, 1.0)
    assert x.T @ dual == pytest.approx(
        np.linalg.solve(x.T @ x + np.eye(12), x.T @ wanted), abs=0.01
    )
