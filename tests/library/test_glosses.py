import json
import re

import pyarrow as pa
import pytest

import sensebeam
from sensebeam.wordnet.glosses import clean_glosses
from tests.tagged_outputs import csv_rows, tagged


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("very old; ancient; ; - A.Writer Jr; ; -Another", "very old; ancient"),
        ("very old;  A.Writer", "very old"),
        ("very old; ; ; (`olden' is archaic)", "very old; (`olden' is archaic)"),
        ('very old; ; an old coat"', "very old"),
        ("grow old, e.g.,", "grow old"),
        ("old age (as in the phrase ); ,", "old age"),
        *(
            (sound, sound)
            for sound in ("the group -OH", "a mark (`;') in print", 'said of "old" wine', None)
        ),
    ],
)
def test_debris_goes_and_nothing_else(stored, shown):
    assert clean_glosses(pa.array([stored], pa.string())).to_pylist() == [shown]


def test_no_gloss_of_wordnet_has_debris_or_loses_its_start(lexicon):
    pairs = zip(
        lexicon.synset_definition.to_pylist(), lexicon.synset_gloss.to_pylist(), strict=True
    )
    for stored, shown in pairs:
        assert not re.search(r'; *[-;,]|"|  |[;,:]$', shown)
        assert stored.split()[0].startswith(shown.split()[0].rstrip(";"))


def test_every_interface_shows_the_clean_gloss(cli, home, lexicon, tmp_path):
    (word,) = sensebeam.load("first-sense", home.path).tag("It is boring.")[1:]
    stored = lexicon.synset_definition[lexicon.synset_id.index(word.synset).as_py()].as_py()
    assert stored.startswith(f"{word.gloss}; ; ")
    out = tagged(home, tmp_path, [{"text": "It is boring."}], method="first-sense")
    counted = csv_rows(cli("counts", out, "--format", "csv", "--home", home.path))
    senses = json.loads(cli("senses", "boring", "--json", "--home", home.path).stdout)
    for rows in counted, senses:
        assert word.gloss in [row["gloss"] for row in rows]
