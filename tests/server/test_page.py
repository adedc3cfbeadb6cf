"""The page, in Chromium."""

import pytest
from playwright.sync_api import expect

import sensebeam
from sensebeam.server import limits
from tests.servers import serving

MARKUP = '<img src=x onerror="document.title=1"> <script>document.title=1</script> &amp; </div>'
TEXT = f"""👨‍👩‍👧 We fished from the <b>muddy</b> bank.
{MARKUP}

🐟 She gave the plan up. Potato chips!"""

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def tagger(home):
    return sensebeam.load(home=home.path, top_k=2, parts=True)  # so that rows overlap


@pytest.fixture(scope="module")
def client(tagger):
    with serving(tagger) as client:
        yield client


@pytest.fixture
def page(browser, client):
    """The open page. It must ask only its own server, and log no error."""
    urls, errors = set(), []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("request", lambda request: urls.add(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(client.url)
        yield page
    assert urls <= {f"{client.url}/{path}" for path in ("", "tag", "at")}
    assert errors == []


def word(page, text):
    return page.locator("#words").get_by_text(text, exact=True)


def test_markup_and_emoji_stay_text_and_pointing_shows_senses(page, tagger):
    page.get_by_label("Your text").fill(TEXT)
    words = [each.text for each in tagger.tag(TEXT) if each.rank == 1 and not each.part_of]
    expect(page.locator(".tagged")).to_have_text(words)
    assert page.locator("#words").text_content() == TEXT
    assert (page.locator("#words :not(span)").count(), page.title()) == (0, "sensebeam")

    word(page, "bank").hover()
    glosses = [sense.gloss for sense in tagger.at(TEXT, TEXT.index("bank"))]
    expect(page.locator("#senses .gloss")).to_have_text(glosses)
    word(page, "up").click()
    expect(page.locator("#senses h2")).to_have_text("give up verb")
    expect(page.locator(".chosen")).to_have_text(["gave", "up"])
    word(page, "Potato chips").click()
    expect(page.locator("#senses h2")).to_have_text(["potato chip noun", "potato noun"])
    word(page, "She").click()
    expect(page.locator("#senses")).to_contain_text("No sense is given here.")


def test_it_works_by_keyboard_on_a_narrow_screen(page):
    page.set_viewport_size({"width": 390, "height": 640})
    expect(page.get_by_label("Your text")).to_be_focused()
    page.keyboard.insert_text("The geese ate my bread.")
    expect(page.get_by_role("status")).to_have_text("3 with a sense")
    for key, heading in [("Tab", "goose"), ("End", "bread"), ("ArrowLeft", "eat")]:
        page.keyboard.press(key)
        expect(page.locator("#senses h2")).to_contain_text(heading)
        chosen, senses = (page.locator(name).bounding_box() for name in (".chosen", "#senses"))
        assert chosen["y"] + chosen["height"] <= senses["y"]
    page.keyboard.press("Tab")
    expect(page.locator("#senses")).to_be_focused()
    page.keyboard.press("Shift+Tab")
    expect(word(page, "ate")).to_be_focused()


def test_it_says_when_a_text_is_too_long_and_then_carries_on(page):
    page.evaluate(
        """(size) => {
            const input = document.getElementById("text");
            input.style.display = "none"; // laying it out takes seconds
            input.value = " ".repeat(size);
            input.dispatchEvent(new Event("input"));
        }""",
        limits.BODY_BYTES,
    )
    expect(page.get_by_role("status")).to_contain_text("the limit is 1,000,000 bytes")
    page.get_by_role("button", name="Try an example").click()
    expect(word(page, "interest rate")).to_be_visible()


def test_another_sites_page_can_neither_call_nor_frame_it(browser, client):
    other = f"http://localhost:{client.port}/health"  # by this name it is another origin
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(other)
        with page.expect_response(f"{client.url}/tag") as answer:
            page.evaluate(
                "url => fetch(url, {method: 'POST', mode: 'no-cors', body: '{}'}).catch(() => {})",
                f"{client.url}/tag",
            )
        assert answer.value.status == 403
        with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
            page.evaluate(
                "url => document.body.appendChild(document.createElement('iframe')).src = url",
                client.url,
            )
