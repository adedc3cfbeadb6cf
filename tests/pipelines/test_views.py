"""`counts` and `concordance`, against plain Python over the output's rows."""

import csv
import io
import json
import re
import shutil
from collections import Counter, defaultdict

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensebeam.explore.counts import count
from sensebeam.explore.output import Output, open_database, open_output
from sensebeam.explore.tables import write_csv
from sensebeam.resources.output.options import OutputOptions
from tests.tagged_outputs import RECORDS, csv_rows, tagged

KEEP = ("year", "count")
TEXT_OF = {record["id"]: record["text"] for record in RECORDS}


@pytest.fixture(scope="module")
def view(cli, home):
    """Gives the rows of the command's CSV, or checks that it fails with `error`."""

    def run(*arguments, error=None):
        result = cli(*arguments, "--format", "csv", "--home", home.path)
        if error is None:
            return csv_rows(result)
        assert result.exit_code and error in result.stderr, result.output
        assert not result.stdout

    return run


@pytest.fixture(scope="module")
def out(home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("views") / 'it\'s "[a]*?" é' / "lemma=x"
    return tagged(home, folder, keep=KEEP, inventories=("supersense",))


@pytest.fixture(scope="module")
def rows(out):
    shards = sorted(out.glob("part-*"))
    assert len(shards) > 2
    return [row for shard in shards for row in pq.ParquetFile(shard).read().to_pylist()]


def test_counts_equal_a_plain_count(view, out, rows, lexicon):
    of_sense, of_word = defaultdict(list), Counter((row["lemma"], row["pos"]) for row in rows)
    for row in rows:
        of_sense[row["sense_key"]].append(row)
    glosses = dict(
        zip(lexicon.synset_id.to_pylist(), lexicon.synset_gloss.to_pylist(), strict=True)
    )
    found = view("counts", out)
    assert sorted(line["sense_key"] for line in found) == sorted(of_sense)
    assert (counts := [int(line["count"]) for line in found]) == sorted(counts, reverse=True)
    for line in found:
        first, *_ = uses = of_sense[line["sense_key"]]
        assert all(line[name] == first[name] for name in ("lemma", "pos", "synset", "synset_name"))
        assert int(line["count"]) == len(uses)
        share = len(uses) / of_word[first["lemma"], first["pos"]]
        assert float(line["share"]) == pytest.approx(share, abs=1e-4)
        mean = sum(use["confidence"] for use in uses) / len(uses)
        assert float(line["confidence"]) == pytest.approx(mean, abs=1e-3)
        assert line["gloss"] == glosses[first["synset"]]


def test_a_sense_named_alone_has_its_share_of_the_word(view, out):
    line = next(line for line in view("counts", out) if float(line["share"]) < 1)
    assert view("counts", out, "--word", line["sense_key"]) == [line]


def test_the_words_inside_multiwords_are_counted_only_if_named(view, cli, home, tmp_path):
    (text := tmp_path / "a.txt").write_text("She ate potato chips.")
    output = tmp_path / "out"
    cli("tag-corpus", text, "--output", output, "--parts", "--home", home.path, "--workers", 1)
    assert "potato" in pq.read_table(output)["lemma"].to_pylist()
    assert {line["lemma"] for line in view("counts", output)} == {"eat", "potato_chip"}
    assert [line["count"] for line in view("counts", output, "--word", "potato")] == ["1"]
    assert [line["text"] for line in view("concordance", output, "potato")] == ["potato"]
    note = cli("concordance", output, "potato", "--home", home.path).stderr
    assert "are included, where --parts tagged them. Multiwords: 1 (potato_chip 1)" in note
    with open_output(output, home.path) as opened:  # one question leaves no mark on the next
        assert count(opened, words="potato").read_all()["lemma"].to_pylist() == ["potato"]
        assert len(opened.table("FROM tags")) == 2


@pytest.mark.parametrize(
    "command",
    ["counts --word", "counts --rates --word", "counts --collocates --word", "concordance"],
)
def test_the_note_on_multiwords_takes_no_scan(cli, home, tmp_path, monkeypatch, command):
    records = [{"text": "They gave up. She gave him money."}]
    out = tagged(home, tmp_path, records, method="first-sense")
    with_tags, queries = Output._with_tags, []
    monkeypatch.setattr(
        Output, "_with_tags", lambda *given: queries.append(given[1]) or with_tags(*given)
    )
    name, *options = command.split()
    result = cli(name, out, *options, "give", "--home", home.path)
    assert "not included: 1 (give_up 1)" in result.stderr and "give_up" not in result.stdout
    assert "tally" in queries[-1] and "tags" not in queries[-1]


@pytest.mark.parametrize(
    ("of", "key"), [("word", "lemma"), ("synset", "synset"), ("SUPERSENSE", "supersense")]
)
def test_counts_by_a_kept_column(view, out, rows, of, key):
    found = view("counts", out, "--by", "Year", "--of", of, "--pos", "n")
    expected = Counter((row["year"], row[key]) for row in rows if row["pos"] == "n")
    assert {(int(line["year"]), line[key]): int(line["count"]) for line in found} == expected
    assert list(dict.fromkeys(line["year"] for line in found)) == ["-5", "999", "2001"]
    shares = [float(line["share"]) for line in found if line["year"] == "999"]
    assert sum(shares) == pytest.approx(1, abs=0.01)


def test_counts_can_be_narrowed(view, out, rows):
    top = view("counts", out, "--of", "word", "--by", "count", "--top", 1)
    assert [(line["input_count"], line["lemma"]) for line in top] == [
        ("'=0", "bank"),
        ("'=1", "bank"),
    ]
    assert {line["lemma"] for line in view("counts", out, "--word", "Geese,give up")} == {
        "goose",
        "give_up",
    }
    sure = sum(int(line["count"]) for line in view("counts", out, "--min-confidence", 0.7))
    assert 0 < sure == sum(row["confidence"] >= 0.7 for row in rows) < len(rows)


def test_concordance_gives_every_use_with_its_context(view, out, rows):
    found = view("concordance", out, "Bank", "--width", 12)
    uses = [row for row in rows if row["lemma"] == "bank"]
    counts = Counter(row["sense_key"] for row in uses)
    uses.sort(key=lambda row: (-counts[row["sense_key"]], row["sense_key"]))
    assert len(counts) > 1
    for line, use in zip(found, uses, strict=True):
        text, start, end = TEXT_OF[use["doc_id"]], use["start"], use["end"]
        assert (line["doc_id"], int(line["start"])) == ("'" + use["doc_id"], start)
        assert (line["sense_key"], int(line["count"])) == (key := use["sense_key"], counts[key])
        shown = (line["left"] + line["text"] + line["right"]).replace(";'=", ";=")
        assert shown == re.sub(r"\s+", " ", text[max(start - 12, 0) : end + 12])
        assert (int(line["year"]), line["supersense"]) == (use["year"], use["supersense"])


def test_a_sample_of_lines_is_spread_through_the_corpus(view, home, tmp_path):
    records = [{"id": n, "text": "The geese flew."} for n in range(30)]
    out = tagged(home, tmp_path, records, method="first-sense")
    lines = view("concordance", out, "geese", "--lines", 3)
    assert [(line["doc_id"], line["count"], line["confidence"]) for line in lines] == [
        (name, "30", "") for name in ("5", "15", "25")
    ]
    assert len(view("concordance", out, "goose.n.01", "--lines", 31)) == 30
    view("counts", out, "--min-confidence", 0.5, error="has no confidence")


@pytest.mark.parametrize("format_name", ["parquet", "jsonl"])
def test_formats_ranks_and_shards_make_no_difference(view, home, out, tmp_path, format_name):
    writing = OutputOptions(format_name, with_text=True)
    other = tagged(home, tmp_path / "[x]", RECORDS, KEEP, writing, split_bytes=700, top_k=3)
    (other.parent / "corpus.jsonl").unlink()
    for options in (["--by", "year,count"], ["--min-confidence", 0.6]):
        assert view("counts", other, *options) == view("counts", out, *options)
    for options in ([], ["--lines", 2]):
        found, expected = (view("concordance", each, "bank", *options) for each in (other, out))
        for line, full in zip(found, expected, strict=True):  # context ends with the sentence
            assert full["left"].endswith(line.pop("left"))
            assert full["right"].startswith(line.pop("right"))
            assert line.items() <= full.items()
    line, _ = view("concordance", other, "give up")
    assert line["left"] + line["text"] + line["right"] == RECORDS[1]["text"].replace("\n", " ")


def test_kept_columns_may_have_the_names_that_queries_use(view, home, tmp_path):
    names = (
        "rank",
        "sentence_text",
        "sense",
        "shard",
        "row",
        "file_index",
        "file_row_number",
        'a"b',
    )
    records = [{"text": "The geese flew."} | dict.fromkeys(names, 7)] * 3
    out = tagged(home, tmp_path, records, names, split_bytes=200, method="first-sense")
    lines = view("concordance", out, "goose")
    assert [(line["left"], {line[name] for name in names}) for line in lines] == [
        ("The ", {"7"})
    ] * 3
    assert view("counts", out, "--by", 'a"b,rank', "--word", "goose")[0]["count"] == "3"


@pytest.mark.parametrize("split_bytes", [100, 10_000])
def test_documents_that_share_an_id_keep_their_own_context(view, home, tmp_path, split_bytes):
    records = []
    for number in range(8):
        records += [{"id": "same", "text": f"The geese saw {number} dogs."}, "{not JSON"]
    out = tagged(home, tmp_path, records, split_bytes=split_bytes, method="first-sense")
    lines = view("concordance", out, "goose", "--lines", 4)
    assert [line["right"] for line in lines] == [f" saw {n} dogs." for n in (1, 3, 5, 7)]


def test_context_that_cannot_be_told_is_left_out(cli, home, tmp_path):
    records = [{"id": "same", "text": text} for text in ("The dogma won.", "The dog won.")]
    out = tagged(home, tmp_path, records, method="first-sense")
    result = cli("concordance", out, "dog", "--format", "csv", "--home", home.path)
    assert [(line["text"], line["right"]) for line in csv_rows(result)] == [("dog", "")]
    assert "names several documents" in result.stderr


def test_input_that_has_changed_or_gone_is_noticed(view, home, tmp_path):
    out = tagged(home, tmp_path, RECORDS[:1], method="first-sense")
    corpus = tmp_path / "corpus.jsonl"
    corpus.touch()
    assert view("concordance", out, "goose")[0]["right"] == " flew away."
    corpus.write_text(corpus.read_text().replace("away", "home"))
    view("concordance", out, "goose", error="has changed")
    corpus.unlink()
    view("concordance", out, "goose", error="corpus.jsonl: does not exist")
    assert view("counts", out, "--word", "goose")[0]["count"] == "1"


def test_labels_of_a_model_stay_apart_by_word(view, cli, home, tmp_path):
    out = tagged(
        home, tmp_path, RECORDS[:1], writing=OutputOptions(with_text=True), method="first-sense"
    )
    manifest = json.loads((out / "_manifest.json").read_text())
    (shard,) = out.glob("part-*")
    table = pq.read_table(shard)
    for name, value in {"sense_key": "=1", "synset": None, "synset_name": None}.items():
        column = pa.array([value] * len(table), pa.string())
        table = table.set_column(table.schema.get_field_index(name), name, column)
    pq.write_table(table, shard)
    manifest["options"]["model"], manifest["shards"][0]["bytes"] = "mine", shard.stat().st_size
    (out / "_manifest.json").write_text(json.dumps(manifest))
    found = view("counts", out)
    assert [line["lemma"] for line in found] == sorted(table["lemma"].to_pylist())
    assert {(line["sense_key"], line["count"], line["gloss"]) for line in found} == {
        ("'=1", "1", "")
    }
    assert [line["text"] for line in view("concordance", out, "geese")] == ["geese"]
    result = cli("report", out, "--output", tmp_path / "page.html", "--home", home.path)
    assert result.exit_code == 0 and 'id="goose.n"' in (tmp_path / "page.html").read_text()


def test_tables_for_a_terminal(cli, home, out, tmp_path):
    counts = cli("counts", out, "--word", "goose", "--home", tmp_path)  # the output's home serves
    assert re.search(
        r"goose +n +goose%1:05:00:: +goose.n.01 +2 +100.0% +\d\.\d\d +web-", counts.stdout
    )
    text = cli("concordance", out, "bank", "--width", 90, "--home", home.path).stdout
    assert "a financial institution" in text and "\x1b" not in text and "[2J" in text
    assert len({line.index("[bank") for line in text.splitlines() if "[bank" in line}) == 1


def test_mistakes_get_a_message(view, home, out, tmp_path):
    view("counts", out, "--by", "yaer", error="Choose from doc_id, supersense")
    view("counts", out, "--memory", "5", error="100M or more")
    view("concordance", out, "x' OR '1'='1", error="has no tag for")
    view("concordance", out, "goose", "--pos", "v", error="has no tag for 'goose' as v")
    view("counts", tmp_path / "nowhere", error="is no folder")
    vertical = tagged(home, tmp_path / "v", writing=OutputOptions("vertical"), method="first-sense")
    view("counts", vertical, error="--format parquet or jsonl")
    view("counts", tagged(home, tmp_path / "e", [{"text": "of"}]), error="holds no tagged word")
    copy = shutil.copytree(out, tmp_path / "copy")
    shard = min(copy.glob("part-*"))
    shard.write_bytes(bytes(shard.stat().st_size))
    view("counts", copy, error=shard.name)
    shard.unlink()
    view("counts", copy, error="is missing")
    (copy / "_manifest.json").unlink()
    view("counts", copy, error="no finished output")


def test_the_engine_is_bounded_and_downloads_nothing():
    with open_database(200 << 20) as database:
        settings = dict(
            database.cursor().execute("SELECT name, value FROM duckdb_settings()").fetchall()
        )
    assert settings["autoinstall_known_extensions"] == "false"
    assert (settings["max_memory"], settings["threads"]) == ("200.0 MiB", "1")
    assert "sensebeam-" in settings["temp_directory"]


@given(st.lists(st.text("=+-@ \t\n\",;'1Ea", max_size=6), min_size=2, max_size=4))
def test_no_csv_cell_is_a_formula(cells):
    stream = io.BytesIO()
    write_csv(pa.table({cells[0]: cells[1:]}).to_reader(), stream)
    read = [cell for (cell,) in csv.reader(io.StringIO(stream.getvalue().decode()))]
    assert [cell.replace("'", "") for cell in read] == [cell.replace("'", "") for cell in cells]
    for cell in read:
        if not re.fullmatch(r"-?1+(E[-+]?1+)?", cell):
            parts = re.split(r"[;\t\n]", cell)
            assert not any(part.lstrip(' "').startswith(tuple("=+-@")) for part in parts)
