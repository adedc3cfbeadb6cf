"""`tag-corpus` from end to end: its rows, its formats, and exactly-once output."""

import contextlib
import datetime
import errno
import gzip
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import unicodedata
from pathlib import Path

import conllu
import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from benchmarks.scale import COMMAND
from sensebeam import documents
from sensebeam.errors import SensebeamError
from sensebeam.options import Options
from sensebeam.pipelines import head_start
from sensebeam.pipelines.engines import pool
from sensebeam.pipelines.runner import Runner
from sensebeam.pipelines.tag_corpus import tag_corpus
from sensebeam.resources import storage
from sensebeam.resources.corpus.options import InputOptions
from sensebeam.resources.output import folder, rows
from sensebeam.resources.output.sources import source_records
from sensebeam.tagger import Tagger
from tests.corpora import TEXTS, many_texts, read_rows, wait_for, write_jsonl
from tests.saved_files import in_every_format

CONLLU = ("--format", "conllu")


@pytest.fixture
def corpus(tmp_path):
    return write_jsonl(tmp_path / "my corpus.jsonl", TEXTS)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "my output"


@pytest.fixture
def run(cli, home, out):
    """Runs the command; checks that it succeeds, or that it fails with `error`."""

    def run(*arguments, error=None, output=out):
        common = [
            "--output",
            output,
            "--home",
            home.path,
            "--workers",
            1,
            "--method",
            "first-sense",
        ]
        result = cli("tag-corpus", *common, *arguments)
        assert (result.exit_code, (error or "") in result.stderr) == (int(bool(error)), True), (
            result.output
        )
        return result.stderr

    return run


def manifest(out):
    return json.loads((out / "_manifest.json").read_text())


def shard_text(out):
    return "".join(path.read_text() for path in sorted(out.glob("part-*")))


def test_rows_are_the_taggers_and_pandas_and_duckdb_read_them(run, home, corpus, out):
    summary = run(corpus, "--method", "hybrid", "--split-size", 60)
    expected = Tagger(home, Options()).tag_texts(TEXTS).drop_columns("token").to_pandas()
    expected.insert(0, "doc_id", "d" + expected.pop("document").astype(str))
    pd.testing.assert_frame_equal(pd.read_parquet(out), expected)
    assert duckdb.read_parquet(f"{out}/*.parquet").to_arrow_table().to_pylist() == read_rows(out)
    found = manifest(out)
    assert (found["counts"]["read"], found["counts"]["rows"]) == (len(TEXTS), len(expected))
    assert {"hybrid", "front-end"} <= set(found["models"]) and len(found["shards"]) > 1
    assert f"{len(expected)} rows" in summary
    assert [document.text for document in source_records(str(out), found)] == TEXTS
    write_jsonl(corpus, TEXTS[1:])
    with pytest.raises(SensebeamError, match="has changed"):
        source_records(str(out), found)


@settings(max_examples=12)
@given(
    texts=st.lists(
        st.lists(st.sampled_from(TEXTS) | st.text(), max_size=4).map(" ".join),
        min_size=1,
        max_size=6,
    ),
    split=st.integers(1, 400),
    batch=st.integers(1, 400),
    method=st.sampled_from(["hybrid", "ssi", "random"]),
    order=st.randoms(use_true_random=False),
)
def test_a_documents_rows_depend_on_nothing_else(home, texts, split, batch, method, order):
    settings = {"home": str(home.path), "options": Options(method)}
    texts = [*texts, TEXTS[0]]
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        path = write_jsonl(Path(name, "x.jsonl"), texts)
        tag_corpus([str(path)], f"{name}/plain", **settings)
        lines = path.read_text().splitlines(keepends=True)
        path.write_text("".join(order.sample(lines, len(lines))))
        patch.setattr(documents, "BATCH_CHARACTERS", batch)
        patch.setattr(rows, "TABLE_BYTES", 3 * batch)
        tag_corpus([str(path)], f"{name}/cut", split_bytes=split, **settings)
        plain, cut = read_rows(f"{name}/plain"), read_rows(f"{name}/cut")
    assert sorted(cut, key=lambda row: row["doc_id"]) == plain
    assert all(texts[int(r["doc_id"][1:])][r["start"] : r["end"]] == r["text"] for r in plain)


