"""The report: what it says, and how it behaves in Chromium."""

import contextlib
import io
from collections import Counter
from urllib.parse import unquote

import pyarrow.parquet as pq
import pytest
from lxml import html
from playwright.sync_api import expect
from pypdf import PdfReader

from sensebeam.explore.company import collocates
from sensebeam.explore.output import open_output
from sensebeam.explore.plot import COLOURS
from sensebeam.explore.rates import rates
from sensebeam.resources.output.options import OutputOptions
from tests.corpora import read_rows
from tests.tagged_outputs import RECORDS, TEXTS, tagged

# With more words than the page lists at first.
LONG_TEXT = " ".join(
    [*TEXTS, "Old farmers sell cheap fruit, and young children carry heavy boxes."]
)
RIVERS = "She sat on the muddy bank of the river. The geese flew away."
LOANS = "The bank lent money to a bank and raised its interest rates. The geese flew away."


@pytest.fixture(scope="module")
def write(cli, home, tmp_path_factory):
    def run(*arguments):
        path = tmp_path_factory.mktemp("page") / "report.html"
        result = cli("report", *arguments, "--output", path, "--home", home.path)
        assert result.exit_code == 0, result.output
        return path

    return run


@pytest.fixture(scope="module")
def out(home, tmp_path_factory):
    records = [{"id": "<img src=x>", "text": LONG_TEXT}]
    return tagged(home, tmp_path_factory.mktemp("report"), records)


@pytest.fixture(scope="module")
def page_path(write, out):
    return write(out)


def select(path, name, section=None):
    within = f"//section[@id='{section}']" if section else ""
    return html.parse(path).xpath(f"{within}//*[contains(concat(' ', @class, ' '), ' {name} ')]")


def lemmas(path, section):
    return [name.findtext("b") for name in select(path, "name", section)]


@contextlib.contextmanager
def opened(browser, path, fragment=""):
    """The page must ask for nothing but itself, and log no error."""
    events = []
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(error))
        page.goto(path.as_uri() + fragment)
        yield page
    assert events == [path.as_uri()]


@pytest.fixture
def page(browser, page_path):
    with opened(browser, page_path) as page:
        yield page


def test_corpus_text_is_shown_as_it_is(page):
    assert page.text_content(".passage") == LONG_TEXT
    assert page.text_content("#sample h4") == "<img src=x>"
    assert page.locator("img").count() == 0 and page.locator("script").count() == 2
    assert page.title() == "Senses in out"


def test_hover_and_focus_show_the_sense(page, out):
    rows, tip = read_rows(out), page.locator("#tip")
    assert tip.is_hidden()
    page.locator(".tag", has_text="geese").hover()
    assert tip.is_visible() and "web-footed" in tip.inner_text()
    page.mouse.move(0, 0)
    assert tip.is_hidden()
    page.focus("#more")
    for key, row in [("Tab", 0), ("ArrowRight", 1), ("End", -1), ("ArrowLeft", -2)]:
        page.keyboard.press(key)
        assert tip.is_visible() and rows[row]["sense_key"] in tip.inner_text()
        assert f"confidence {rows[row]['confidence']:.2f}" in tip.inner_text()
    page.keyboard.press("Escape")
    assert tip.is_hidden()
    page.keyboard.press("Enter")
    expect(page.locator(".word[open]")).to_have_id(f"{rows[-2]['lemma']}.{rows[-2]['pos']}")


def test_words_are_found_and_opened_by_keyboard(page):
    shown = page.locator("#words .word:visible")
    page.fill("#search", "Goo")
    assert shown.count() == 1 and not shown.locator(".use").is_visible()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert shown.locator(".line mark").is_visible()
    assert shown.locator(".line .right").inner_text().startswith("geese flew away.")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.fill("#search", "")
    before = shown.count()
    page.click("#more")
    assert before < shown.count() == page.locator("#words .word").count()


@pytest.mark.parametrize("writing", [OutputOptions(), OutputOptions("jsonl", with_text=True)])
def test_words_and_doubts_equal_a_plain_count(write, home, tmp_path, writing):
    rows = read_rows(tagged(home, tmp_path / "plain"))
    path = write(tagged(home, tmp_path / "ranked", writing=writing, split_bytes=150, top_k=2))
    counts = Counter(row["sense_key"] for row in rows)
    senses = {sense.findtext(".//code").split()[0]: sense for sense in select(path, "sense")}
    assert senses.keys() == counts.keys()
    for key, sense in senses.items():
        assert f"({counts[key]} of " in sense.find_class("shares")[0].text_content()
        assert len(sense.find_class("use")) == min(counts[key], 3)
    least = {
        (row["lemma"], row["pos"]): row for row in sorted(rows, key=lambda r: -r["confidence"])
    }
    doubts = sorted(row["confidence"] for row in least.values() if row["confidence"] < 1)
    assert [each.text for each in select(path, "confidence")] == [f"{c:.2f}" for c in doubts]
    passages = [passage.text_content() for passage in select(path, "passage")]
    assert passages[0] == RECORDS[0]["text"] and set(passages) <= set(TEXTS)


