"""Every input format as people save it. Each file is read whole and in tiny splits, which agree."""

import bz2
import csv
import datetime
import gzip
import io
import json
import lzma
import os
import tempfile
import tracemalloc
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from sensebeam.documents import Reject
from sensebeam.errors import InputError, SensebeamError
from sensebeam.resources.corpus import line_cuts, lines, streams
from sensebeam.resources.corpus.files import find_corpus
from sensebeam.resources.corpus.formats import conllu, xml
from sensebeam.resources.corpus.formats import csv as delimited
from sensebeam.resources.corpus.options import InputOptions
from sensebeam.resources.corpus.reader import open_format, read_documents
from sensebeam.resources.corpus.splits import plan_splits
from sensebeam.text.front_end import MAX_DOCUMENT_CHARACTERS
from tests.saved_files import items, read

COMPRESS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": zstandard.compress,
}
CLEAN = [("a", "The café, at last."), ("b", 'Say "no"\nto it.')]
CSV = 'id,text\na,"The café, at last."\nb,"Say ""no""\nto it."\n'
JSONL = "".join(json.dumps({"id": i, "text": t}, ensure_ascii=False) + "\n" for i, t in CLEAN)


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("x.csv", CSV, {}),
        ("X.CSV", "\ufeff" + CSV.replace('."\n', '."\r\n').replace("text\n", "text\r\n"), {}),
        ("x.csv", CSV.replace('."\n', '."\r').replace("text\n", "text\r"), {}),
        ("x.csv", "sep=;\n" + CSV.replace(',"', ';"').replace(",text", ";text"), {}),
        ("x.csv", CSV.replace(',"', '|"').replace(",text", "|text"), {}),
        ("x.csv", CSV.replace(',"', '\t"').replace(",text", "\ttext"), {}),
        (
            "x.tsv",
            CSV.replace(',"', '\t"').replace(",text", "\ttext").encode("utf-16"),
            {"encoding": "utf-16"},
        ),
        ("x.csv", CSV.encode("cp1252"), {"encoding": "cp1252"}),
        ("x.csv", CSV.replace(',"', ', "').replace("id,text", "ID, Text "), {}),
        ("x.csv", "Survey answers,\nMay 2020\n,\n\n" + CSV.replace("\nb", "\n,\n\nb") + ",\n", {}),
        ("x.csv", CSV.replace("text\n", "text,,\n").replace('."\n', '.",,\n'), {}),
        ("x.csv", CSV.replace("\nb", "\n\ufeffid,text\nb").rstrip(), {}),
        (
            "x.dat",
            CSV.replace("id,text", "key,body"),
            {"input_format": "csv", "id_field": "key", "text_field": "body"},
        ),
        ("x.jsonl", JSONL, {}),
        ("x.ndjson", "\ufeff\n" + JSONL.replace("\n", "\r\n \r\n").rstrip(), {}),
        ("x.json", JSONL.replace('"text"', '"Text"').replace('"id"', '"n": NaN, "ID"'), {}),
        (
            "x.jsonl",
            "".join(json.dumps({"m": {"k": i, "b": t}}) + "\n" for i, t in CLEAN),
            {"id_field": "m.k", "text_field": "m.b"},
        ),
        *(
            (f"x.csv.{end}", pack(CSV[:20].encode()) + pack(CSV[20:].encode()), {})
            for end, pack in COMPRESS.items()
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_variations_give_the_clean_result(save, name, content, options):
    assert read(save(name, content), **options) == CLEAN


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_plain_text_by_file_line_and_paragraph(save, ending):
    text = "One\ntwo.\n \n\nThree\u2028four."
    path = save("x.txt", "\ufeff" + text.replace("\n", ending))
    assert read(path) == [("x.txt", text)]
    last = "Three\u2028four."
    assert read(path, unit="line") == [("x.txt:1", "One"), ("x.txt:2", "two."), ("x.txt:5", last)]
    assert read(path, unit="paragraph") == [("x.txt:1", "One\ntwo."), ("x.txt:2", last)]


def test_tsv_whose_quotes_are_plain_text(save):
    path = save("x.tsv", 'id\ttext\na\t"Go," she said\nb\t"Open\nc\tshut"\n')
    first, second = read(path, on_error="skip")
    assert first == ("a", '"Go," she said')
    assert (second.line, "--no-quotes" in second.cause) == (3, True)
    assert read(path, quotes=False) == [first, ("b", '"Open'), ("c", 'shut"')]


@pytest.mark.parametrize(
    ("name", "content", "line", "cause"),
    [
        ("x.txt", b"fine\ncaf\xe9", 2, "not valid UTF-8. Give --encoding"),
        ("x.txt", "words".encode("utf-16-le"), 1, "zero byte"),
        ("x.txt.gz", b"", None, "is empty"),
        ("x.txt.gz", b"words", None, "damaged"),
        ("x.jsonl", '{"text": "a"}\n\n{"text": "b"', 3, "not valid JSON"),
        ("x.jsonl", '{"body": "a"}', 1, "no field 'text', only 'body'"),
        ("x.jsonl", '{"text": null}', 1, "null in 'text'"),
        ("x.jsonl", '{"Text": "a", "TEXT": "b"}', 1, "Name one exactly"),
        ("x.jsonl", "[" * 9999, 1, "nested too deeply"),
        ("x.jsonl", '[{"text": "a"}]', 1, "one object a line"),
        ("x.csv", "id;body\n1;a\n", 1, "only 'id', 'body'"),
        ("x.csv", "kind,body\ntext,a\ntext,b\n", 1, "only 'kind', 'body'"),
        ("x.csv", "Text\nid,text\n1,a\n", 1, "may be a title"),
        ("x.csv", "text,text\na,b\n", None, "two columns"),
        ("x.csv", "text\nfine\nbut, not this\n", 3, "2 cells, but the header has 1"),
        ("x.csv", "id,text\n1,a broken\nline\n", 3, "1 cells, but the header has 2"),
        ("x.csv", 'id,text\n1,"open\n2,b\n', 2, "not closed"),
        ("x.parquet", b"PAR1 and no more", None, "not Parquet"),
        ("x.conllu", "1 a a X X _ 0 root _ _\n", 1, "10 with tabs"),
        ("x.conllu", "1\ta\t_\t_\t_\t_\t0\t_\t_\t_\n" * 2, 2, "blank line missing"),
        ("x.conllu", "# a\n1\ta\t_\t_\t_\t_\t2\t_\t_\t_\n", 2, "HEAD past the end"),
        ("x.xml", "<html>\n<p>words</p><wf/></html>", 2, "not unified XML"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_a_bad_record_fails_with_its_place_or_is_set_aside(save, name, content, line, cause):
    path = save(name, content)
    for size in (7, 1 << 30):
        with pytest.raises(InputError, match=cause) as raised:
            items(path, size)
        assert (raised.value.path, raised.value.line) == (str(path), line)
    [reject] = [item for item in read(path, on_error="skip") if isinstance(item, Reject)]
    assert (reject.line, cause in reject.cause) == (line, True)


@pytest.mark.parametrize("ending", COMPRESS)
def test_a_truncated_archive_is_never_taken_for_a_whole_one(save, ending):
    pack = COMPRESS[ending]
    path = save(f"x.jsonl.{ending}", pack(JSONL.encode()) + pack(b" " * 99)[:-9])
    with pytest.raises(InputError, match="line 3: is cut short"):
        read(path)
    *documents, reject = read(path, on_error="skip")
    assert (documents, reject.line) == (CLEAN, 3)


def test_a_bad_byte_costs_one_record_and_leaves_the_ids_of_the_others(save):
    path = save("x.jsonl", b'{"text": "a"}\n{"text": "\xff\xc3"}\n{"text": "c"}\n')
    first, reject, last = read(path, on_error="skip")
    assert (first, reject.line, last) == (("x.jsonl:1", "a"), 2, ("x.jsonl:3", "c"))


@pytest.mark.parametrize(
    ("name", "content", "options", "lost"),
    [
        ("x.csv", 'id,text\n1,"open\n' + "2,b\n" * 500, {}, 501),
        ("x.csv", "id,body\n" + "1,a\n" * 500, {}, 501),
        ("x.csv.gz", gzip.compress(b"id,body\n" + b"1,a\n" * 500), {}, 501),
        ("x.tsv", 'id\ttext\n1\t"open\n2\tb\n3\tshut"\n', {}, 3),
        ("x.txt", b"a\n\xff\nc\n", {}, 3),
        ("x.txt", b"a\n\xff\n\nc", {"unit": "paragraph"}, 2),
        ("x.conllu", "# newdoc\n1 a\n\n1 b\n2 c\n", {}, 4),
    ],
    ids=range(7),
)
def test_a_reject_says_how_many_lines_are_lost(save, name, content, options, lost):
    found = read(save(name, content), on_error="skip", **options)
    assert [item.lines for item in found if isinstance(item, Reject)] == [lost]


WORD = "<sentence><wf>A</wf></sentence>"


@pytest.mark.parametrize("joint", ["\n", ""])
@pytest.mark.parametrize(
    "part",
    [
        "<text>Dogs bark.</text>",
        "<text><p>Dogs bark.</p></text>",
        f"<text>{WORD}Dogs{WORD}{WORD}</text>",
        f"<text>{WORD}Dogs</text>",
        "<text><sentence><wf><b>Dogs</b></wf></sentence></text>",
        "<doc>Dogs bark.</doc>",
    ],
)
def test_text_that_a_reader_does_not_understand_is_never_taken_for_empty(save, part, joint):
    parts = ["<corpus>", f"<text>{WORD}</text>", part, "</corpus>"]
    with pytest.raises(InputError, match="'Dogs' outside any <wf>"):
        read(save("x.xml", joint.join(parts)))
    with pytest.raises(InputError, match="no line for any of its words"):
        read(save("x.conllu", "# text = Dogs bark.\n"))


@pytest.mark.parametrize("option", ["utf-8", "cp1252", "utf-16-le"])
@pytest.mark.parametrize("marked", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_a_byte_order_mark_overrules_the_encoding(save, option, marked):
    for name, text in ("x.csv", CSV), ("x.jsonl", JSONL):
        assert read(save(name, f"\ufeff{text}".encode(marked)), encoding=option) == CLEAN


@pytest.mark.parametrize("option", ["cp1252", "latin-1", "utf-16", "utf-16-le"])
def test_utf8_is_refused_by_name_and_not_garbled_by_another_encoding(save, option):
    late = b"plain\n" * 20_000 + "The café’s soup.\n".encode()
    for content in late, late + b"one stray \xff":
        with pytest.raises(InputError, match=r"x\.txt: looks like UTF-8"):
            read(save("x.txt", content), encoding=option)
    text = "CAFÉ’S soup wasn’t good."  # of which É’ is UTF-8 too
    assert read(save("x.txt", text.encode("cp1252")), encoding="cp1252") == [("x.txt", text)]


def test_nothing_is_kept_from_a_file_whose_checksum_fails(save):
    packed = gzip.compress(JSONL.encode() * 2000, 0)
    [reject] = read(save("x.jsonl.gz", packed.replace(b"last", b"lost", 1)), on_error="skip")
    assert "none of it can be used" in reject.cause and reject.lines > 2000


def test_an_empty_cell_and_the_word_text_are_rows_of_a_single_column(save):
    found = read(save("x.csv", 'text\nDogs.\n""\n\ntext\nCats.\n'))
    assert found == [
        ("x.csv:1", "Dogs."),
        ("x.csv:2", ""),
        ("x.csv:3", "text"),
        ("x.csv:4", "Cats."),
    ]


def test_kept_values_have_one_type_and_lose_nothing(save):
    records = [{"n": 1, "x": 1, "any": "a", "id": 2**70}, {"x": 0.5, "any": [True], "id": 0}]
    path = save("x.jsonl", "\n".join(json.dumps(r | {"text": ""}) for r in records))
    expected = [(str(2**70), "", 1, 1.0, "a"), ("0", "", None, 0.5, "[true]")]
    assert read(path, keep=("n", "x", "any")) == expected
    assert "--keep x:string" in read(path, keep=("x:int",), on_error="skip")[1].cause
    with pytest.raises(SensebeamError, match="no such field"):
        read(path, keep=("yaer",))
    path = save("x.csv", "id,text,code\n007,a,007\n")
    assert read(path, keep=("code",)) + read(path, keep=("code:int",)) == [
        ("007", "a", "007"),
        ("007", "a", 7),
    ]


@pytest.mark.parametrize("group", [1, 3, 100])
def test_parquet_is_cut_within_and_between_row_groups(tmp_path, group):
    day = datetime.date(2020, 1, 2)
    texts = pa.array([*"abcdefg", None], pa.large_string())
    table = pa.table({"Text": texts, "day": [day] * 8, "other": range(8)})
    pq.write_table(table, path := tmp_path / "x.parquet", row_group_size=group)
    *documents, reject = read(path, keep=("day",), on_error="skip")
    assert documents == [(f"x.parquet:{n}", text, day) for n, text in enumerate("abcdefg", 1)]
    assert reject.cause.startswith("row 8 has null")


def conllu_sentence(*forms):
    rows = (form.partition("/") for form in forms)
    return "".join(
        f"{n}\t{f}" + "\t_" * 7 + f"\t{m or '_'}\n" for n, (f, _, m) in enumerate(rows, 1)
    )


def test_conllu_documents_and_their_text(save):
    joined = "1-2\tcan't" + "\t_" * 7 + "\tSpaceAfter=No\n" + conllu_sentence("ca", "n't", "!")
    parts = ["# sent_id = s\n" + conllu_sentence("Hi"), "# newdoc id = d\n" + joined]
    parts += [conllu_sentence("Go/SpaceAfter=No", "."), "# newdoc\n" + conllu_sentence("End")]
    path = save("x.conllu", "\n\n".join(parts).replace("\n", "\r\n"))
    assert read(path) == [("s", "Hi"), ("d", "can't! Go."), ("x.conllu:3", "End")]
    assert [text for _, text in read(path, unit="sentence")] == ["Hi", "can't!", "Go.", "End"]


XML = """<?xml version="1.0" encoding="ISO-8859-1"?>
<corpus lang="en">
<text id="d0"><sentence><wf lemma="a" pos="DET">A</wf><wf>café</wf></sentence>
</text>
<text id="d1">
<sentence><wf>B</wf></sentence></text>
</corpus>
"""


def test_unified_xml_in_any_layout(save):
    expected = [("d0", "A café"), ("d1", "B")]
    assert read(save("x.xml", XML.encode("latin-1"))) == expected
    assert read(save("x.xml", XML.replace("\n", "").encode("latin-1"))) == expected
    assert read(save("x.xml", XML.encode("utf-16")), encoding="utf-16") == expected
    with pytest.raises(InputError, match="line 6: is not well-formed"):
        read(save("x.xml", XML.replace("B<", "&B<").encode("latin-1")))
    with pytest.raises(InputError, match="not well-formed"):
        read(save("x.xml", XML.removesuffix("</corpus>\n").encode("latin-1")))


def test_xml_reads_no_outside_entity(save):
    doctype = (
        f'<!DOCTYPE corpus [<!ENTITY e SYSTEM "{save("other", "hidden").as_uri()}">]>\n<corpus'
    )
    path = save("x.xml", XML.replace("<corpus", doctype).replace(">B<", ">&e;<").encode("latin-1"))
    first, reject = read(path, on_error="skip")
    assert (first, "not well-formed" in reject.cause) == (("d0", "A café"), True)


def test_files_folders_and_globs_give_each_file_once(save, tmp_path):
    for name in ("in/a[1].txt", "in/sub/b", "in/.hidden", "in/_SUCCESS", "in/out/_rejects.ndjson"):
        save(name, "words")
    folder = tmp_path / "in"
    (folder / "sub" / "loop").symlink_to(folder)

    def names(*inputs):
        corpus = find_corpus([str(folder / i) for i in inputs], InputOptions(), str(folder / "out"))
        return [file.name for file in corpus.files]

    assert names(".") == names("a[1].txt", "sub/b", ".") == ["a[1].txt", "sub/b"]
    assert names("a[1].txt") == names("*.txt") == ["a[1].txt"]
    (folder / "empty").mkdir()
    save("in/x.odt", "?"), save("in/x.7z", "?"), os.mkfifo(folder / "pipe")
    causes = {"no": "does not exist", "*.no": "matches no file", "empty": "holds no file"}
    causes |= {"x.odt": "--input-format", "x.7z": "Unpack", "pipe": "pipe", "out": "output"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            names(name)


def test_a_file_that_changes_during_a_run_is_noticed(save, tmp_path):
    corpus = find_corpus([str(save("x.txt", "old"))], InputOptions())
    [split] = plan_splits(corpus, 1000, str(tmp_path))
    save("x.txt", "newer")
    with pytest.raises(InputError, match="changed while"):
        list(read_documents(split.pieces, corpus.reading))


def test_one_large_file_and_many_small_ones_give_even_splits(save, tmp_path):
    large = save("large.txt.gz", gzip.compress(os.urandom(25_000).hex("\n", 25).encode()))
    for number in range(200):
        save(f"small/{number}.txt", "words " * 20)
    for path in large, tmp_path / "small":
        corpus = find_corpus([str(path)], InputOptions(unit="line"))
        *weights, _ = [split.weight for split in plan_splits(corpus, 5000, str(tmp_path / "cuts"))]
        assert len(weights) >= 9 and all(4500 < weight < 5500 for weight in weights)


@pytest.mark.parametrize(
    ("name", "top", "filler", "options"),
    [
        ("x.txt", "", "a", {"unit": "line"}),
        ("x.txt", "", "a\n", {"unit": "paragraph"}),
        ("x.jsonl", '{"text": "', "a", {}),
        ("x.csv", 'text\n"', "a\n", {}),
        ("x.conllu", "# newdoc\n", conllu_sentence("a") + "\n", {}),
        ("x.xml", "<corpus>\n<text>\n", "<wf/>\n", {}),
    ],
)
def test_a_record_past_the_limit_is_refused_before_it_is_held(
    save, monkeypatch, name, top, filler, options
):
    for module in lines, delimited, conllu, xml:
        monkeypatch.setattr(module, "MAX_RECORD_CHARACTERS", 1000)
    monkeypatch.setattr(delimited, "TOP_ROWS", 3)
    path = save(
        f"{name}.gz", gzip.compress((top + filler * (8_000_000 // len(filler))).encode(), 1)
    )
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="a record of over 1,000 characters"):
            items(path, 100, **options)
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


def test_reading_carries_on_after_a_line_past_the_limit(save, monkeypatch):
    monkeypatch.setattr(lines, "MAX_RECORD_CHARACTERS", 10)
    first, reject, last = read(save("x.txt", f"a\n{'é' * 50}\nc"), unit="line", on_error="skip")
    assert (first, reject.line, last) == (("x.txt:1", "a"), 2, ("x.txt:3", "c"))


def test_a_document_past_the_limit_names_the_cure(save):
    path = save("x.txt.zst", zstandard.compress(b"a " * MAX_DOCUMENT_CHARACTERS))
    with pytest.raises(InputError, match="--unit paragraph"):
        read(path)


@given(
    texts=st.lists(
        st.text(st.sampled_from('a é"\\,;\t\r\n\u2028\x85😀') | st.characters(codec="utf-8")),
        max_size=6,
    ),
    name=st.sampled_from(["x.csv", "x.jsonl", "x.csv.gz", "x.jsonl.zst"]),
    size=st.integers(1, 60),
)
def test_any_text_comes_back_as_it_was_written_however_the_file_is_cut(texts, name, size):
    texts = [text.replace("\ufeff", "") if "csv" in name else text for text in texts]
    documents = [(str(number), text) for number, text in enumerate(texts)]
    stream = io.StringIO()
    if "csv" in name:
        csv.writer(stream).writerows([("id", "text"), *documents])
    else:
        stream.writelines(
            json.dumps({"id": i, "text": t}, ensure_ascii=False) + "\n" for i, t in documents
        )
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(streams, "CHUNK_BYTES", 37)
        path = Path(folder, name)
        path.write_bytes(COMPRESS.get(path.suffix[1:], bytes)(stream.getvalue().encode()))
        assert [(item.id, item.text) for item in items(path, size)] == documents


@given(
    parts=st.lists(st.sampled_from([*"aé \n\n\x1c\x85\ufeff\0", "\r\n", "\udcff", "bb\n"])),
    size=st.integers(1, 12),
    block=st.integers(1, 20),
)
def test_cutting_blocks_of_bytes_gives_the_pieces_of_cutting_records(parts, size, block):
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(line_cuts, "_BLOCK_BYTES", block)
        Path(folder, "x.txt").write_bytes("".join(parts).encode(errors="surrogateescape"))
        corpus = find_corpus([folder], InputOptions(unit="line"))
        quick = line_cuts.cut_lines(corpus.files[0], size, 1000, None)
        plain = open_format(corpus.files[0], corpus.reading)._cut_records(size, None)
    assert [p._replace(digest=None) for p in quick] == [p._replace(digest=None) for p in plain]