def test_lemmas_sentences_and_kept_columns_in_parquet_and_json_lines(run, tmp_path, out):
    day = datetime.date(2020, 1, 2)
    table = pa.table({"text": TEXTS[:2], "pos": [7, 8], "the day": [day, None]})
    pq.write_table(table, path := tmp_path / "x.parquet")
    (words := tmp_path / "words.txt").write_text("\ufeffGive up\r\n\r\nnoword\r\n")
    options = [path, "--lemmas", "Goose", "--lemmas", words, "--with-text", "--keep", "pos,the day"]
    options += ["--method", "hybrid"]
    assert "WordNet has no 'noword'" in run(*options)
    names = ["doc_id", "text", "sentence_text", "sentence_start", "input_pos", "the day"]
    assert [[row[name] for name in names] for row in read_rows(out)] == [
        ["x.parquet:1", "geese", "The geese flew away.", 27, 7, day],
        ["x.parquet:2", "gave\nup", "He gave\nup the café & ran.", 0, 8, None],
    ]
    run(*options, "--format", "jsonl", output=tmp_path / "lines")
    lines = [json.loads(line) for line in shard_text(tmp_path / "lines").splitlines()]
    for line, row in zip(lines, read_rows(out), strict=True):
        when = row["the day"] and "2020-01-02"
        assert line == row | {"confidence": pytest.approx(row["confidence"]), "the day": when}
    run(path, "--lemmas", "noword", error="WordNet has no")


def test_conllu_and_vertical_hold_every_token_and_the_senses_of_the_rows(
    run, corpus, out, tmp_path
):
    run(corpus)
    keys = [row["sense_key"] for row in read_rows(out)]
    tokens = manifest(out)["counts"]["tokens"]
    run(corpus, "--format", "vertical", "--keep", "note", "--overwrite")
    root = etree.fromstring(f"<corpus>{shard_text(out)}</corpus>")
    lines = [line.split("\t") for s in root.iter("s") for line in s.text.strip().split("\n")]
    assert (len(lines), [line[3] for line in lines if line[3] != "_"]) == (tokens, keys)
    assert dict(root[0].attrib) == {"id": "d0", "note": '<"0" & more>'}
    run(corpus, "--format", "conllu", "--overwrite")
    words = [word for sentence in conllu.parse(shard_text(out)) for word in sentence]
    senses = [(word["misc"] or {}).get("Sense") for word in words]
    assert (len(words), list(filter(None, senses))) == (tokens, keys)
    run(out / "*.conllu", "--method", "random", output=tmp_path / "again")
    assert [row["sense_key"] for row in read_rows(tmp_path / "again")] == keys
    run(corpus, "--format", "conllu", "--top-k", 2, error="one sense a word")


def test_every_document_is_listed_with_its_tokens(run, save, out):
    path = save("x.csv", "text,tokens\nGeese fly.,a\n,b\nOf the,c\n")
    run(path, "--keep", "tokens", "--lemmas", "goose", "--split-size", 5)
    expected = [["x.csv:1", 3, "a"], ["x.csv:2", 0, "b"], ["x.csv:3", 2, "c"]]
    assert pd.read_parquet(out / "_documents").values.tolist() == expected
    min(out.glob("_documents/*")).unlink()
    run(path, "--keep", "tokens", "--lemmas", "goose")
    assert pd.read_parquet(out / "_documents").values.tolist() == expected
    run(path, "--overwrite")
    assert len(pd.read_parquet(out / "_documents")) == 3