def test_two_outputs_give_the_words_that_differ(write, home, tmp_path):
    first = tagged(home, tmp_path / "a", [{"text": RIVERS}] * 9, split_bytes=9999)
    second = tagged(
        home, tmp_path / "b", [{"text": LOANS}] * 9 + [{"text": RIVERS}], split_bytes=9999
    )
    path = write(first, second, "--top", 1, "--word", "money")
    a, b = (
        Counter(row["sense_key"] for row in read_rows(out) if row["lemma"] == "bank")
        for out in (first, second)
    )
    distance = sum(abs(a[key] / a.total() - b[key] / b.total()) for key in a | b) / 2
    notes = [note.text for note in select(path, "note", "differences")]
    differences = dict(zip(lemmas(path, "differences"), notes[1:], strict=True))
    assert differences["bank"] == f"{distance:.0%}" and "goose" not in differences
    assert lemmas(path, "words")[:2] == ["money", "bank"]
    for row in select(path, "row", "differences")[1:3], select(path, "shares")[:2]:
        assert [each.findtext("b") for each in row] == ["a/out", "b/out"]
    assert html.parse(path).findtext(".//h1") == "Senses in a/out and b/out"
    assert lemmas(write(first, first), "differences") == []


def test_a_report_needs_neither_confidence_nor_input(write, home, tmp_path):
    out = tagged(home, tmp_path, method="first-sense")
    assert select(write(out), "passage")
    (tmp_path / "corpus.jsonl").unlink()
    path = write(out)
    assert "changed or gone" in select(path, "warning")[0].text
    assert "no confidence" in select(path, "empty", "doubts")[0].text
    assert "goose" in lemmas(path, "words") and not select(path, "passage")


def test_the_page_is_kept_out_of_the_output(cli, home, out):
    result = cli("report", out, "--output", out / "report.html", "--home", home.path)
    assert result.exit_code == 1 and not (out / "report.html").exists()


@pytest.fixture(scope="module")
def dated(home, tmp_path_factory):
    """Over 40 years, "tax" rises and "bank" changes its sense. "Zebra" comes once, far in."""
    records = [
        {
            "text": (RIVERS if n < 20 else LOANS + " The new tax pays for health-care.")
            + " The geese flew away." * 30 * (n == 0)
            + " Zebras graze." * (n == 30),
            "party": "ab"[n % 2],
            "date": f"{1980 + n}-05-01",
        }
        for n in range(40)
    ]
    folder = tmp_path_factory.mktemp("dated")
    return tagged(home, folder, records, ("party", "date"), split_bytes=9999)


@pytest.fixture(scope="module")
def dated_page(write, dated):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sensebeam.explore.survey._PASSAGES", 1)
        patch.setattr("sensebeam.explore.survey._doubts", lambda output: {})
        return write(dated, "--top", 2, "--word", "health care,tax,bank")


def test_trends_and_collocates_are_those_of_counts(home, dated, dated_page):
    with open_output(dated, home.path) as output:
        taxes = rates(output, by="date:5", words="tax").to_pylist()
        near = collocates(output, "tax").to_pylist()
    tax = html.parse(dated_page).getroot().get_element_by_id("tax.n")
    assert [dot.text_content() for dot in tax.iter("circle")] == [
        f"{row['date']}: {row['per_million']:,g} ({row['count']})" for row in taxes
    ]
    assert f"by date: rate p = {taxes[0]['p']:.3f}" in tax.text_content()
    assert [each.text_content() for each in tax.find_class("collocates")[0].iter("span")] == [
        f"{row['collocate'].replace('_', ' ')} {row['count']}, {row['log_dice']:.1f}"
        for row in near
    ]
    changed, shifted = (
        [card.findtext("a/b") for card in cards.find_class("change")]
        for cards in select(dated_page, "changes")
    )
    # The geese of one long text make no trend.
    assert "bank" in changed and "goose" not in changed and shifted == ["bank"]


