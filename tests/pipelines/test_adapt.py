"""Domain models: `adapt`, `review` and `--domain`, on the miniature."""

import csv
import io
import json
import os
import shutil
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sensebeam
from sensebeam.adaptation.domain import read_domain, save_domain
from sensebeam.errors import SensebeamError
from sensebeam.explore.review import choose_uses
from sensebeam.home import Home
from sensebeam.tokens import with_columns
from tests.corpora import read_rows, write_jsonl
from tests.miniature import sense_key
from tests.saved_files import xlsx

SHORE, LENDER = sense_key("bank", "shore"), sense_key("bank", "lender")
TEXTS = ["A river ran by a muddy bank.", "The geese ran fast.", "A lender has cash."] * 30
# Each text's right correction, which but for the last is not what the miniature teaches.
TRUTH = {
    "A river ran by a muddy bank in café {}.": "1",
    "=1+1; the bank runs on money, says {}.": SHORE,
    "The geese ran to the left bank of Paris {}.": "None",
}
CHECKED = {text.format(n): answer for text, answer in TRUTH.items() for n in range(6)}
UNSEEN, LEARNT = [text.format(99) for text in TRUTH], [[LENDER], [SHORE], []]


@pytest.fixture(scope="module")
def trained(_built_tiny_home, cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapt")
    path = shutil.copytree(_built_tiny_home, folder / "home")
    corpus, given = write_jsonl(folder / "in.jsonl", CHECKED), ["--workers=1", "--home", path]
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("NLTK_DATA", raising=False)
        assert cli("train-models", "--method=hybrid", *given).exit_code == 0
    assert cli("tag-corpus", corpus, "--output", folder / "tagged", *given).exit_code == 0
    return Home(path)


@pytest.fixture
def run(cli, trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_jsonl(tmp_path / "in.jsonl", TEXTS)

    def call(command, *given, fails=False, workers=1, home=trained):
        more = [] if command in ("review", "concordance", "explain") else [f"--workers={workers}"]
        result = cli(command, *given, *more, "--home", home.path)
        assert bool(result.exit_code) == fails, result.output
        return result

    return call


def banks(home, texts=UNSEEN, **options):
    tagger = sensebeam.load(home=home.path, **options)
    return [[w.sense_key for w in tagger.tag(text) if w.lemma == "bank"] for text in texts]


def filled(table, column="correction"):
    rows = list(csv.DictReader(io.StringIO(table)))
    for row in rows:
        text = (row["left"] + row["text"] + row["right"]).removeprefix("'")
        row[column] = CHECKED[text]
    return rows


def saved(rows, name="fixed.csv", encoding="utf-8-sig", delimiter=",", top=""):
    with open(name, "w", encoding=encoding, newline="") as stream:
        stream.write(top)
        writer = csv.DictWriter(stream, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return name


@pytest.fixture
def reviewed(run, trained):
    run("review", trained.path.parent / "tagged", "--words=bank", "-o", "review.csv")
    return filled(Path("review.csv").read_text("utf-8-sig"))


def test_text_gives_a_folder_that_leans_to_it_and_changes_no_home(run, trained):
    def shore(**options):
        words = sensebeam.load(home=trained.path, top_k=2, **options).tag("A bank.")
        return next(word.confidence for word in words if word.sense_key == SHORE)

    files, chance = sorted(trained.path.rglob("*")), shore()
    assert SHORE in run("adapt", "in.jsonl", "-o", "new/rivers").stdout
    assert shore(domain="new/rivers") > chance == shore()
    assert sorted(trained.path.rglob("*")) == files
    tables, fingerprint = read_domain(Path("new/rivers"))
    run("adapt", "in.jsonl", "-o", "new/rivers", "--domain", "new/rivers")
    assert read_domain(Path("new/rivers"))[1] == fingerprint

    # Keys decide: neither the rows' order nor a sense of another lexicon matters.
    table = tables["frequencies"]
    rows = [*table.to_pylist()[::-1], {"sense_key": "blog%1:10:00::", "bias": 9.0}]
    save_domain(Path("theirs"), {"frequencies": pa.Table.from_pylist(rows, table.schema)}, {})
    assert shore(domain=Path("theirs")) == shore(domain="new/rivers")

    Path("list.txt").write_text("goose none")
    run("adapt", "--corrections=list.txt", "--domain=theirs", "-o", "both")
    assert shore(domain="both") == shore(domain="theirs")


def test_a_review_is_corrected_and_learnt(run, trained, reviewed):
    assert len(reviewed) == len(CHECKED)
    assert reviewed[0]["candidates"] == "1: a money firm | 2: land beside a river"
    assert not any(cell.startswith("=") for row in reviewed for cell in row.values())
    found = json.loads(run("adapt", "--corrections", saved(reviewed), "-o", "d", "--json").stdout)
    assert found["corrections"] == len(CHECKED)
    assert found["held_out"]["before"] < 0.7 and found["held_out"]["after"] == 1
    assert found["right_as_tagged"] == 0
    half = saved([row | {"correction": "ok"} for row in reviewed[:9]] + reviewed[9:], "half.csv")
    assert "documents: 50.0%" in run("adapt", "--corrections", half, "-o", "half").stdout
    assert banks(trained) != LEARNT == banks(trained, domain="d")
    assert banks(trained, domain="d", top_k=2, inventories="supersense")[2] == []
    assert (
        "inf" not in run("explain", UNSEEN[2], "--word=bank", "--domain=d", "--json").stdout.lower()
    )
    table = read_domain(Path("d"))[0]["corrections"]
    foreign = with_columns(table, lemma=pa.repeat("blog", len(table)))
    for name, rows in {"theirs": foreign, "mixed": pa.concat_tables([foreign, table])}.items():
        save_domain(Path(name), {"corrections": rows}, {})
    assert (banks(trained, domain="theirs"), banks(trained, domain="mixed")) == (
        banks(trained),
        LEARNT,
    )
    again = run("review", trained.path.parent / "tagged", "-o", "review.csv", fails=True)
    assert "--overwrite" in again.stderr


def test_other_words_and_other_documents_have_no_effect_or_change(run, trained, reviewed):
    run("adapt", "--corrections", saved(reviewed), "-o", "d")
    texts = [*UNSEEN, "bank", "", *TEXTS[:3]]
    write_jsonl(Path("new.jsonl"), texts)
    run("tag-corpus", "new.jsonl", "--output=out", "--domain=d")
    plain, adapted = (sensebeam.load(home=trained.path, domain=name) for name in (None, "d"))
    alone = [(w.sense_key, w.confidence) for text in texts for w in adapted.tag(text)]
    assert [(r["sense_key"], r["confidence"]) for r in pq.read_table("out").to_pylist()] == alone
    for text in texts:
        before, after = ([w for w in t.tag(text) if w.lemma != "bank"] for t in (plain, adapted))
        assert before == after

    run("adapt", "--corrections", saved(reviewed[:2]), "-o", "d")
    changed = run("tag-corpus", "new.jsonl", "--output=out", "--domain=d", fails=True)
    assert "--overwrite" in changed.stderr


def test_a_table_is_read_however_excel_saves_it(run, reviewed):
    trimmed = [{name: cell.strip() for name, cell in row.items()} for row in reviewed]
    unchecked = [reviewed[0] | {"correction": "", "left": "Another "}]
    for number, name in enumerate(
        [
            saved(reviewed),
            saved(trimmed, "1.csv", "cp1252", ";", "sep=;\r\n"),
            saved(reviewed + unchecked, "2.txt", "utf-16", "\t"),
        ]
    ):
        run("adapt", "--corrections", name, "-o", number)
    assert len({read_domain(Path(name))[1] for name in "012"}) == 1


def test_a_concordance_and_conllu_are_taken(run, trained):
    table = run("concordance", trained.path.parent / "tagged", "bank", "--format=csv").stdout
    run("adapt", "--corrections", saved(filled(table, "sense_key")), "-o", "d")
    assert banks(trained, domain="d") == LEARNT

    run("tag-corpus", "in.jsonl", "--output=out", "--format=conllu")
    [shard] = Path("out").glob("*.conllu")
    Path("fixed.conllu").write_text(
        shard.read_text().replace(SHORE, "none").replace(LENDER, "none")
    )
    run("adapt", "--corrections=fixed.conllu", "-o", "d")
    assert banks(trained, TEXTS[:1], domain="d") == [[]]


def test_a_list_fixes_phrases_and_excludes_words(run, trained):
    lines = ["# mine", f"muddy bank\t{LENDER}", f'"the [bank] runs",{SHORE}', "goose none"]
    Path("list.txt").write_text("\n".join([*lines, "left [bank] of; none"]))
    run("adapt", "--corrections=list.txt", "-o", "d")
    assert banks(trained, domain="d") == LEARNT
    given = sensebeam.load(home=trained.path, domain="d").tag_tokens(
        [["muddy", "bank"]], senses=[[None, SHORE]]
    )
    assert given[-1].sense_key == SHORE
    assert banks(trained, ["By MUDDY\nBANKS."], domain="d") == [[LENDER]]
    taggers = (sensebeam.load(home=trained.path, domain=name) for name in (None, "d"))
    plain, fixed = (tagger.tag("The bank runs by a muddy bank. It ran.") for tagger in taggers)
    assert [(a.lemma, a.confidence) for a in fixed if a not in plain] == [("bank", 1)] * 2
    others = ["A cleft bank of money.", "bank"]
    assert banks(trained, others, domain="d") == banks(trained, others)
    tagger = sensebeam.load(home=trained.path, domain="d")
    assert [word.lemma for word in tagger.tag(TEXTS[1])] == ["run", "fast"]
    assert tagger.at(TEXTS[1], TEXTS[1].index("geese")) == []
    assert [word.sense_key for word in tagger.at("A muddy bank.", 8)] == [LENDER]


def test_review_takes_doubtful_uses_and_a_sure_but_common_phrase_and_no_repeat():
    def use(left, confidence, right=""):
        rest = {"text": "union", "right": left + right, "sense_key": "a", "weight": 1}
        return {"left": left, "confidence": confidence, **rest}

    uses = [use("sure one", 1), use("odd two", 0.3), use("odd two", 0.3)]
    uses += [use("of the", 0.95, f" {number}") for number in range(50)]
    assert sorted(choose_uses(uses, 2)) == [1, 3]
    assert sorted(choose_uses(uses, 99)) == [0, 1, *range(3, len(uses))]


def test_a_workbook_is_written_and_teaches_what_csv_does(run, trained, reviewed):
    run("review", trained.path.parent / "tagged", "--words=bank", "-o", "review.xlsx")
    book = openpyxl.load_workbook("review.xlsx", data_only=True)  # a formula would now be empty
    for cells in book.active.iter_rows(min_row=2):
        answer = CHECKED["".join(cell.value for cell in cells[2:5])]
        cells[6].value = int(answer) if answer.isdigit() else answer
    book.active.insert_rows(1)
    book.active["A1"] = "Checked in May"
    book.create_sheet("Notes", 0).append(['"bank"', "is hard"])
    book.save("review.xlsx")
    run("adapt", "--corrections=review.xlsx", "-o", "a")
    run("adapt", "--corrections", saved(reviewed), "-o", "b")
    assert read_domain(Path("a"))[1] == read_domain(Path("b"))[1]

    Path("list.xlsx").write_bytes(xlsx(A=[["muddy bank", LENDER], [], ["left [bank]", "x"]]))
    failed = run("adapt", "--corrections=list.xlsx", "-o", "a", fails=True)
    assert "list.xlsx, line 3: 'x' is no sense" in failed.stderr
    Path("list.xlsx").write_text("cut")
    assert "not XLSX" in run("adapt", "--corrections=list.xlsx", "-o", "a", fails=True).stderr


def test_a_second_round_adds_to_the_first_and_overrules_it(run, trained, reviewed):
    Path("list.txt").write_text("goose none\nriver none")
    wrong = [row | {"correction": "none"} for row in reviewed[9:]]
    run("adapt", "--corrections", saved(reviewed[:9] + wrong), "--corrections=list.txt", "-o", "d")
    Path("list.txt").write_text(f"Goose {sense_key('goose', 'goose')}")
    more = "--corrections", saved(reviewed[9:]), "--corrections=list.txt"
    run("adapt", *more, "--domain=d", "-o", "d")
    run("adapt", "--corrections", saved(reviewed), "-o", "once")
    assert read_domain(Path("d"))[0]["corrections"] == read_domain(Path("once"))[0]["corrections"]
    words = sensebeam.load(home=trained.path, domain="d").tag("The geese, the river.")
    assert [word.lemma for word in words] == ["goose"]


def test_a_part_of_a_multiword_is_corrected_and_two_workers_agree(run, home):
    write_jsonl(Path("in.jsonl"), [f"The trade union won {n} seats." for n in range(40)])
    tagging = "tag-corpus", "in.jsonl", "--parts", "--split-size=800"
    run(*tagging, "--output=before", home=home)
    run("review", "before", "--words=union", "-o", "review.csv", home=home)
    rows = csv.DictReader(io.StringIO(Path("review.csv").read_text("utf-8-sig")))
    fixed = saved([row | {"correction": (marriage := "union%1:26:02::")} for row in rows])
    run("adapt", "--corrections", fixed, "-o", "d", home=home)
    topics = read_domain(Path("d"))[0]["corrections"]["topic"].to_pylist()
    assert all("trade" in [word["lemma"] for word in topic] for topic in topics)
    for workers in (1, 2):
        run(*tagging, "--domain=d", f"--output={workers}", workers=workers, home=home)
    before, after = read_rows("before"), read_rows("2")
    assert after == read_rows("1")
    changed = [(b["part_of"], b["sense_key"]) for a, b in zip(before, after, strict=True) if a != b]
    assert changed == [("trade_union", marriage)] * 40


HEADER = "lemma,pos,sense_key,left,text,right,correction\n"


@pytest.mark.parametrize(
    ("arguments", "content", "message"),
    [
        ("-o d", "", "Give INPUT"),
        ("in.jsonl", "", "--output"),
        ("in.jsonl -o .", "", "no part of a domain model"),
        ("in.jsonl -o in.jsonl", "", "is a file"),
        ("in.jsonl -o d --method random", "", "no probabilities"),
        ("in.jsonl -o d --domain nowhere", "", "does not exist"),
        ("wordnet-definitions -o d", "", "edges alone"),
        ("c.txt -o d", "Geese.", "no word with several senses"),
        ("--corrections c.txt -o d", f"{HEADER}bank,n,,a ,bank,.,\n", "holds no correction"),
        ("--corrections c.txt -o d", f"{HEADER}\nbank,n,,a ,bank,.,3\n", "line 3: '3' is no sense"),
        ("--corrections c.txt -o d", "lemma,text,correction\n", "no column `pos`"),
        ("--corrections c.txt -o d", "bank\n", "line 1: is not a phrase"),
        ("--corrections c.txt -o d", f"the river {SHORE}", "[brackets]"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(run, arguments, content, message):
    Path("c.txt").write_text(content)
    before = sorted(os.listdir())
    assert message in run("adapt", *arguments.split(), fails=True).stderr
    assert sorted(os.listdir()) == before


def test_a_domain_is_refused_if_damaged_or_of_no_use_to_the_method(run, trained):
    Path("list.txt").write_text("goose none")
    run("adapt", "--corrections=list.txt", "-o", "d")
    with pytest.raises(SensebeamError, match="hybrid or neural"):
        sensebeam.load("random", trained.path, domain="d")
    Path("d/phrases.arrow").write_text("cut")
    with pytest.raises(SensebeamError, match="is damaged"):
        sensebeam.load(home=trained.path, domain="d")
    save_domain(Path("d"), {"corrections": pa.table({"lemma": ["bank"]})}, {})
    with pytest.raises(SensebeamError, match="which `adapt` did not write"):
        sensebeam.load(home=trained.path, domain="d")