def test_lines_of_tokens_have_no_control_character_and_conllu_is_consistent(run, save, out):
    text = "Cafe\u0301s\x00 gave\nup\x07 (the\u200b bank)\ufffe."
    path = save("x.jsonl", json.dumps({"id": "a/b\x00\x1b/c", "text": text, "sent_id": "\x01\x9f"}))
    run(path, "--format", "vertical", "--keep", "sent_id")
    assert dict(etree.fromstring(shard_text(out)).attrib) == {"id": "a/b /c", "_sent_id": ""}
    run(path, *CONLLU, "--keep", "sent_id", "--overwrite")
    written = shard_text(out)
    assert unicodedata.is_normalized("NFC", written)
    assert {c for c in written if unicodedata.category(c) == "Cc"} == {"\t", "\n"}
    [sentence] = conllu.parse(written)
    assert sentence.metadata["sent_id"] == "a:b_:c-1"
    spaced = (w["form"] + " " * ("SpaceAfter" not in (w["misc"] or {})) for w in sentence)
    assert "".join(spaced).strip() == sentence.metadata["text"]
    assert {"NOUN", "PUNCT", "X"} <= {word["upos"] for word in sentence} - {"_"}


GIVEN = """# text = They gave up seeing the bank
1 They they PRON PRP _ 2 nsubj _ _
2 gave give VERB VBD _ 0 root _ Note=kept
3 up up ADP RP _ 2 compound:prt _ _
4 saw saw VERB VBP _ 2 conj _ _
4.1 it it PRON PRP _ _ _ 4:obj _
5 the the DET DT _ 6 det _ _
6 bank bank NOUN NN _ 4 obj _ Sense=bank%1:14:01::

""".replace(" ", "\t")


def test_conllu_input_keeps_its_lines_lemmas_parses_and_senses(run, tmp_path, out):
    (path := tmp_path / "x.conllu").write_text(GIVEN)
    run(path, "--frames", "--front-end", "fast")
    found = [(row["text"], row["lemma"], row["frame"]) for row in read_rows(out)]
    assert [pair[:2] for pair in found] == [
        ("gave up", "give_up"),
        ("saw", "saw"),
        ("bank", "bank"),
    ]
    assert found[1][2] == "NP" != found[0][2]
    assert read_rows(out)[2]["sense_key"] == "bank%1:14:01::"
    run(path, "--format", "conllu", "--overwrite")
    before, after = GIVEN.split("\n"), (tagged := shard_text(out)).split("\n")
    assert [n for n, pair in enumerate(zip(before, after, strict=True)) if len(set(pair)) > 1] == [
        2,
        4,
    ]
    assert after[2].startswith(f"{before[2]}|Sense=give_up%") and after[2].endswith("|SenseEnd=3")
    path.write_text(tagged)
    run(path, "--format", "conllu", "--method", "random", "--overwrite")
    assert shard_text(out) == tagged
    path.write_text(GIVEN.replace("14:01", "99:99"))
    run(path, "--overwrite", error="line 8: has the sense 'bank%1:99:99::'")
    run(path, "--overwrite", "--on-error", "skip", error="No record could be tagged")
    path.write_text(GIVEN + path.read_text())
    run(path, "--overwrite", error="line 17: has the sense")
    assert shard_text(out) == tagged
    run(path, "--overwrite", "--on-error", "skip")
    assert (manifest(out)["counts"]["rejected"], len(read_rows(out))) == (1, 3)


def test_a_treebank_comes_back_whole_and_unified_xml_is_tagged(run, eval_data, out):
    treebank = next(eval_data.glob("conllu/ewt/*dev*"))
    run(treebank, "--format", "conllu", "--split-size", "500K")
    before, after = treebank.read_text().split("\n"), shard_text(out).split("\n")
    changed = [pair for pair in zip(before, after, strict=True) if pair[0] != pair[1]]
    assert len(changed) > 8000 and all(
        new.startswith(old.removesuffix("_")) for old, new in changed
    )
    data = eval_data / "unified" / "semeval2007" / "semeval2007.data.xml"
    run(data, "--overwrite", "--split-size", "10K")
    tagged = {(row["doc_id"], row["lemma"]) for row in read_rows(out)}
    instances = etree.parse(data).iter("instance")
    assert tagged >= {(each.get("id")[:4], each.get("lemma")) for each in instances}


