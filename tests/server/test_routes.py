"""What the server answers, to good requests and to bad ones."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openapi_spec_validator import validate

import sensebeam
from sensebeam.server import limits
from sensebeam.server.app import SHORT_CHARACTERS
from sensebeam.server.batching import Batcher
from sensebeam.server.bodies import Row
from sensebeam.server.utf16 import from_utf16, rows_to_utf16
from tests.servers import raw_request, serving

PHRASAL = "🙂🙂 She gave the 🐟 plan up, and ate potato chips."
TEXTS = ["We fished from the <b>muddy</b> bank.", "", PHRASAL]
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def tagger(home):
    return sensebeam.load(home=home.path)


@pytest.fixture(scope="module")
def client(tagger):
    with serving(tagger) as client:
        yield client


def units(text):
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ("", {}),
        ("--method ssi", {"method": "ssi"}),
        ("--top-k 2 --parts --inventory wn31", {"top_k": 2, "parts": True, "inventories": "wn31"}),
    ],
)
def test_the_rows_are_those_of_tag(cli, home, arguments, options):
    command = ["tag", "--format", "jsonl", "--home", home.path, *arguments.split()]
    texts = [*TEXTS, "Herons nest in tall trees. " * (SHORT_CHARACTERS // 20)]
    expected = [
        json.loads(line) | {"doc_id": str(position)}
        for position, text in enumerate(texts)
        for line in cli(*command, stdin=text).stdout.splitlines()
    ]
    with serving(sensebeam.load(home=home.path, **options)) as client:
        assert client.rows("/tag", texts=texts) == expected
        short = client.rows("/tag", texts=TEXTS)
        assert client.rows("/tag", texts=[]) == []
    assert short == [row for row in expected if row["doc_id"] != "3"] != []
    for row in short:
        Row.model_validate(row, strict=True)


def test_many_clients_each_get_their_own_rows(client, tagger, lexicon):
    texts = lexicon.synset_definition[:48].to_pylist()
    texts[::4] = [f"{text}. " * (SHORT_CHARACTERS // len(text) + 1) for text in texts[::4]]
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda text: client.rows("/tag", texts=[text]), texts))
    assert [[sensebeam.Word(**row) for row in rows] for rows in answers] == list(
        map(tagger.tag, texts)
    )


def test_requests_that_arrive_together_share_one_call(tagger):
    spy = Mock(wraps=tagger)
    batcher = Batcher(spy)

    async def texts(*requests):
        answers = await asyncio.gather(*map(batcher.pipe, requests))
        return [[f"the {word.text}" for (word,) in answer] for answer in answers]

    for requests in ([["the dog"], [], ["the cat", "the goose"]], [["the river"]]):
        assert asyncio.run(texts(*requests)) == requests
    assert [len(call.args[0]) for call in spy.pipe.mock_calls] == [3, 1]


def test_at_gives_the_taggers_senses(client, tagger):
    rows = client.rows("/at", text=PHRASAL, offset=PHRASAL.index("up"))
    assert [sensebeam.Word(**row) for row in rows] == tagger.at(PHRASAL, PHRASAL.index("up"))
    assert rows[0]["lemma"] == "give_up"
    assert client.rows("/at", text=PHRASAL, offset=2) == []


def test_offsets_can_count_utf16(client):
    def cut(text, start, end):
        return text.encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le")

    rows = client.rows("/tag", texts=TEXTS, offset_unit="utf-16")
    found = [cut(TEXTS[int(row["doc_id"])], row["start"], row["end"]) for row in rows]
    assert found == [row["text"] for row in rows]
    assert found[-1] == "potato chips"
    offset = units(PHRASAL[: PHRASAL.index("up")])
    best = client.rows("/at", text=PHRASAL, offset=offset, offset_unit="utf-16")[0]
    assert cut(PHRASAL, best["start"], best["end"]) == "gave"
    assert cut(PHRASAL, best["particle_start"], best["particle_end"]) == "up"


@given(st.text(st.sampled_from("a\uffff🙂\U00010000\ud83d"), max_size=12))
def test_utf16_offsets_equal_the_encoders(text):
    places = range(len(text) + 1)
    rows = [{"start": place} for place in places]
    rows_to_utf16(rows, text)
    assert [row["start"] for row in rows] == [units(text[:place]) for place in places]
    owners = [place for place in places for _ in range(units(text[place : place + 1]) or 1)]
    assert [from_utf16(text, unit) for unit in range(units(text) + 1)] == owners


def test_half_an_emoji_and_control_characters_are_passed_over(client):
    text = "\ud83d A dog\0 ate potato\udc00chips."
    for unit in ("code-points", "utf-16"):
        rows = client.rows("/tag", texts=[text], offset_unit=unit)
        assert [text[row["start"] : row["end"]] for row in rows][-3:] == ["ate", "potato", "chips"]
    assert client.rows("/at", text=text, offset=4)[0]["lemma"] == "dog"


def test_the_openapi_description_is_valid_and_its_examples_work(client):
    description = client.request("GET", "/openapi.json").json()
    validate(description)
    assert limits.STATED in description["info"]["description"]
    schemas = description["components"]["schemas"]
    assert {*schemas["Row"]["properties"], "labels"} == set(sensebeam.Word._fields)
    for path, name in [("/tag", "TagRequest"), ("/at", "AtRequest")]:
        fields = schemas[name]["properties"]
        assert client.rows(path, **{n: fields[n]["examples"][0] for n in schemas[name]["required"]})


@pytest.mark.parametrize(
    ("path", "body", "status", "detail"),
    [
        ("/tag", b"", 422, "body: Field required"),
        ("/tag", b'{"texts": ["secret"', 422, "not JSON, at character 19"),
        ("/tag", b'{"texts": ["secret \xff"]}', 400, "error parsing the body"),
        ("/tag", b"[" * 100_000, 400, "error parsing the body"),
        ("/tag", b'["secret"]', 422, "body: Input should be"),
        ("/tag", b'{"texts": "secret \\ud83d"}', 422, "texts: Input should be a valid list"),
        ("/tag", b'{"texts": ["secret", NaN]}', 422, "texts.1: Input should be a valid string"),
        ("/tag", b'{"texts": [], "top_k": 3}', 422, "top_k: Extra inputs"),
        ("/tag", b'{"texts": [], "\\ud83d": 3}', 422, "body"),
        ("/tag", b'{"texts": [], "offset_unit": "bytes"}', 422, "'code-points' or 'utf-16'"),
        ("/tag", json.dumps({"texts": [""] * (limits.TEXTS + 1)}), 422, "at most 10000"),
        ("/at", b'{"text": "secret", "offset": -1}', 422, "offset: Input should be greater"),
        ("/at", b'{"text": "secret", "offset": true}', 422, "offset: Input should be a valid int"),
        ("/at", b'{"text": "secret", "offset": 7}', 422, "outside the text"),
        ("/at", b'{"text": "secret", "offset": 1%s}' % (b"0" * 30), 422, "outside the text"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_body_gets_its_cause_and_is_not_quoted(client, caplog, path, body, status, detail):
    answer = client.post(path, data=body, headers=JSON)
    assert answer.status_code == status
    assert detail in answer.json()["detail"]
    assert "secret" not in answer.text
    assert caplog.text == ""


@pytest.mark.parametrize("kind", [None, "text/plain", "application/x-www-form-urlencoded"])
def test_a_body_must_say_that_it_is_json(client, kind):
    answer = client.post("/tag", data=b'{"texts": []}', headers={"Content-Type": kind})
    assert (answer.status_code, "application/json" in answer.text) == (415, True)


def test_a_body_may_reach_the_limit_but_not_pass_it(client):
    full = b'{"texts": ["dog"]}'.ljust(limits.BODY_BYTES)
    for body, status in [(full, 200), (full + b" ", 413), (full * 8, 413)]:
        assert client.post("/tag", data=body, headers=JSON).status_code == status
        chunks = (body[at : at + 50_000] for at in range(0, len(body), 50_000))
        assert client.post("/tag", data=chunks, headers=JSON).status_code == status
    with client.connect(raw_request(b"", length=10**12)) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"  # before any of the body


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1234"}, 200),
        ({"Host": "[::1]:1234"}, 200),
        ({"Host": "other.example"}, 400),
        ({"Host": "localhost.other.example"}, 400),
        ({"Host": "other.example", "Origin": "http://other.example"}, 400),
        ({"Host": "localhost:1234", "Origin": "http://localhost:1234"}, 200),
        ({"Host": "localhost:1234", "Origin": "http://localhost:4321"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "https://other.example", "Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "https://proxy.example", "Sec-Fetch-Site": "same-origin"}, 200),
    ],
    ids=str,
)
def test_other_hosts_and_other_sites_are_refused(client, headers, status):
    assert client.post("/tag", json={"texts": ["dog"]}, headers=headers).status_code == status
    assert client.request("GET", "/", headers=headers).status_code == status
