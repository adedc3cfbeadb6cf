"""The report: what it says, and how it behaves in Chromium."""

from collections import Counter

import pytest
from lxml import html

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
    return [word.get("data-lemma") for word in select(path, "word", section)]


@pytest.fixture
def page(browser, page_path):
    """The open page. It must ask for nothing but itself, and log no error."""
    events = []
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(error))
        page.goto(page_path.as_uri())
        yield page
    assert events == [page_path.as_uri()]


def test_corpus_text_is_shown_as_it_is(page):
    assert page.text_content(".passage") == LONG_TEXT
    assert page.text_content("#sample h3") == "<img src=x>"
    assert page.locator("img").count() == 0 and page.locator("script").count() == 1
    assert page.title() == "Senses in out"


def test_hover_and_focus_show_the_sense(page, out):
    rows, tip = read_rows(out), page.locator("#tip")
    assert tip.is_hidden()
    page.locator(".tag", has_text="geese").hover()
    assert tip.is_visible() and "web-footed" in tip.inner_text()
    page.mouse.move(0, 0)
    assert tip.is_hidden()
    page.focus("nav a:last-child")
    for key, row in [("Tab", 0), ("ArrowRight", 1), ("End", -1), ("ArrowLeft", -2)]:
        page.keyboard.press(key)
        assert tip.is_visible() and rows[row]["sense_key"] in tip.inner_text()
        assert f"confidence {rows[row]['confidence']:.2f}" in tip.inner_text()
    page.keyboard.press("Escape")
    assert tip.is_hidden()
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.id") == "search"


def test_words_are_found_and_opened_by_keyboard(page):
    shown = page.locator("#words .word:visible")
    page.fill("#search", "Goo")
    assert shown.count() == 1 and not shown.locator(".line").is_visible()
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
        assert f"({counts[key]})" in sense.find_class("shares")[0].text_content()
        assert len(sense.find_class("line")) == min(counts[key], 3)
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
    differences = dict(zip(lemmas(path, "differences"), notes, strict=True))
    assert differences["bank"] == f"{distance:.0%} apart" and "goose" not in differences
    assert lemmas(path, "words") == ["money", "bank"]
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