def test_a_passage_has_the_same_senses_in_every_format_and_its_text_is_given(run, cli, save, out):
    files = in_every_format([TEXTS[0], "The café & its bank raised interest rates <again>."])
    run(*(save(f"in/{name}", content) for name, content in files.items()), "--method", "hybrid")
    documents = list(map(json.loads, cli("documents", out).stdout.splitlines()))
    senses = {each["doc_id"]: [] for each in documents}
    texts = {each["doc_id"]: each["text"] for each in documents}
    for row in read_rows(out):
        assert texts[row["doc_id"]][row["start"] : row["end"]] == row["text"]
        senses[row["doc_id"]].append((row["sentence"], row["sense_key"]))
    assert len(senses["x.txt"]) > 5 and list(senses.values()) == [senses["x.txt"]] * len(files)
    [page] = [each for each in documents if each["doc_id"] == "x.html"]
    assert page["elements"][1] == [len(TEXTS[0]) + 2, "/html[1]/body[1]/p[2]"]


def test_conllu_plus_keeps_its_columns_in_every_shard(run, save, out):
    words = "1\tgave\t1:VPC\n2\tup\t1\n\n"
    run(save("x.cupt", "# global.columns = ID FORM MWE\n" + words * 2), *CONLLU, "--split-size", 9)
    first, second = (path.read_text() for path in sorted(out.glob("part-*")))
    assert first == second
    [[gave, up]] = conllu.parse(first)
    assert (gave["mwe"], gave["misc"]["SenseEnd"], up["misc"]) == ("1:VPC", "2", None)
    run(save("x.conllulex", "1\tgeese" + "\t_" * 8 + "\tn.ANIMAL\n"), *CONLLU, "--overwrite")
    *_, misc, extra = shard_text(out).strip().split("\t")
    assert (misc.startswith("Sense=goose%"), extra) == (True, "n.ANIMAL")


def test_standard_input_is_kept_for_a_rerun_and_for_context(cli, home, out):
    command = ["tag-corpus", "-", "-o", out, "--home", home.path, "--method", "first-sense"]
    assert "--input-format" in cli(*command, stdin="Geese").stderr
    command += ["--workers", 1, "--input-format", "text"]
    assert cli(*command, stdin="Geese fly.").exit_code == 0
    assert "there already" in cli(*command, stdin="Geese fly.").stderr
    assert "--overwrite" in cli(*command, stdin="Banks fail.").stderr
    assert [path.read_text() for path in out.rglob("stdin")] == ["Geese fly."]
    assert cli(*command, "--overwrite", stdin="Banks fail.").exit_code == 0
    assert [path.read_text() for path in out.rglob("stdin")] == ["Banks fail."]
    assert {row["doc_id"] for row in read_rows(out)} == {"stdin"}
    assert "fail." in cli("concordance", out, "bank", "--home", home.path).stdout


def test_a_bad_record_stops_the_run_and_skip_carries_on(run, corpus, out):
    corpus.write_text(corpus.read_text() + "{broken\n")
    run(corpus, "--split-size", 60, error=f"{corpus}, line {len(TEXTS) + 1}: is not valid JSON")
    assert not (out / "_manifest.json").exists()
    assert "Carrying on" in run(corpus, "--on-error", "skip")
    counts = manifest(out)["counts"]
    assert (counts["read"], counts["tagged"], counts["rejected"]) == (len(TEXTS) + 1, len(TEXTS), 1)
    reject = json.loads((out / "_rejects.ndjson").read_text())
    assert (reject["file"], reject["line"]) == (str(corpus), len(TEXTS) + 1)
    run(corpus, error="set bad records aside")


def test_a_rerun_writes_only_the_shards_that_are_missing_or_damaged(run, corpus, out):
    (packed := corpus.with_suffix(".jsonl.gz")).write_bytes(gzip.compress(corpus.read_bytes()))
    run(packed, "--split-size", 60)
    expected, shards = read_rows(out), sorted(out.glob("part-*"))
    assert not list(out.rglob("*.zst"))
    packed.touch()
    assert "All were there already" in run(packed)
    inodes = [path.stat().st_ino for path in shards[2:]]
    shards[0].unlink()
    shards[1].write_bytes(shards[1].read_bytes()[:-1])
    run(packed)
    assert read_rows(out) == expected
    assert inodes == [path.stat().st_ino for path in shards[2:]] != []


