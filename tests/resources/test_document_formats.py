"""Markup, office files, subtitles, JSON in any layout, archives, and fields from a file's path."""

import datetime
import gzip
import io
import json
import tracemalloc
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from sensebeam.errors import InputError, SensebeamError
from sensebeam.resources.corpus import archives, markup
from sensebeam.resources.corpus.files import find_corpus
from sensebeam.resources.corpus.formats import json as any_json
from sensebeam.resources.corpus.input_format import FilePiece
from sensebeam.resources.corpus.options import InputOptions
from sensebeam.resources.corpus.reader import read_documents
from tests.saved_files import docx, in_every_format, pdf, read, tarred, xlsx, zipped

PAGE = """<!doctype html><html lang="en"><head><title>Tab</title><meta name="author" content="Ann">
<style>p {}</style><script>let a = "<p>no</p>"</script></head><body><h1>Caf&eacute;</h1><!-- no -->
<p>Un<b>believ</b>able,
   she <i>said</i>.<br>Next<br> <br>Far<span hidden>no</span><p style="display: none">no
<ul><li>One<li>Two</ul><pre>a  b
c</pre></body></html>End"""
TEI = """<teiCorpus xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><title>All</title></teiHeader>
<TEI xml:id="a"><teiHeader><title>The
 Ferry</title><author>Ann</author><publicationStmt><date when="2021"/></publicationStmt>
<sourceDesc><date>1865</date></sourceDesc></teiHeader>
<text><div type="chapter" n="1"><head>Dawn</head>
<p>The <hi>mud</hi>dy<note>no</note> <choice><sic>bnak</sic><corr>bank</corr></choice> sub
  <lb break="no"/>sided<lb/>fast.</p><div type="chapter"><l>One</l> <l>Two</l></div></div>
</text></TEI><TEI><text><div type="notes"><p>Last.</p></div></text></TEI></teiCorpus>"""
CHAPTER = "Dawn\n\nThe muddy bank subsided fast.\n\nOne\nTwo"
SRT = "1\n00:00:01,000 --> 00:00:03,000\n{\\an8}<i>Go &amp;\nsee</i>\n\n2\n0:04,0 --> 0:05,0\n42\n"
VTT = """WEBVTT Kind: captions

NOTE no

intro
00:01.000 --> 00:03.000 align:start
<v Ann>Go &amp;
see

00:04.000 --> 00:05.000
42
"""
WIKI = (
    '<doc id="1" url="u" title="A "B" &amp; C">\nA\n\nR&amp;D.\n</doc>\n<doc id="2">\nB\n</doc>\n'
)
NUMBERED = {"header": False, "id_field": "1", "text_field": "2"}
OBJECTS = [{"id": "a", "text": "The café, [at] last."}, {"id": "b", "text": 'Say "no"\n\\ C:\\x'}]
CLEAN = [(each["id"], each["text"]) for each in OBJECTS]
SPARK = 'a,"The café, [at] last."\nb,"Say \\"no\\"\n\\\\ C:\\x"\n'
FILES = in_every_format(["The muddy bank subsided."] * 9)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("name", "content", "options", "expected"),
    [
        (
            "X.HTM",
            PAGE,
            {"keep": ("title", "author")},
            [
                (
                    "X.HTM",
                    "Café\n\nUnbelievable, she said.\nNext\n\nFar\n\nOne\n\nTwo\n\na  b\nc\n\nEnd",
                    *("Tab", "Ann"),
                )
            ],
        ),
        (
            "x.xml",
            TEI,
            {"keep": ("title", "author", "date")},
            [("a", CHAPTER, "The Ferry", "Ann", "1865"), ("x.xml:2", "Last.", "All", None, None)],
        ),
        ("x.xml", "<r><x>A<y>b</y></x><x><i>c</i><i>d</i></x></r>", {}, [("x.xml", "A b\n\nc d")]),
        ("x.srt", SRT, {}, [("x.srt", "Go &\nsee\n42")]),
        ("x.vtt", VTT, {}, [("x.vtt", "Go &\nsee\n42")]),
        (
            "wiki_00",
            WIKI,
            {"keep": ("title",)},
            [("1", "A\n\nR&D.", 'A "B" & C'), ("2", "B", None)],
        ),
        ("wiki_00", "\n".join(map(json.dumps, OBJECTS)), {}, CLEAN),
        ("x.json", json.dumps(OBJECTS), {}, CLEAN),
        ("x.json", json.dumps(OBJECTS, indent=2), {}, CLEAN),
        ("x.json", "\n".join(json.dumps(each, indent=2) for each in OBJECTS), {}, CLEAN),
        ("x.jsonl", r'{"id": "\udc00", "text": "a\ud83d"}', {}, [("\ufffd", "a\ufffd")]),
        (
            "x.csv",
            'a;"x, y"\nb;text\n',
            {"columns": ("id", "text")},
            [("a", "x, y"), ("b", "text")],
        ),
        ("x.csv", '1,"x; y"\n2,z\n', NUMBERED, [("1", "x; y"), ("2", "z")]),
        ("x.csv", "1;2\nb;x, y, z\n", NUMBERED, [("1", "2"), ("b", "x, y, z")]),
        ("x.tsv", "a\tx, y, z\n", NUMBERED, [("a", "x, y, z")]),
        ("x.csv", 'x; y\n"a, b"\n', {"header": False}, [("x.csv:1", "x; y"), ("x.csv:2", "a, b")]),
        ("x.csv", "ID,Text\na,x\n", {"columns": ("id", "text")}, [("a", "x")]),
        (
            "x.cupt",
            "# global.columns = FORM ID MWE\nGo\t1\t*\non\t2\t*\n",
            {},
            [("x.cupt:1", "Go on")],
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_the_text_however_it_is_saved(save, encoding, ending, name, content, options, expected):
    assert read(save(name, content.replace("\n", ending).encode(encoding)), **options) == expected


def test_declared_and_given_encodings(save):
    page = '<meta charset="ISO-8859-1"><p>Café’s'
    for encoding in ("cp1252", "utf-8"):
        assert read(save("x.html", page.encode(encoding))) == [("x.html", "Café’s")]
    path = save("x.xml", "<a>Café’s</a>".encode("cp1252"))
    assert read(path, encoding="cp1252") == [("x.xml", "Café’s")]


def test_sparks_backslashes(save):
    path = save("x.csv", "id,text\n" + SPARK)
    assert read(path, backslashes=True) == CLEAN
    with pytest.raises(InputError, match="--backslashes"):
        read(path)


@pytest.mark.parametrize(
    "select",
    ["//div[@type='chapter']", "/teiCorpus/TEI//tei:div[@n]", "div[head]", "(//text/*)[1]"],
)
def test_select_streamed_or_not_gives_the_outermost_matches(save, select):
    found = read(save("x.xml", TEI), select=select, keep=("n", "head", "author"))
    assert found == [("x.xml:1", CHAPTER, "1", "Dawn", "Ann")]


def test_a_wrong_select_is_named(save):
    causes = {
        "//x": "no element that",
        "/TEI": "no element",
        "//p[": "no XPath",
        "//@n": "gives text",
    }
    for select, cause in causes.items():
        with pytest.raises(SensebeamError, match=cause):
            read(save("x.xml", TEI), select=select)
    with pytest.raises(SensebeamError, match="--select is for XML"):
        read(save("x.html", PAGE), select="//p")


def test_xml_is_streamed_so_only_one_document_counts_towards_the_limit(save, monkeypatch):
    monkeypatch.setattr(markup, "MAX_ELEMENTS", 10)
    path = save("x.xml", "<a>" + "<b><c>Word</c></b>" * 50 + "</a>")
    assert len(read(path, select="b")) == 50
    with pytest.raises(InputError, match="over 10 elements"):
        read(path)


@pytest.mark.parametrize(("name", "content"), [("x.html", PAGE[:-17]), ("x.xml", TEI)])
def test_each_run_of_text_is_traced_to_its_element(save, name, content):
    corpus = find_corpus([str(save(name, content))], InputOptions())
    parse = etree.HTML if name == "x.html" else etree.XML
    root = parse(content.replace("xmlns=", "a="))
    for document in read_documents([FilePiece(corpus.files[0], 0)], corpus.reading, traces=True):
        starts = [start for start, _ in document.elements]
        assert starts[0] == 0
        for (start, path), end in zip(document.elements, [*starts[1:], None], strict=True):
            own = [run.split() for run in root.xpath(f"{path}/text()")]
            assert document.text[start:end].split() in own


def test_docx_has_its_changes_accepted(save):
    body = """<p><pPr><tabs><tab/></tabs></pPr><r><t>Un</t></r><ins><r><t>told</t><tab/></r></ins>
        <del><r><delText>no</delText><br/></r></del><r><instrText>no</instrText><t>tale</t></r></p>
        <tbl><tr><tc><p><r><t>Cell</t></r></p></tc></tr></tbl>"""
    assert read(save("x.docx", docx(body))) == [("x.docx", "Untold\ttale\n\nCell")]


def test_pdf_joins_a_divided_word_and_refuses_a_scan(save):
    assert (
        read(save("x.pdf", pdf(["It sub-", "sided in"], ["May."])))[0][1] == "It subsided in\nMay."
    )
    with pytest.raises(InputError, match=r"x\.pdf: .* a scan"):
        read(save("x.pdf", pdf(["Cover"], [], [])))
    whole = pdf(["It subsided."] * 5, ["More."])
    start = whole.index(b"stream\n") + 20
    with pytest.raises(InputError, match="damaged"):
        read(save("x.pdf", whole[:start] + b"\xff" * 8 + whole[start + 8 :]))


@pytest.mark.parametrize("options", [{}, {"columns": ("id", "text")}, NUMBERED])
@pytest.mark.parametrize("title", ["Survey", "Text"])
def test_a_padded_title_is_no_document_in_csv_or_xlsx(save, title, options):
    headers = [[]] if options == NUMBERED else [[["ID", "Text"]], *[[]] * bool(options)]
    for header in headers:
        rows = [[title, ""], ["May", ""], *header, ["a", "One"], ["b", ""]]
        files = {"x.csv": "".join(";".join(row) + "\n" for row in rows), "x.xlsx": xlsx(A=rows)}
        for name, content in files.items():
            assert read(save(name, content), **options) == [("a", "One"), ("b", "")]
    first = read(save("x.csv", "One,\nTwo,b\n"), columns=("text", "label"))[0]
    assert first == ("x.csv:1", "One")


def test_xlsx_under_a_title_and_over_several_sheets(save):
    day = datetime.datetime(2020, 1, 2)
    first = [["Text"], [], [None, "ID", "Text ", "day"], [None, 7, "One", day], [], [None, 8]]
    path = save("x.xlsx", xlsx(A=first, Notes=[["By", "Ann"]], B=[["day", "text"], [None, 42]]))
    assert read(path, keep=("day", "sheet")) == [
        ("7", "One", "2020-01-02", "A"),
        ("8", "", "", "A"),
        ("x.xlsx:3", "42", "", "B"),
    ]
    path = save("x.xlsx", xlsx(A=[["a", "One"], ["b", "text"]]))
    assert read(path, columns=("id", "text")) == [("a", "One"), ("b", "text")]
    assert read(path, **NUMBERED) == [("a", "One"), ("b", "text")]
    with pytest.raises(InputError, match="only 'a', 'One'"):
        read(path)


@given(st.lists(st.text(), max_size=4), st.integers(1, 30), st.sampled_from([None, 1]))
def test_json_is_the_same_wherever_a_block_ends(tmp_path_factory, texts, block, indent):
    path = tmp_path_factory.getbasetemp() / "blocks.json"
    objects = [{"n": [-1.5e10, True, None], "text": text} for text in texts]
    path.write_text(json.dumps(objects, indent=indent))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(any_json, "_BLOCK", block)
        assert [text for _, text in read(path)] == texts


@pytest.mark.parametrize(
    ("name", "content", "line", "cause"),
    [
        *((name, FILES[name][:-30], None, "damaged") for name in ("x.docx", "x.xlsx", "x.pdf")),
        ("x.xlsx", FILES["x.docx"], None, "not XLSX"),
        ("x.docx", FILES["x.xlsx"], None, "not DOCX"),
        ("x.docx", docx("<p>"), None, "not well-formed"),
        ("x.xml", "<a>\nOne", 2, "not well-formed"),
        ("x.html", b"<p>\ncaf\xe9", 2, "not valid UTF-8"),
        ("x.html", "<b>" * 3000 + "Deep", 1, "cannot be read whole"),
        ("x.srt", "Plain words", 1, "not subtitles"),
        ("x.srt", SRT.replace("0:05,0", "soon"), 7, "times"),
        ("wiki_00", WIKI[:-7], 6, "cut short"),
        ("wiki.txt", WIKI, 1, "--input-format wiki"),
        ("x.json", '[\n{"text": "a"},\n', 3, "cut short"),
        ("x.json", '[{"text": "a"},\n{"text" "b"}' + " " * 20 + "]", 2, "not valid JSON"),
        ("x.json", '[{"text": "a"},\n7]', 2, "not a JSON object"),
        ("x.csv", "1,Boats\n", 1, "--columns"),
        (
            "x.conllu",
            "1\ta" + "\t_" * 9 + "\n2\tb" + "\t_" * 8,
            2,
            "10 columns, where CoNLL-U has 11",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_a_damaged_file_is_one_error_or_one_reject(save, name, content, line, cause):
    with pytest.raises(InputError, match=cause) as raised:
        read(path := save(name, content))
    assert (raised.value.path, raised.value.line) == (str(path), line)
    assert sum(hasattr(item, "cause") for item in read(path, on_error="skip")) == 1


def test_no_outside_file_is_read_and_no_entity_multiplies(save):
    other = save("other", '<!ENTITY e "hidden">').as_uri()
    laughs = "".join(f'<!ENTITY e{n} "{f"&e{n + 1};" * 10}">' for n in range(12))
    doctypes = [
        f'<!DOCTYPE a [<!ENTITY e SYSTEM "{other}">]>',
        f'<!DOCTYPE a SYSTEM "{other}">',
        f'<!DOCTYPE a [<!ENTITY % p SYSTEM "{other}"> %p;]>',
        f'<!DOCTYPE a [<!ENTITY e "&e0;">{laughs}<!ENTITY e12 "ha">]>',
    ]
    with zipfile.ZipFile(io.BytesIO(xlsx(A=[["text"], ["WORD"]]))) as book:
        parts = {name: book.read(name).decode() for name in book.namelist()}
    for doctype in doctypes:
        sheets = {n: doctype + p.replace("WORD", "&e;") for n, p in parts.items() if "WORD" in p}
        files = {"x.xml": f"{doctype}<a>&e;</a>", "x.docx": docx("<t>&e;</t>", doctype)}
        for name, content in (files | {"x.xlsx": zipped(parts | sheets)}).items():
            with pytest.raises(InputError):
                read(save(name, content))
        assert read(save("x.html", f"{doctype}<p>&e;"))[0][1].endswith("&e;")
    include = f'<i:include xmlns:i="http://www.w3.org/2001/XInclude" parse="text" href="{other}"/>'
    assert read(save("x.xml", f"<a>Own{include}</a>")) == [("x.xml", "Own")]


@pytest.mark.parametrize("in_memory", [0, 1 << 20])
@pytest.mark.parametrize("name", ["c.zip", "c.tar", "c.TAR.GZ"])
def test_an_archive_reads_as_its_folder_does(save, tmp_path, monkeypatch, name, in_memory):
    monkeypatch.setattr(archives, "_IN_MEMORY", in_memory)
    pq.write_table(pa.table({"text": ["a", "b"]}), table := io.BytesIO())
    members = {f"sub/{n}": c for n, c in FILES.items() if not archives.is_archive(n)}
    members |= {"t.csv.gz": gzip.compress(b"text\nOne\nTwo\nThree\n"), "t.pq": table.getvalue()}
    members = dict(sorted(members.items()))
    for member, content in members.items():
        save(f"folder/{member}", content)
    members |= {"README": "no", "logo.png": "no", "__MACOSX/x.txt": "no", "._x.txt": "no"}
    path = save(name, zipped(members) if name == "c.zip" else tarred(members, name[6:].lower()))
    found = [(doc_id.removeprefix(f"{name}/"), text) for doc_id, text in read(path)]
    assert found == read(tmp_path / "folder")
    left_out = find_corpus([str(path)], InputOptions()).left_out
    assert left_out == tuple(f"{name}/{each}" for each in ("README", "__MACOSX/", "logo.png"))


def test_archives_past_a_limit_or_damaged_are_refused_in_little_memory(save, monkeypatch):
    monkeypatch.setattr(archives, "_ANY_EXPANSION_BYTES", 1 << 20)
    monkeypatch.setattr(archives, "MAX_MEMBERS", 3)
    bomb, two = {"x.txt": bytes(8 << 20)}, tarred({"a.txt": "One", "b.txt": "Two"})
    cases = [
        *((name, zipped(bomb), "expands over 200") for name in ("x.zip", "x.docx", "x.xlsx")),
        ("x.tgz", tarred(bomb, "gz"), "expands over 200"),
        ("x.tar", tarred(dict.fromkeys("abcd", "")), "over 3 members"),
        ("x.zip", zipped({"y.zip": FILES["x.zip"]}), "archive in an archive"),
        ("x.zip", zipped({"x.txt": "a"}, zipfile.ZIP_BZIP2), "deflate"),
        ("x.zip", FILES["x.zip"][:-9], "cut short"),
        ("x.zip", zipped({"x.txt": "One"}, zipfile.ZIP_STORED).replace(b"One", b"Two"), "CRC"),
        ("x.tgz", FILES["x.tgz"][:-4], "cut short"),
        ("x.tar", two[:1024], "cut short"),
        ("x.tar", two.replace(b"b.txt", b"c.txt"), "damaged"),
        ("x.tar", two + two, "more follows"),
    ]
    for name, content, cause in cases:
        path = save(name, content)
        tracemalloc.start()
        try:
            with pytest.raises(InputError, match=cause):
                read(path)
            assert tracemalloc.get_traced_memory()[1] < 4 << 20
        finally:
            tracemalloc.stop()


def test_fields_from_a_path_are_kept_fields(save, tmp_path):
    save("in/place=New%20York/1789-G-Washington.txt", "One")
    save("in/place=x/1793-Adams.txt.gz", gzip.compress(b"Two"))
    found = read(tmp_path / "in", path_fields="{year:int}-{who}.txt", keep=("place",))
    assert [each[2:] for each in found] == [
        ("New York", 1789, "G-Washington"),
        ("x", 1793, "Adams"),
    ]
    with pytest.raises(InputError, match="does not fit --path-fields"):
        read(tmp_path / "in", path_fields="{year}_{who}.txt")
    save("parts/year=2020/a.csv", "text\nOne\n"), save("parts/year=0/b.csv", "text,year\nTwo,7\n")
    assert [each[2] for each in read(tmp_path / "parts", keep=("year:int",))] == [7, 2020]
