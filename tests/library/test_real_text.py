"""Text as it really comes: names, markup, chat, other languages, and what confidence allows for."""

import csv
import json
import re

import pyarrow.parquet as pq
import pytest
import spacy

import sensebeam
from tests.corpora import write_jsonl

# The span in brackets, and the start of its sense key, or "-" if no row may touch it.
NAMES = [
    ("[Anne] walked home with her sister.", "-"),
    ("We read a play by [Shakespeare] at school.", "shakespeare%1:18"),
    ("Tom Shakespeare fixes bicycles. I paid [Shakespeare] on Monday.", "-"),
    ("Winston Churchill spoke. Then [Churchill] sat down.", "churchill%1:18:00"),
    ("The essay quotes [Isaac Newton] twice.", "isaac_newton%1:18"),
    ("They moved from Leeds to [Bath] last year.", "bath%1:15"),
    ("We met Sally Brook today. [Brook] is a painter, and we like Brook.", "-"),
    ("FARMERS BLAME [CHINA]\n\nSales to China fell, and prices in China rose.", "china%1:15"),
    ("OLD [CHINA] FOR SALE\n\nWe sell fine china, and we mend broken china.", "china%1:06"),
    ("She works for [Oracle] Corp in Texas.", "-"),
    ("She works for Oracle [Corp] in Texas.", "-"),
    ("We will protect [Social Security] for our children.", "social_security%"),
    ("The cost of [Social Security] benefits rose.", "social_security%"),
]
UNTIDY = [
    ('<a href="a.html" class="[table]">Chairs</a> are sold here.', "-"),
    ("<p>The [geese]</p><p>flew away.</p>", "goose%1"),
    ("We drank tea at the [caf&eacute;] today.", "cafe%1"),
    ("We drank tea at the [cafÃ©] today.", "cafe%1"),
    ("The [hor\xadses] ran off.", "horse%1"),
    ("Write to [cat@dog.example] or open /home/user/file.", "-"),
    ("Save it as [report.pdf] first.", "-"),
    ("We lost [2-1] at home.", "-"),
    ("Add 5 [g] of salt.", "-"),
    ("Let [x] be the length.", "-"),
    ("They were [singin]' all night.", "sing%2"),
    ("That was [sooo] funny.", "so%4"),
    ("He [walketh] in the garden.", "walk%2"),
    ("Thou [art] my friend.", "be%2"),
    ("I [cant] find my keys.", "-"),
    ("He rose early, as was his [wont].", "wont%1"),
    ("Sent on 03/04/2019 10:15 [AM]", "-"),
    ("The [motto] on the wall was liberté, égalité et fraternité.", "motto%1"),
    ("He shouted raus [mit] dem Hund and closed the door.", "-"),
]
FOREIGN = [
    "Los niños comen pan con queso en la plaza del pueblo.",
    "Il gatto dorme sul divano e non vuole mangiare la pasta.",
    "Nie wiem, czy to jest dobry pomysł, ale możemy spróbować.",
    "Saya tidak tahu apakah mereka akan datang ke rumah kami.",
    "Мы читали книгу про Java вчера вечером.",
    "我们昨天晚上在公园里散步了很久。",
]


@pytest.fixture(scope="module")
def tagger(home):
    return sensebeam.load(home=home.path)


@pytest.fixture(scope="module")
def parting(home):
    return sensebeam.load(home=home.path, parts=True)


def rows_over(tagger, text, start, end):
    words = tagger.tag(text)
    assert [word.text for word in words] == [text[word.start : word.end] for word in words]
    return [word for word in words if word.start < end and word.end > start]


@pytest.mark.parametrize(("marked", "expected"), NAMES + UNTIDY)
def test_kinds_of_text(tagger, marked, expected):
    start, end = marked.index("["), marked.index("]") - 1
    words = rows_over(tagger, re.sub(r"[][]", "", marked), start, end)
    found = [(word.start, word.end, word.sense_key[: len(expected)]) for word in words]
    assert found == [(start, end, expected)] * (expected != "-")


def test_reported_cases(tagger, cases):
    with (cases / "untidy-text.tsv").open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert rows
    for row in rows:
        span = re.search(rf"(?<![A-Za-z]){re.escape(row['span'])}(?![A-Za-z])", row["text"]).span()
        words = rows_over(tagger, row["text"], *span)
        expected = [(row["span"], row["lemma"], row["pos"])] * (row["lemma"] != "-")
        assert [(word.text, word.lemma, word.pos) for word in words] == expected, row
        assert row["sense_key"] in "*-" or words[0].sense_key in row["sense_key"].split(), row