def test_other_input_options_or_models_are_refused_and_overwrite_spares_others_files(
    run, corpus, out
):
    run(corpus, "--split-size", 60)
    expected = read_rows(out)
    run(corpus, "--method", "random", error='method was "first-sense"')
    run(corpus, "--lemmas", "bank", error="other options")
    run(corpus.with_name("missing"), "--overwrite", error="does not exist")
    status = corpus.stat()
    corpus.write_text(corpus.read_text().replace("geese", "ducks"))
    os.utime(corpus, ns=(status.st_atime_ns, status.st_mtime_ns))
    run(shutil.copy(corpus, corpus.with_name("other.jsonl")), error="from other input")
    assert read_rows(out) == expected
    run(corpus)
    assert "ducks" in {row["text"] for row in read_rows(out)}
    (out / "part-00000.parquet").write_text("another program's")
    run(corpus, "--overwrite")
    names = {path.name for path in out.glob("part-*")}
    assert names == {"part-00000.parquet", manifest(out)["shards"][0]["name"]}
    run(corpus, output=out.parent, error="is in the output folder")
    (notes := out.parent / "notes" / "a.txt").parent.mkdir()
    notes.write_text("mine")
    run(corpus, output=notes.parent, error="holds other files")
    run(corpus, output=notes, error="is a file")


@pytest.fixture
def update(home, tmp_path, out):
    """Tags the folder `in` again. Gives how many documents it tagged, if it equals a fresh run."""

    def state(output):
        counts, rejects = manifest(output)["counts"], output / "_rejects.ndjson"
        listed = read_rows(output / "_documents")
        return read_rows(output), listed, counts, rejects.exists() and rejects.read_text()

    def update(compare=True, **reading):
        settings = {"home": str(home.path), "options": Options("first-sense")}
        settings |= {"reading": InputOptions(**reading), "runner": Runner(workers=1)}
        written = tag_corpus([f"{tmp_path}/in"], str(out), split_bytes=600, **settings).written
        if compare:
            tag_corpus([f"{tmp_path}/in"], f"{tmp_path}/fresh", overwrite=True, **settings)
            assert state(out) == state(tmp_path / "fresh")
            assert not list(out.glob("_sensebeam/spare/*"))
        return sum(receipt.tagged for receipt in written)

    return update


def test_only_what_is_added_changed_or_removed_is_tagged_again(update, save, cli, home, out):
    for name in "bcdefg":  # two to a shard
        save(f"in/{name}.txt", f"The {name} bank.")
    assert update(compare=False) == 6
    save("in/a.txt", "Geese first."), save("in/h.txt", "Geese last.")
    assert update() == 2
    save("in/d.txt", "Plants grow.")
    save("in/f.txt", "").unlink()
    min(out.glob("part-*")).write_bytes(bytes(min(out.glob("part-*")).stat().st_size))
    assert update() == 4  # a, which was damaged, and d, e and g
    assert "The g" in cli("concordance", out, "bank", "--home", home.path).stdout
    assert update(compare=False) == 0


@pytest.mark.parametrize("name", ["x.jsonl", "x.csv.gz"])
def test_mending_a_record_of_a_large_file_costs_its_shard(update, save, name):
    def write(fifty, header="text,n"):
        texts = [f"The bank lent {n:020d}." for n in range(80)]
        lines = [f"{t},1" if "csv" in name else json.dumps({"text": t}) for t in texts]
        lines[50] = fifty(lines[50])
        content = "\n".join([header] * ("csv" in name) + lines).encode()
        save(f"in/{name}", gzip.compress(content, 0) if "gz" in name else content)

    write(lambda line: line + ",x")
    with pytest.raises(SensebeamError, match=r"line 5[12]"):
        update()
    write(lambda line: line.replace("bank", "bass"))
    assert 30 <= update() < 50
    write(lambda line: line + ",x")
    assert update(on_error="skip") < 20
    save("in/y.txt", "Geese.")
    with pytest.raises(SensebeamError, match=r"line 5[12]"):  # a reject is not carried over unasked
        update()
    if "csv" in name:
        write(str, "n,text")
        assert update() == 81  # every cell has another name, and y.txt is new