def test_the_field_of_the_trends_can_be_chosen(cli, write, home, dated, out, tmp_path):
    path = write(out, dated, "--by", "Party")
    lacking, *others = (each.text_content() for each in select(path, "empty", "trends"))
    assert "There is no trend" in lacking and others == ["None differs by more than chance."] * 2
    assert {"a", "b", "party"} < {each.text for each in html.parse(path).iter("text")}
    for field, message in ("doc_id", "2 to 24 groups, and this gives 40"), ("x", "no such column"):
        result = cli("report", dated, "--by", field, "-o", tmp_path / "a", "--home", home.path)
        assert message in result.stderr


def test_the_search_says_what_it_finds_and_what_is_left_off(browser, dated_page):
    with opened(browser, dated_page) as page:
        for query, first, note in [
            ("GEESE", "goose.n", "Showing 1 of 1"),
            ("flown", "fly.v", "Showing"),  # a form that the corpus lacks
            ("health-care", "health_care.n", "Showing 1 of 1"),
            ("healthcare", "health_care.n", "Showing 1 of 1"),
            ("tax%1:21:00::", "tax.n", "Showing 1 of 1"),
            ("goose.n.01", "goose.n", "Showing 1 of 1"),
            ("tax%2:40:00::", "tax.n", "No sense in the corpus is named"),
            ("zebras", None, "left off this page: zebra (noun, 1 use in out)"),
            ("zebra%1:05:00::", None, "--word zebra"),
            ("<b>giraffe", None, "“<b>giraffe” is not in the corpus"),
            ("web-footed", None, "This page shows it under: goose noun"),
        ]:
            page.fill("#search", query)
            shown = page.eval_on_selector_all(".word:not([hidden])", "all => all.map(e => e.id)")
            assert shown[:1] == [first] * bool(first) and note in page.inner_text("#found"), query
        page.click("#found a")
        expect(page.locator(".word[open]")).to_have_id("goose.n")


def test_a_word_has_a_link_of_its_own(browser, page_path):
    last = select(page_path, "word")[-1]  # which is hidden at first
    with opened(browser, page_path, last.find_class("own")[0][0].get("href")) as page:
        expect(page.locator(".word[open]")).to_have_id(last.get("id"))
        expect(page.locator(".word[open] .gloss").first).to_be_in_viewport()
        page.evaluate("location.hash = 'giraffe.n'")
        expect(page.locator("#found")).to_contain_text("“giraffe” is not in the corpus")
    root = html.parse(page_path).getroot()
    assert {unquote(href[1:]) for href in root.xpath("//@href")} <= set(root.xpath("//@id"))


def test_the_page_prints_with_its_bars(browser, page_path):
    with opened(browser, page_path, "#goose.n") as page:
        page.emulate_media(color_scheme="dark")
        page.click("#more")
        sheets = PdfReader(io.BytesIO(page.pdf(format="A5"))).pages  # backgrounds are off
    fills = Counter(
        "#" + bytes(round(255 * part) for part in colour).hex()
        for sheet in sheets
        for colour, operator in sheet.get_contents().operations
        if operator == b"rg"
    )
    assert fills[COLOURS[0]] >= 2 * len(select(page_path, "word"))  # a bar, and its gloss's mark
    assert "#1d2128" not in fills
    texts = [" ".join(sheet.extract_text().split()) for sheet in sheets]
    assert sum("Share of each sense" in text for text in texts) > 1
    assert "goose%1:05:00::" in "".join(texts) and "Find a word" not in "".join(texts)


def test_only_all_is_a_hundred_percent(write, home, tmp_path):
    records = [{"text": RIVERS}] * 250 + [{"text": "The bank lent money."}]
    path = write(tagged(home, tmp_path, records, split_bytes=99_999))
    bank = html.parse(path).getroot().get_element_by_id("bank.n")
    assert [each.findtext("b") for each in bank.find_class("shares")] == [">99%", "<1%"]


def test_collocates_come_from_a_sample_or_not_at_all(write, home, tmp_path, monkeypatch):
    monkeypatch.setattr("sensebeam.explore.survey._COLLOCATE_TAGS", 1)
    out = tagged(home, tmp_path, [{"text": RIVERS}] * 9, split_bytes=300, method="first-sense")
    sample, page = pq.read_metadata(min(out.glob("part-*"))).num_rows, write(out)
    assert sample < len(read_rows(out)) and select(page, "collocates")
    assert f"counted in a sample of {sample} tags" in page.read_text()
    writing = OutputOptions(lemmas=("bank",))
    page = write(tagged(home, tmp_path / "some", writing=writing, method="first-sense"))
    assert lemmas(page, "words") == ["bank"] and not select(page, "collocates")
