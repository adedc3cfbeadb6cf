"""A miniature Spanish, from its word lists to rows, scores and views."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow.parquet as pq
import pytest

import sensebeam
from sensebeam.arrays import frozen
from sensebeam.batch import Batch
from sensebeam.errors import SensebeamError
from sensebeam.home import Home
from sensebeam.methods.hybrid.carried import LISTED
from sensebeam.pipelines import setup_home, setup_language
from sensebeam.resources.fetch import catalogue
from tests.miniature import SYNSETS, synset_id
from tests.pipelines.test_fetch import conda_package, sha256

WORDS = {
    "spa": "banco:lender banco:shore orilla:shore río:river dinero:money agua:water ganso:goose "
    "correr:run correr:flow mojado:wet orilla_del_río:shore darse_por_vencido:quit rendirse:quit "
    "rápido:fast en_un_banco:fast Atlántida:island Ganso:animal dirigir:manage",
    "ita": "banca:lender riva:shore correre:run correre:flow cash:money GAP!:wet agua:river",
    "cat": "banc:lender còrrer:run còrrer:flow agua:river",
    "por": "banco:lender água:river",
}
TAGS = {
    "el": "DET el", "un": "DET uno", "en": "ADP en", "del": "ADP del", "río": "NOUN río",
    "banco": "NOUN banco", "orilla": "NOUN orilla", "corre": "VERB correr", "dinero": "NOUN dinero",
}  # fmt: skip
CONLLU = """\
1 Las el DET
2 orillas orilla NOUN
3-4 del _ _
3 de de ADP
4 el el DET
5 río río NOUN
6-7 dirígelas _ _
6 dirige dirigir VERB
7 las él PRON
"""


def write_lists(corpora):
    for code, words in WORDS.items():
        rows = [f"# Tiny\t{code}\tnowhere\tCC BY 3.0"]
        for word, name in (pair.split(":") for pair in words.split()):
            rows.append(f"{synset_id(name)}\t{code}:lemma\t{word.replace('_', ' ')}")
        rows.append(f"{synset_id('wet')}\t{code}:def\t0\tno es una palabra")
        (corpora / "omw-1.4" / code).mkdir(parents=True)
        (corpora / "omw-1.4" / code / f"wn-data-{code}.tab").write_text("\n".join(rows))
        (corpora / "omw-1.4" / code / "LICENSE").write_text(f"The terms of {code}.")
    (corpora / "extended_omw" / "wikt").mkdir(parents=True)
    wiktionary = f"# Wiktionary\tspa\tnowhere\tCC BY-SA\n{synset_id('shore')}\tspa:lemma\tbanco\n"
    (corpora / "extended_omw" / "wikt" / "wn-wikt-spa.tab").write_text(wiktionary)


@pytest.fixture(scope="module")
def _built(_built_tiny_home, tmp_path_factory, run_in):
    home = Home(shutil.copytree(_built_tiny_home, tmp_path_factory.mktemp("languages") / "home"))
    write_lists(home.sources / "nltk_data" / "corpora")
    with pytest.MonkeyPatch.context() as patch:
        offline(patch)
        run_in(home, "setup", "--language", "es")
    return home


def offline(patch):
    patch.delenv("NLTK_DATA", raising=False)
    for module in (setup_home, setup_language):
        patch.setattr(module, "fetch_defaults", lambda *_: None)  # the miniature serves
    patch.setattr(setup_language, "language_models", dict)


@pytest.fixture
def spanish(_built, tmp_path, monkeypatch):
    offline(monkeypatch)
    return Home(shutil.copytree(_built.path, tmp_path / "home"))


@pytest.fixture
def run(run_in, spanish):
    return partial(run_in, spanish)


@pytest.fixture(scope="module")
def tagger(_built):
    return sensebeam.load(home=_built.path, language="es")


def tag(tagger, sentence):
    """Of `form/TAG` or `form/TAG/lemma`."""
    tokens = [(*token.split("/"), token.split("/")[0])[:3] for token in sentence.split()]
    forms, tags, lemmas = ([column] for column in zip(*tokens, strict=True))
    return tagger.tag_tokens(forms, tags, lemmas)


def senses(run, word):
    return [
        row["synset"]
        for row in json.loads(run("senses", word, "--language", "es", "--json").stdout)
    ]


def test_lists_are_merged_and_the_best_attested_sense_is_first(run):
    assert senses(run, "bancos") == [synset_id("shore"), synset_id("lender")]
    assert senses(run, "Río") == [synset_id("river")]
    assert senses(run, "cash") == [synset_id("money")]  # as in English and Italian
    assert set(senses(run, "agua")) == {synset_id("water"), synset_id("river")}  # as in three more
    assert "has no" in run("senses", "bank", "--language", "es", status=1).stderr
    assert "CC BY-SA" in run("info", "--language", "es").stdout


def test_rows_have_the_languages_lemma_and_the_english_synset(tagger):
    [word] = tag(tagger, "los/DET ríos/NOUN/río")
    assert (word.lemma, word.synset, word.gloss) == ("río", synset_id("river"), "a stream of water")
    assert (word.sense_key, word.synset_name) == ("río%1:00004000", "river.n.01")
    assert word.confidence == pytest.approx(LISTED)


@pytest.mark.parametrize(
    ("sentence", "lemmas"),
    [
        ("RIO/NOUN", ["río"]),
        ("ri\u0301o/NOUN", ["río"]),
        ("gansos/NOUN mojadas/ADJ", ["ganso", "mojado"]),
        ("se/PRON rinde/VERB/rendir", ["rendirse"]),
        ("dirigida/ADJ corre/VERB", ["dirigir", "correr"]),
        ("dio/VERB/dar por/ADP vencida/ADJ", ["darse_por_vencido"]),
        ("orillas/NOUN del/DET Río/NOUN", ["orilla_del_río"]),
        ("orilla/NOUN ,/PUNCT del/DET río/NOUN", ["orilla", "río"]),
        ("en/ADP un/DET banco/NOUN", ["banco"]),
        ("en/ADP Atlántida/PROPN", ["atlántida"]),
        ("el/DET Banco/PROPN", ["banco"]),
        ("con/ADP Río/PROPN y/CCONJ Ganso/PROPN", []),
        ("el/DET Banco/PROPN Atlántida/PROPN", []),
        ("dinero/X", []),
    ],
)
def test_words_are_found_as_people_write_them(tagger, sentence, lemmas):
    assert [word.lemma for word in tag(tagger, sentence)] == lemmas


def test_parts_give_the_words_of_a_multiword(_built):
    tagger = sensebeam.load(home=_built.path, language="es", parts=True)
    words = tag(tagger, "agua/NOUN y/CCONJ orilla/NOUN del/DET río/NOUN")
    whole = "orilla_del_río"
    expected = [("agua", None), (whole, None), ("orilla", whole), ("río", whole)]
    assert [(word.lemma, word.part_of) for word in words] == expected


def test_context_moves_the_senses_odds_as_explained(tagger):
    engine, odds = tagger.engine, []
    for word in ("dinero", "río"):
        document = sensebeam.api.joined([["banco", word]], tag=["NOUN"] * 2, lemma=["banco", word])
        batch = engine.front_end.analyse_tokenised([document]).batch
        shore, lender, _ = np.log(engine.method.score(batch))
        gains = sum(engine.method.explain(batch).values())
        assert gains[0] - gains[1] == pytest.approx(shore - lender, abs=1e-4)
        odds.append(shore - lender)
    assert odds[0] < odds[1]


def test_a_word_with_a_thousand_senses_is_scored(tagger):
    method = tagger.engine.method
    lexicon, many = copy(method.lexicon), 1000
    lexicon.entry_senses, lexicon.sense_entry = (
        frozen([0, many], np.int32),
        np.zeros(many, np.int32),
    )
    lexicon.sense_synset = frozen([method.vectors.synset_row.argmax()] * many, np.int32)
    bias = np.linspace(0, 1, many, dtype=np.float32)
    method = replace(method, lexicon=lexicon, sense_bias=bias, is_name=np.zeros(many, bool))
    scores = method.score(Batch.of_words(lexicon, np.zeros(2, int), np.array([0, 2])))
    assert scores.reshape(2, many).argmax(1).tolist() == [many - 1] * 2
    assert scores.sum() == pytest.approx(2 * LISTED, abs=1e-3)


def test_conllu_needs_no_spacy_and_its_contractions_stay_as_written(run, save, tmp_path):
    lines = ("\t".join([*line.split(), *"______"]) for line in CONLLU.splitlines())
    path, out = save("a.conllu", "\n".join(lines)), tmp_path / "out"
    run("tag-corpus", path, "--language", "es", "--output", out, "--with-text")
    rows = pq.read_table(next(out.glob("*.parquet"))).to_pylist()
    expected = [("orillas del río", 4, "orilla_del_río"), ("dirígelas", 20, "dirigir")]
    assert [(row["text"], row["start"], row["lemma"]) for row in rows] == expected
    assert "orilla_del_río" in run("counts", out, "--under", "place.n.01").stdout
    assert "Las " in run("concordance", out, "orilla del río").stdout
    run("report", out, "--output", page := tmp_path / "page.html")
    assert 'href="#orilla_del_r%C3%ADo.n"' in page.read_text()
    assert "setup --language es" in run("tag", "río", "--language", "es", status=1).stderr


@pytest.fixture
def model(server, tmp_path, monkeypatch):
    """A spaCy model of a few words, in a channel on this machine."""
    nlp = pytest.importorskip("spacy").blank("es")
    ruler = nlp.add_pipe("attribute_ruler")
    for word, (pos, lemma) in ((word, each.split()) for word, each in TAGS.items()):
        ruler.add([[{"LOWER": word}]], {"POS": pos, "LEMMA": lemma})
    nlp.to_disk(folder := tmp_path / "model")
    model = catalogue.language_models()["it"]  # whose licence is non-commercial
    files = (path for path in folder.rglob("*") if path.is_file())
    members = {model.package.prefix + str(p.relative_to(folder)): p.read_bytes() for p in files}
    server.files[f"/{model.package.path}"] = content = conda_package(model.package, members)
    model = replace(model, package=replace(model.package, sha256=sha256(content)))
    monkeypatch.setenv("SENSEBEAM_MIRROR", server.url)
    monkeypatch.setattr(setup_language, "language_models", lambda: {"es": model})
    return model


def test_raw_text_is_read_by_a_model_that_was_asked_for(run, spanish, model):
    assert f"--with {model.name}" in run("setup", "--language", "es").stderr
    assert not spanish.of_lexicon("es").has("spacy")
    assert "CC BY-NC-SA" in run("setup", "--language", "es", "--with", model.name).stderr
    tagger = sensebeam.load(home=spanish.path, language="es")
    texts = ["<p>El rÃ\xado</p>corre. Sr. Dinero &amp; orilla  del\nrío", "", " ", "banco\0" * 600]
    first, *empty, long = tagger.pipe(texts)
    expected = [(0, "rÃ\xado"), (1, "corre"), (2, "Dinero"), (2, "orilla  del\nrío")]
    assert [(word.sentence, texts[0][word.start : word.end]) for word in first] == expected
    assert (empty, len(long), tagger.tag(texts[0])) == ([[], []], 600, first)
    assert [word.start for word in tagger.tag("(!" * 100_000 + " río")] == [200_001]
    assert [word.lemma for word in tagger.tag_tokens([["el", "río", "corre"]])] == ["río", "correr"]
    assert [word.start for word in tagger.tag("\ud83d río\udc00corre")] == [2, 6]
    texts = [" ".join(f"río w{text}x{word}" for word in range(300)) for text in range(16)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tagger.tag, texts)) == list(map(tagger.tag, texts))


def test_a_users_own_spacy_pipeline_gives_the_lemmas(_built):
    spacy = pytest.importorskip("spacy")
    nlp = spacy.blank("es")
    component = nlp.add_pipe(
        "sensebeam", config={"home": str(_built.path), "options": {"language": "es"}}
    )
    doc = spacy.tokens.Doc(nlp.vocab, ["plata"], tags=["S"], pos=["NOUN"], lemmas=["dinero"])
    assert component(doc)[0]._.sense.synset == synset_id("money")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tag río --language es --method ssi", "ssi serves only English. For 'es', use"),
        ("train-models --language es --method durham", "durham serves only English"),
        ("tag río --language es --frames", "serve only English"),
        ("tag río --language es --method neural", "train-models --method neural --language es"),
        ("train-models --language es --method neural --encoder base", "knows only English"),
        ("tag rio --language it", "Run `sensebeam setup --language it`"),
        ("setup --language spanish", "Choose from en, ar"),
        ("setup --language es --with x", "--with x is no model of 'es'"),
        ("setup --language fr", "has no wordnet for 'fr'"),
    ],
)
def test_what_cannot_be_served_says_so(run, arguments, message):
    assert message in run(*arguments.split(), status=1).stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\tita\t", "\tdeu\t", "line 1: is a wordnet of 'deu', not 'ita'"),
        ("# Tiny", "Tiny", "line 1: is not `# name"),
        ("\tita:lemma\triva", " riva", "line 3: '00007000-n riva' is not"),
        ("\n0", "\n9", "is not a list of words for WordNet 3.0's synsets"),
    ],
)
def test_a_malformed_list_is_named(run, spanish, old, new, message):
    [path] = spanish.sources.rglob("wn-data-ita.tab")
    path.write_text(path.read_text().replace(old, new))
    error = run("setup", "--language", "it", status=1).stderr
    assert str(path) in error and message in error
    assert spanish.lexicons() == ["es"]


def test_a_file_of_terms_cannot_displace_a_language(run, save):
    terms = save("es.csv", "word,definition,hypernym\npod,a group,entity\n")
    assert "Rename it" in run("setup", "--lexicon", terms, status=1).stderr


def test_setup_mends_a_language_and_a_pack_carries_it(run, spanish, run_in, tagger, tmp_path):
    shutil.rmtree(spanish.of_lexicon("es").folder("hybrid"))
    with pytest.raises(SensebeamError, match="Run `sensebeam setup --language es`"):
        sensebeam.load(home=spanish.path, language="es")
    run("setup", "--lexicon", "es")
    run("pack", tmp_path / "a.pack")
    run_in(Home(tmp_path / "other"), "setup", "--from", tmp_path / "a.pack")
    assert "The terms of spa." in (tmp_path / "other/licences/omw-1.4.txt").read_text()
    packed, sentence = sensebeam.load(home=tmp_path / "other", language="es"), "banco/NOUN río/NOUN"
    assert tag(packed, sentence) == tag(tagger, sentence) != []


def test_a_key_of_synsets_scores_any_language(run, save, tmp_path):
    def write(language, *words):
        instances = (
            f'<instance id="d.s0.t{at}" lemma="{word}" pos="{pos}">{word}</instance>'
            for at, (word, pos) in enumerate(
                zip(words, ("NOUN", "ADJ", "NOUN", "NOUN"), strict=True)
            )
        )
        text = f'<text id="d"><sentence id="d.s0">{"".join(instances)}</sentence></text>'
        return save(f"{language}.data.xml", f'<corpus lang="{language}">{text}</corpus>')

    # Right; right, as a satellite or not; a sense that the word lacks; and a word that none has.
    right = ("wn:00004000n", "00016000-a 00017000-s", "00003000-n", "00001000-n")
    key = "".join(f"d.s0.t{at} {synsets}\n" for at, synsets in enumerate(right))
    gold, answers = save("key", key), tmp_path / "answers"
    spanish, english = (
        write("es", "río", "mojado", "dinero", "x"),
        write("en", "river", "muddy", "cash", "x"),
    )
    for data, options in ((english, []), (spanish, ["--language", "es"])):
        options += ["--gold", gold, "--json", "--answers", answers, "--overwrite"]
        report = json.loads(run("evaluate", data, *options).stdout)
        counts = [report[name] for name in ("total", "attempted", "correct", "unmapped")]
        assert counts == [4, 3, 2, 2]
        assert report["by_pos"]["adjective"]["correct"] == 1
        assert json.loads(run("score", answers, "--gold", gold, "--json").stdout)["correct"] == 2
    assert "Give --language es" in run("evaluate", spanish, "--gold", gold, status=1).stderr
    other = save("other", key.replace("000", "111"))
    assert "another WordNet" in run("evaluate", english, "--gold", other, status=1).stderr


def test_a_multilingual_encoder_is_kept_beside_the_english_one(run, spanish, tmp_path):
    transformers = pytest.importorskip("transformers")
    letters = [(letter, -1.0) for letter in "▁,abcdefghijklmnopqrstuvwxyzí"]
    marks = [(name, 0.0) for name in ("<s>", "<pad>", "</s>", "<unk>", "<mask>")]
    transformers.XLMRobertaTokenizer(vocab=marks + letters).save_pretrained(tmp_path / "model")
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = transformers.BertConfig(vocab_size=40, num_hidden_layers=6, **sizes)
    transformers.BertModel(config).save_pretrained(tmp_path / "model")
    options = ("--encoder", tmp_path / "model", "--max-steps", 2)
    run("train-models", "--method", "neural", "--language", "es", *options)
    assert spanish.has("multilingual-encoder") and not spanish.has("encoder")
    assert len(spanish.open("multilingual-encoder").array("vectors")) == len(SYNSETS)
    run("pack", tmp_path / "a.pack")  # which must not ask for the English one
    tagger = sensebeam.load("neural", spanish.path, language="es", top_k=2)
    words = tag(tagger, "el/DET banco/NOUN ,/PUNCT río/NOUN")
    assert [word.lemma for word in words] == ["banco", "banco", "río"]
    assert sum(word.confidence for word in words) == pytest.approx(2 * LISTED)