def test_an_update_that_is_killed_at_any_step_carries_on(update, save, out, tmp_path):
    for name in "bcd":
        save(f"in/{name}.txt", f"The {name} bank.")
    update(compare=False)
    finished = shutil.copytree(out, tmp_path / "finished")
    save("in/a.txt", "Geese fly."), save("in/d.txt", "Plants grow.")
    update()
    expected = read_rows(out), read_rows(out / "_documents")
    for last in itertools.count():
        shutil.rmtree(out)
        shutil.copytree(finished, out)
        steps = itertools.count()

        def until_killed(function, last=last, steps=steps):
            def step(*arguments):
                if next(steps) >= last:
                    raise KeyboardInterrupt
                return function(*arguments)

            return step

        with pytest.MonkeyPatch.context() as patch, contextlib.suppress(KeyboardInterrupt):
            for name in "move", "write_bytes", "delete", "delete_folder":
                patch.setattr(storage, name, until_killed(getattr(storage, name)))
            update(compare=False)
            break
        update(compare=False)
        assert (read_rows(out), read_rows(out / "_documents")) == expected
    assert last > 15


def test_a_rerun_notices_a_shard_that_is_damaged_in_place(run, corpus, out):
    run(corpus, "--split-size", 60)
    expected, shard = read_rows(out), min(out.glob("part-*"))
    status = shard.stat()
    shard.write_bytes(shard.read_bytes()[:50].ljust(status.st_size, b"\0"))
    os.utime(shard, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert f"{shard.name} is damaged" in run(corpus)
    assert read_rows(out) == expected


@pytest.mark.parametrize(
    ("second", "options", "error"),
    [
        ("", ["--text-field", "txet"], "no field 'txet'"),
        ("", ["--text-field", "txet", "--on-error", "skip"], "No record could be tagged"),
        ("", ["--text-field", "blank"], "no text to tag"),
        ("", ["--keep", "text:int"], "a column of int64"),
        ("", ["--input-format", "jsonl"], "not valid JSON"),
        ("id,body\n1,Cats.\n", [], "b.csv, line 1: has no field"),
        ("id,text\n1,Cats.\n2,caf\xe9\n", [], "b.csv, line 3: is not valid UTF-8"),
    ],
    ids=range(7),
)
def test_a_finished_output_survives_a_mistake_in_the_first_records(
    run, tmp_path, out, second, options, error
):
    (given := tmp_path / "in").mkdir()
    (given / "a.csv").write_text("id,text,blank\n1,Dogs bark.,\n")
    run(given)
    before = manifest(out), read_rows(out)
    (given / "b.csv").write_text(second, "latin-1")
    run(given, "--overwrite", *options, error=error)
    assert (manifest(out), read_rows(out)) == before


def test_lost_lines_are_counted_and_a_run_that_tags_no_token_fails(run, tmp_path, out):
    (path := tmp_path / "x.csv").write_text('id,text\n1,"Dogs bark.\n' + "2,Cats sleep.\n" * 9)
    run(path, "--on-error", "skip", error=f"No record could be tagged. {path}, line 2")
    packed = gzip.compress(b"text\n" + b"Dogs bark.\n" * 9999, 0).replace(b"Dogs", b"Hogs", 1)
    (garbled := tmp_path / "x.csv.gz").write_bytes(packed)
    run(garbled, "--on-error", "skip", output=tmp_path / "o", error="none of it can be used")
    path.write_text(path.read_text().replace("text\n", "text\n0,Geese fly.\n"))
    assert "1 of 2 records, which lose 10 lines" in run(path, "--on-error", "skip")
    assert json.loads((out / "_rejects.ndjson").read_text())["lines"] == 10
    path.write_text("id,text\n")
    run(path, "--overwrite", error="no text to tag")
    assert "Tagged 0 documents" in run(path, output=tmp_path / "empty")


def test_what_is_no_data_is_left_out_and_named(run, cli, home, tmp_path):
    given, strays = tmp_path / "p", ["LICENSE", "README.md", "_committed_1", "_temporary/0/a.txt"]
    for name in "a.txt", "sub/b.txt", *strays:
        (given / name).parent.mkdir(parents=True, exist_ok=True)
        (given / name).write_text("The river bank.")

    def ids(output):
        return sorted(set(pq.read_table(list(output.glob("part-*")))["doc_id"].to_pylist()))

    assert "LICENSE, README.md, _committed_1, _temporary/." in run(given, output=given / "one")
    assert cli("report", given / "one", "-o", given / "r.html", "--home", home.path).exit_code == 0
    run(given, output=given / "sub", error="holds other files")
    summary = run(given, "--overwrite", output=given / "sub")
    assert "one/part-*" in summary and "r.html" in summary
    assert ids(given / "one") == ids(given / "sub") == ["a.txt", "sub/b.txt"]
    assert "All were there already" in run(given, output=given / "sub")
    assert "The river" in cli("concordance", given / "one", "bank", "--home", home.path).stdout
    run(given / "a.txt", given / "README.md", output=tmp_path / "named")
    assert ids(tmp_path / "named") == ["README.md", "a.txt"]


def test_a_changed_option_file_counts_as_another_model(run, corpus, tmp_path):
    (clusters := tmp_path / "clusters").write_text("bank%1:17:01:: bank%1:17:00::\n")
    run(corpus, "--method", "ssi", "--clusters", clusters)
    clusters.write_text("bank%1:14:00:: bank%1:06:00::\n")
    run(corpus, "--method", "ssi", "--clusters", clusters, error="from other models")


def test_a_second_run_into_a_busy_folder_is_refused(run, corpus, out):
    with folder.locked(str(out)):
        run(corpus, "--overwrite", error="Another run is writing")
    run(corpus)


def test_a_full_disk_leaves_only_whole_shards_and_a_rerun_carries_on(run, corpus, out, tmp_path):
    def fsync(descriptor):
        if list(out.glob("_sensebeam/*/done/*.json")):
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        run(corpus, "--split-size", 60, error="Make room")
    assert (len(list(out.glob("part-*"))), list(out.rglob("*.draft"))) == (1, [])
    run(corpus)
    run(corpus, output=tmp_path / "undisturbed")
    assert read_rows(out) == read_rows(tmp_path / "undisturbed")


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_two_workers_stopped_midway_then_a_rerun_give_one_workers_rows(
    run, home, tmp_path, out, stop
):
    corpus = write_jsonl(tmp_path / "x.jsonl", many_texts(6000))
    command = [*COMMAND, corpus, "--output", out, "--home", home.path, "--method", "first-sense"]
    command += ["--workers", "2", "--split-size", "10K"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0) as job:
        wait_for(lambda: len(list(out.glob("part-*"))) > 2 or job.poll() is not None)
        (os.killpg if stop == signal.SIGINT else os.kill)(job.pid, stop)  # Ctrl-C reaches them all
        messages = job.stderr.read()
    assert job.returncode != 0 and "Traceback" not in messages
    assert "Carrying on" in run(corpus)
    run(corpus, output=tmp_path / "undisturbed")
    assert read_rows(out) == read_rows(tmp_path / "undisturbed")


def test_workers_start_early_only_if_the_input_is_enough_for_all(save, tmp_path, monkeypatch):
    monkeypatch.setattr(head_start, "WORTH_A_WORKER", 3)
    monkeypatch.setattr(pool, "started_early", lambda workers, prepare: workers)
    save("in/deep/a.txt", "abcd")
    inputs = ["s3://bucket/a.txt", str(tmp_path / "in"), str(save("b.txt", "abcde"))]
    runners = [*map(Runner, (1, 2, 3, 4)), Runner(2, ("--runner=DaskRunner",))]
    started = [head_start.head_start(inputs, None, Options(), runner) for runner in runners]
    assert [each for each in started if isinstance(each, int)] == [2, 3]


def test_help_imports_nothing_heavy():
    script = "import sys, sensebeam.cli.tag_corpus; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"apache_beam", "pyarrow", "numba"} & set(modules)
