"""`tagger.at`: the word at an offset, with all its senses."""

import numpy as np
import pytest

import sensebeam
from sensebeam import SensebeamError

TEXT = "🙂 She gave the plan up. They drew Social Security at the bank, and ate potato chips."


@pytest.fixture(scope="module")
def tagger(home):
    return sensebeam.load(home=home.path)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"parts": True},
        {"method": "ssi"},
        {"inventories": ["supersense"], "top_k": 2, "min_confidence": 0.9},
    ],
    ids=str,
)
def test_every_offset_gives_the_ranked_rows_that_cover_it(home, options):
    unlimited = options | {"top_k": 999, "min_confidence": 0, "parts": True}
    rows = sensebeam.load(home=home.path, **unlimited).tag(TEXT)
    rows = [row for row in rows if options.get("parts") or not row.part_of]
    tagger = sensebeam.load(home=home.path, **options)
    for offset in range(len(TEXT) + 1):
        assert tagger.at(TEXT, offset) == [
            row
            for row in rows
            if offset in range(row.start, row.end)
            or offset in range(row.particle_start or 0, row.particle_end or 0)
        ]


def test_the_first_sense_is_the_one_that_tag_gives(tagger):
    senses = tagger.at(TEXT, np.int64(TEXT.index("bank") + 3))
    assert senses[0] in tagger.tag(TEXT)
    assert [sense.rank for sense in senses] == list(range(1, 11))
    assert any(sense.gloss.startswith("sloping land") for sense in senses)


def test_a_particle_gives_its_verb_and_a_space_its_multiword(tagger):
    senses = tagger.at(TEXT, TEXT.index("up"))
    assert senses == tagger.at(TEXT, TEXT.index("gave"))
    verb = senses[0]
    assert (verb.lemma, TEXT[verb.particle_start : verb.particle_end]) == ("give_up", "up")
    assert tagger.at(TEXT, TEXT.index("plan"))[0].lemma == "plan"
    assert tagger.at(TEXT, TEXT.index(" chips"))[0].text == "potato chips"


def test_a_place_with_no_sense_gives_nothing(tagger):
    offsets = [0, TEXT.index("the"), TEXT.index(" bank"), TEXT.index(","), len(TEXT)]
    assert [tagger.at(TEXT, offset) for offset in offsets] == [[]] * 5
    assert tagger.at("", 0) == []


@pytest.mark.parametrize(
    ("text", "offset", "message"),
    [
        ("a dog", 6, "outside the text, which has 5 code points"),
        ("a dog", -1, "outside the text"),
        ("a dog", "dog", "must be an int, not str"),
        (None, 0, "must be a str"),
    ],
)
def test_a_mistake_is_named(tagger, text, offset, message):
    with pytest.raises(SensebeamError, match=message):
        tagger.at(text, offset)