@pytest.mark.parametrize("sentence", FOREIGN)
def test_a_foreign_sentence_has_no_rows_and_its_neighbours_keep_theirs(tagger, sentence):
    words = tagger.tag(f"The geese flew away.\n\n{sentence}\n\nThe river froze.")
    assert [word.lemma for word in words if word.sentence == 1] == []
    assert {"goose", "river"} <= {word.lemma for word in words}


def test_the_summary_and_the_manifest_count_what_is_foreign(cli, home, tmp_path):
    texts = ["The geese flew.", f"{FOREIGN[0]} No. {FOREIGN[1]}", f"I saw the geese. {FOREIGN[2]}"]
    corpus, output = write_jsonl(tmp_path / "in.jsonl", texts), tmp_path / "out"
    result = cli("tag-corpus", corpus, "-o", output, "--home", home.path, "--workers", 1)
    assert "4 sentences, which include 1 whole documents" in result.output
    counts = json.loads((output / "_manifest.json").read_text())["counts"]
    assert (counts["foreign_sentences"], counts["foreign_documents"]) == (4, 1)


def test_a_word_with_one_sense_is_certain_only_if_its_reading_is_given(tagger):
    tokens = [["We", "saw", "a", "giraffe"]]
    assert 0.9 < tagger.tag_tokens(tokens)[-1].confidence < 1
    told = tagger.tag_tokens(tokens, [[None] * 3 + ["NN"]], [[None] * 3 + ["giraffe"]])
    fixed = tagger.tag_tokens(tokens, senses=[[None, "saw%2:35:00::", None, None]])
    assert told[-1].confidence == fixed[0].confidence == 1


def test_the_threshold_and_the_ranks_use_the_whole_confidence(tagger, home):
    text = "The giraffe drank from the river."
    giraffe = tagger.tag(text)[0]
    strict = sensebeam.load(home=home.path, min_confidence=(1 + giraffe.confidence) / 2)
    assert "giraffe" not in [word.lemma for word in strict.tag(text)]
    assert sensebeam.load(home=home.path, top_k=3).tag(text)[0].confidence == giraffe.confidence


PARTED = "She gave it up when Social Security paid for ice cream in New York ."
PARTS = [
    ("gave", "give_up", None), ("gave", "give", "give_up"),
    ("Social Security", "social_security", None), ("Social", "social", "social_security"),
    ("Security", "security", "social_security"), ("paid", "pay", None),
    ("ice cream", "ice_cream", None), ("ice", "ice", "ice_cream"), ("cream", "cream", "ice_cream"),
    ("New York", "new_york", None),
]  # fmt: skip


def test_parts_add_marked_rows_and_change_no_other(tagger, parting):
    words = parting.tag(PARTED)
    assert [(word.text, word.lemma, word.part_of) for word in words] == PARTS
    assert PARTED[words[0].particle_start : words[0].particle_end] == "up"
    plain = [word._replace(particle_start=None, particle_end=None) for word in words]
    assert [word for word in plain if not word.part_of] == tagger.tag(PARTED)
    assert parting.tag("") == []


def test_every_interface_gives_parts(parting, home, cli, tmp_path):
    words, options = parting.tag(PARTED), ["--parts", "--home", home.path]
    names = ["start", "sense_key", "part_of", "particle_start", "particle_end"]
    expected = [[getattr(word, name) for name in names] for word in words]
    shown = cli("tag", PARTED, "--format", "jsonl", *options).stdout.splitlines()
    corpus = write_jsonl(tmp_path / "in.jsonl", [PARTED])
    cli("tag-corpus", corpus, "-o", tmp_path / "out", "--workers", 1, *options)
    for rows in (map(json.loads, shown), pq.read_table(tmp_path / "out").to_pylist()):
        assert [[row[name] for name in names] for row in rows] == expected
    counted = cli("counts", tmp_path / "out", "--word", "security", "--home", home.path)
    assert "security" in counted.stdout.split()
    refusal = cli("tag-corpus", corpus, "-o", tmp_path / "x", "--format", "conllu", *options)
    assert "no line for --parts" in refusal.stderr

    counted = parting.tag_tokens([PARTED.split()])
    assert [(word.start, word.end) for word in counted[1:5]] == [(1, 2), (5, 7), (5, 6), (6, 7)]
    assert (counted[0].particle_start, counted[0].particle_end) == (3, 4)
    nlp = spacy.blank("en")
    nlp.add_pipe("sensebeam", config={"home": str(home.path), "options": {"parts": True}})
    doc = nlp(PARTED)
    assert doc._.senses == words
    assert doc[6]._.sense.lemma == "social_security"
    assert doc[1:].as_doc(copy_user_data=True)._.senses[0].particle_start == len("gave it ")
