"""Further English wordnets: WN-LMF files, extensions and tables of terms."""

import gzip
import json
import math
import shutil
from random import Random

import numpy as np
import pytest

import sensebeam
from sensebeam.batch import Batch
from sensebeam.home import Home
from sensebeam.lexicons import new_senses
from sensebeam.lexicons.alignment import interlingual_ids
from sensebeam.options import Options
from sensebeam.pipelines import setup_home
from sensebeam.tagger import Tagger
from sensebeam.wordnet.lexicon import Lexicon
from tests import miniature
from tests.installs import TAGGING, command_with_only

TEXT = "A river ran by a muddy bank. The geese ran fast."
HEADER = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.3.dtd">
<LexicalResource xmlns:dc="https://globalwordnet.github.io/schemas/dc/">
"""
ABOUT = 'label="Mini" language="en" email="a@example.org" license="CC0" version="2"'
NEW = {
    "flock": ("n", 14, "bank", "an animal, a goose, with a goose", [("@", "goose")]),
    "gosling": ("n", 5, "gosling", "a goose", [("@", "goose")]),
}
TERMS = "word,definition,hypernym\nbank;gaggle,a goose with a goose,animal\ngosling,café,gaggle\n"
EXTENSION = f"""{HEADER}<LexiconExtension id="more" {ABOUT}><Extends id="mini" version="2"/>
<ExternalLexicalEntry id="mini-river-n"><Sense id="more-1" synset="more-cash"/>
</ExternalLexicalEntry>
<LexicalEntry id="more-dough-n"><Lemma writtenForm="dough" partOfSpeech="n"/>
<Sense id="more-2" synset="mini-money"/></LexicalEntry>
<Synset id="more-cash" ili="" partOfSpeech="n"><Definition>cash, money</Definition>
<SynsetRelation relType="hypernym" target="mini-money"/></Synset>
<ExternalSynset id="mini-money"/></LexiconExtension></LexicalResource>"""


def lmf(home, spelt=lambda word: word):
    """The miniature less `manage`, with `NEW`, in reverse order. `money` has keys and no index."""
    wn30 = Lexicon(home)
    ili = dict(zip(wn30.synset_id.to_pylist(), interlingual_ids(wn30).to_pylist(), strict=True))
    entries, synsets = {}, []
    for name, (kind, _, words, gloss, pointers) in reversed((miniature.SYNSETS | NEW).items()):
        if name == "manage":
            continue
        index = "in" if name in (*NEW, "money") else ili[miniature.synset_id(name)]
        above = [end for symbol, end in pointers if symbol == "@"]
        synsets.append(
            f'<Synset id="mini-{name}" ili="{index}" partOfSpeech="{kind}">'
            f"<Definition>{gloss}</Definition>"
            + "".join(f'<SynsetRelation relType="hypernym" target="mini-{x}"/>' for x in above)
            + "</Synset>\n"
        )
        for word in words.split():
            key = miniature.sense_key(word, name) if name == "money" else f"{word}-{name}"
            key = key.replace("%", "__").replace(":", ".")
            sense = f'<Sense id="mini-{key}" synset="mini-{name}"/>'
            entries.setdefault((spelt(word), kind), []).append(sense)
    lines = [
        f'<LexicalEntry id="mini-{word}-{kind}"><Lemma writtenForm="{word.replace("_", " ")}" '
        f'partOfSpeech="{kind}"/>{"".join(senses)}</LexicalEntry>\n'
        for (word, kind), senses in entries.items()
    ]
    body = "".join(lines + synsets)
    return f'{HEADER}<Lexicon id="mini" {ABOUT}>\n{body}</Lexicon></LexicalResource>\n'


@pytest.fixture(scope="module")
def built(_built_tiny_home, cli, tmp_path_factory):
    """A trained home that has the lexicon `mini`, and what adding that said."""
    folder = tmp_path_factory.mktemp("lexicons")
    home = Home(shutil.copytree(_built_tiny_home, folder / "home"))
    (folder / "mini.xml.gz").write_bytes(gzip.compress(lmf(home).encode()))
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("NLTK_DATA", raising=False)
        for command in (
            ["train-models", "--method", "hybrid", "--method", "ssi", "--method", "durham"],
            ["setup", "--lexicon", folder / "mini.xml.gz"],
        ):
            result = cli(*command, "--workers", 1, "--home", home.path)
            assert result.exit_code == 0, result.output
    return home, result.output


@pytest.fixture
def home(built, tmp_path, monkeypatch):
    monkeypatch.delenv("NLTK_DATA", raising=False)
    monkeypatch.setattr(setup_home, "fetch_defaults", lambda home: None)
    return Home(shutil.copytree(built[0].path, tmp_path / "home"))


@pytest.fixture
def run(run_in, home):
    return lambda *arguments, **options: run_in(home, *arguments, **options).output


def tags(home, text, lexicon, **options):
    return sensebeam.load(home=home.path, lexicon=lexicon, **options).tag(text)


def test_setup_says_what_was_lost(built):
    assert "Mini 2 has 24 senses, of which 2 are not in WordNet 3.0" in built[1]
    for lost in ("1 of 18 synsets", "2 of 24 senses", "6 of 52 tags"):
        assert f"no place for {lost}" in built[1]


@pytest.mark.parametrize("method", ["hybrid", "ssi", "durham"])
def test_old_senses_are_chosen_as_in_wordnet_and_have_their_own_ids(home, method):
    text = "A river ran by a muddy place. The geese have money."
    own = tags(home, text, "mini", method=method, inventories="wn30")
    ranked = tags(home, text, None, method=method, top_k=3)
    kept = [word for word in ranked if word.synset != miniature.synset_id("manage")]
    best = {word.start: word.synset for word in reversed(kept)}
    assert {word.start: word.labels["wn30"] for word in own} == best
    assert (own[0].sense_key, own[0].synset) == ("mini-river-river", "mini-river")
    assert (own[-1].sense_key, own[-1].synset) == ("money%1:21:00::", "mini-money")


@pytest.mark.parametrize("method", ["hybrid", "ssi", "durham"])
def test_a_new_sense_wins_from_its_gloss(home, method):
    def bank(text):
        return tags(home, text, "mini", method=method)[0].synset

    assert bank("The bank of geese, goslings and geese.") == "mini-flock"
    assert bank("The bank has cash and money.") == "mini-lender"


def test_shares_equal_a_plain_reference(home):
    tagger, random = Tagger(home, Options(lexicon="mini")), Random(0)
    lexicon, new = tagger.lexicon, tagger.method.new
    entries = np.array(random.choices(range(len(lexicon.entry_pos)), k=300))
    batch = Batch.of_words(lexicon, entries, np.array([0, 1, 20, 300]))
    old = np.where(lexicon.sense_wn30[batch.candidates] < 0, 0, 0.25).astype(np.float32)
    expected = old.astype(float)
    for token, entry in enumerate(entries):
        rows = np.arange(*batch.token_candidates[token : token + 2])
        senses, context, square = batch.candidates[rows], 0, new_senses.QUIET
        if not (is_new := lexicon.sense_wn30[senses] < 0).any():
            continue
        for other in np.flatnonzero(batch.token_document == batch.token_document[token]):
            if abs(other - token) <= new_senses.REACH and entries[other] != entry:
                weight = new.salience[entries[other]] * new_senses.NEARNESS[abs(other - token)]
                context, square = context + weight * new.words[entries[other]], square + weight**2
        fit = (new.glosses[new.gloss_row[senses]] * context).sum(1) * new_senses.STEP**2
        known = old[rows].sum() or 1
        odds = np.where(is_new, np.exp(new.prior[senses]), old[rows] / known)
        odds *= np.exp(new_senses.SHARPNESS * fit / math.sqrt(square))
        share = odds / odds.sum()
        expected[rows] = np.where(is_new, share * known, old[rows] * share[~is_new].sum())
    assert new_senses.share_out(batch, old, new) == pytest.approx(expected, abs=1e-5)
    assert len(set(expected.round(3))) > 10


def test_the_manifest_names_the_wordnet_and_the_views_follow_it(run, save, tmp_path):
    corpus, output = save("corpus.txt", f"{TEXT} A gosling ran."), tmp_path / "tags"
    run("tag-corpus", corpus, "--output", output, "--lexicon", "mini")
    assert json.loads((output / "_manifest.json").read_bytes())["wordnet"] == "Mini 2"
    assert "mini-gosling" in run("counts", output, "--under", "goose.n.01")
    assert "gosling" in run("concordance", output, "goslings")
    run("report", output, "--output", page := tmp_path / "page.html")
    assert "are from Mini 2" in page.read_text() and 'id="gosling.n"' in page.read_text()
    assert "mini-bank-flock" in run("explain", TEXT, "--word", "bank", "--lexicon", "mini")
    run("adapt", corpus, "--output", tmp_path / "domain", "--lexicon", "mini")
    assert "mini-river" in run("tag", TEXT, "--lexicon", "mini", "--domain", tmp_path / "domain")
    run("review", output, "--words", "bank", "--output", tmp_path / "check.csv")
    header, row = (tmp_path / "check.csv").read_text().splitlines()
    rows = (row.replace('"",', '"mini-bank-flock",').replace("muddy", f"{n}") for n in range(9))
    fixed = save("fixed.csv", "\n".join([header, *rows]))
    run("adapt", "--corrections", fixed, "--output", tmp_path / "domain", "--lexicon", "mini")
    assert "bank-flock" in run("tag", TEXT, "--lexicon", "mini", "--domain", tmp_path / "domain")


@pytest.mark.parametrize("river", ["mini-river", miniature.synset_id("river")])
def test_an_inventory_may_have_its_ids_or_those_of_wordnet(home, save, river):
    table = save("depth.csv", f"synset,metres\n{river},2.5\n")
    (word,) = tags(home, "river", "mini", inventories=[table, "hypernym"])
    assert word.labels == {"depth": 2.5, "hypernym": "place.n.01"}


def test_a_key_of_wordnet_scores_another_lexicon(run, save):
    word = '<instance id="d.s.t" lemma="goose" pos="NOUN">geese</instance>'
    data = save(
        "a.data.xml", f'<corpus><text id="d"><sentence id="d.s">{word}</sentence></text></corpus>'
    )
    save("a.gold.key.txt", "d.s.t goose%1:05:00::\n")
    assert json.loads(run("evaluate", data, "--lexicon", "mini", "--json"))["f1"] == 100


@pytest.mark.parametrize(
    "content",
    [TERMS, TERMS.replace(",", "\t").encode("utf-16"), f"My terms\n\n{TERMS}".encode("cp1252")],
    ids=["csv", "utf-16", "excel"],
)
def test_a_table_adds_terms(run, home, save, content):
    run("setup", "--lexicon", terms := save("terms.csv", content))
    gaggle, gosling, river = tags(home, "The gaggles of goslings by a river", terms)
    assert (gaggle.sense_key, gaggle.synset_name) == ("gaggle%1:05:50::", "bank.n.03")
    assert (gosling.synset, gosling.gloss) == ("terms-gosling-01-n", "café")
    assert river.synset == miniature.synset_id("river")
    terms.write_text(TERMS.replace("café", "a goose"))
    assert "Run `sensebeam setup --lexicon" in run("tag", "bank", "--lexicon", terms, status=1)


def test_an_extension_adds_senses_and_words_to_its_base(run, home, save):
    run("setup", "--lexicon", save("more.xml", EXTENSION))
    words = tags(home, "A river of dough, cash and money for a gosling", "more")
    assert [w.synset for w in words] == ["more-cash", *["mini-money"] * 3, "mini-gosling"]
    run("setup", "--lexicon", save("terms.csv", TERMS), "--extends", "more")
    assert tags(home, "gaggle", "terms")[0].synset == "terms-bank-01-n"
    shutil.rmtree(home.folder("more/graph"))
    run("setup", "--lexicon", "terms")
    assert tags(home, "dough", "terms")[0].synset == "mini-money"
    circular = run("setup", "--lexicon", save("mini.csv", TERMS), "--extends", "terms", status=1)
    assert "has the name of a lexicon that it extends" in circular


def test_a_word_with_a_thousand_senses(run, home, save):
    rows = [f"bank,{'a goose' if number == 700 else 'a place'},entity" for number in range(1000)]
    run("setup", "--lexicon", save("many.csv", "\n".join(["word,definition,hypernym", *rows])))
    text = "The bank of geese and geese, a bank of geese."
    for method in ("hybrid", "ssi", "durham"):
        assert tags(home, text, "many", method=method)[0].synset == "many-bank-701-n"
    for method in ("first-sense", "random"):
        assert tags(home, text, "many", method=method)[0].lemma == "bank"
    ranked = [word for word in tags(home, text, "many", top_k=2000) if word.start == 4]
    assert len({word.sense_key for word in ranked}) == 1002
    assert 0.5 < sum(word.confidence for word in ranked) < 1.001


def test_setup_mends_a_lexicon_after_training(run, home):
    before = tags(home, TEXT, "mini")
    shutil.rmtree(home.folder("mini/new-senses"))
    assert "Run `sensebeam setup --lexicon mini`" in run("tag", "a", "--lexicon", "mini", status=1)
    run("setup")
    assert tags(home, TEXT, "mini") == before


def test_a_file_as_editors_save_it_gives_the_same_lexicon(run, home, save):
    text = lmf(home).replace('"UTF-8"?>\n', '"utf-16"?>\n<!-- mine -->\n').replace("\n", "\r\n")
    run("setup", "--lexicon", save("again.xml", text.encode("utf-16")))
    assert Lexicon(home.of_lexicon("again")).senses == Lexicon(home.of_lexicon("mini")).senses


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("</Lexicon></LexicalResource>", "", "is not valid WN-LMF (no element found"),
        ("a goose<", "a & goose<", "bad.xml, line 26: is not valid WN-LMF"),
        ("WN-LMF-1.3", "WN-LMF-9", "invalid or missing DOCTYPE"),
        (HEADER, "<html>", "is not WN-LMF"),
        (' ili="in"', "", "lacks an attribute"),
        ('synset="mini-flock"', 'synset="mini-flick"', "refers to mini-flick"),
        ('target="mini-goose"', 'target="mini-geese"', "refers to mini-geese"),
        ('Synset id="mini-flock"', 'Synset id="mini-goose"', "defines mini-goose a second time"),
        ('writtenForm="gosling"', 'writtenForm=" "', "has an empty lemma"),
        ('synset="mini-flock"', 'synset="mini-flow"', "differ in part of speech"),
        ('language="en"', 'language="es"', "is in 'es'"),
    ],
)
def test_a_malformed_wordnet_is_refused(run, home, save, old, new, message):
    path = save("bad.xml", lmf(home).replace(old, new))
    assert message in run("setup", "--lexicon", path, status=1)
    assert home.lexicons() == ["mini"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("word,meaning\na,b\n", "nor a table with the columns"),
        ("word,definition\n", "has no term"),
        ("word,definition\na,b, and c\n", "line 2: has more cells"),
        ("word,definition\na,\n", "line 2: needs a word and a definition"),
        ("word,definition,hypernym\na,b,zzz\n", "line 2: 'zzz' is no word or synset"),
        ("word,definition,hypernym,pos\na,b,goose.n.01,verb\n", "differ in part of speech"),
    ],
)
def test_a_malformed_table_is_refused(run, save, content, message):
    assert message in run("setup", "--lexicon", save("bad.csv", content), status=1)


def test_a_wordnet_in_another_language_than_it_says_is_refused(run, home, save):
    path = save("bad.xml", lmf(home, lambda word: f"{word}o"))
    assert "Is it another language?" in run("setup", "--lexicon", path, status=1)
    assert "is in 'en', not 'es'" in run(
        "tag", "a", "--lexicon", "mini", "--language", "es", status=1
    )


def test_a_lexicon_that_is_not_there_is_named(run):
    assert "only wn30, mini. Run `sensebeam setup" in run("tag", "a", "--lexicon", "oewn", status=1)
    assert "is no file, nor one of" in run("setup", "--lexicon", "term.csv", status=1)


def test_a_pack_carries_lexicons_and_displaces_none(built, cli, tmp_path, save):
    home, pack, there = built[0].path, tmp_path / "lab.pack", tmp_path / "there"
    assert cli("pack", pack, "--home", home).exit_code == 0
    light = command_with_only(TAGGING, tmp_path / "packages")
    assert "is ready" in light("setup", "--from", pack, "--home", there).stderr
    tag = ["tag", "The gosling ran by a bank.", "--lexicon=mini", "--format=jsonl", "--home"]
    tagged = light(*tag, there)
    assert "mini-gosling" in tagged.stdout, tagged.stderr
    assert tagged.stdout == cli(*tag, home).stdout

    own = shutil.copytree(home, tmp_path / "own")
    assert cli("setup", "--lexicon", save("mini.csv", TERMS), "--home", own).exit_code == 0
    assert "your lexicon 'mini'" in cli("setup", "--from", pack, "--home", own).stderr


def test_a_term_is_found_whole(run, home, save):
    terms = ["muddy place", "C++", "wet Atlantis"]
    rows = "".join(f"{term},a place\n" for term in terms)
    run("setup", "--lexicon", save("terms.csv", f"word,definition\n{rows}"))
    words = tags(home, "The geese ran by a muddy place, the C++ and a wet Atlantis.", "terms")
    assert [word.text for word in words[2:]] == terms
