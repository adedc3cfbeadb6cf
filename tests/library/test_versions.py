from itertools import product

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sensebeam.graph.labels import inverse_label
from sensebeam.graph.links import Links
from sensebeam.home import Home
from sensebeam.lexicons.alignment import interlingual_ids
from sensebeam.resources.wordnets.version_tables import read_cili
from sensebeam.resources.wordnets.versions import Versions
from sensebeam.resources.wordnets.wordnet import POINTER_LABELS
from sensebeam.wordnet.versions import Mapper, choose_targets, map_by_keys, map_links, synset_id
from tests import miniature
from tests.miniature_sources import write_maps


@pytest.mark.parametrize(
    ("weights", "chosen"),
    [
        ({"a": 0.2}, "a"),
        ({"a": 0.339, "b": 0.661}, "b"),
        ({"a": 0.34, "b": 0.66}, "ba"),
        ({"b": 0.5, "a": 0.5}, "ab"),
        ({"a": 0.3, "b": 0.4, "c": 0.3}, "b"),
        ({"c": 0.4, "b": 0.4, "a": 0.2}, "b"),
    ],
)
def test_algorithm_1(weights, chosen):
    assert choose_targets(weights.items()) == tuple(chosen)
    assert choose_targets(reversed(weights.items())) == tuple(chosen)


def test_keys_vote_and_the_lowest_offset_wins_a_tie():
    source = {"a": "1", "b": "1", "c": "1", "d": "2", "e": "2", "f": "3"}
    target = {"a": "7", "b": "8", "c": "8", "d": "9", "e": "6"}
    assert map_by_keys(source, target) == {"1": ("8",), "2": ("6",)}


@pytest.mark.parametrize("text", ["00001740-s", "00001740a", "a00001740", "wn:00001740a", "1740-a"])
def test_a_synset_id_has_several_spellings(text):
    assert synset_id(text) == "00001740-a"


@given(st.sampled_from([*POINTER_LABELS.values(), "gloss", "related", "yours"]))
def test_the_inverse_of_an_inverse_is_the_label(label):
    assert inverse_label(inverse_label(label)) == label


def test_older_keys_find_their_senses(tiny_home, tiny_lexicon, tmp_path):
    write_maps(tmp_path, "1.7.1")
    muddy = miniature.sense_key("muddy", "muddy")
    keys = [muddy.replace("wet", "wet(a)"), "bank%1:99:00::", "brook%1:17:00::", "no%1:00:00::"]
    senses = Versions(tiny_home, tmp_path).find_senses(pa.array(keys), "1.7.1")
    expected = [muddy, miniature.sense_key("bank", "lender")]
    assert list(senses) == [*tiny_lexicon.find_senses(pa.array(expected)), -1, -1]


OLD = st.sampled_from([f"0000000{digit}-n" for digit in range(5)])
NEW = st.lists(st.integers(0, 9), max_size=2, unique=True)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(table=st.dictionaries(OLD, NEW), pairs=st.lists(st.tuples(OLD, OLD)))
def test_mapping_a_table_equals_mapping_each_row(tiny_lexicon, table, pairs):
    ids = tiny_lexicon.synset_id.to_pylist()
    synset_map = {old: tuple(ids[number] for number in new) for old, new in table.items()}
    mapper = Mapper(tiny_lexicon, "2.0", lambda: synset_map)
    columns = {"start": [a for a, _ in pairs], "end": [b for _, b in pairs]}
    given_table = pa.table({"row": pa.array(range(len(pairs)), pa.int64()), **columns})
    links = map_links(Links.read(given_table, "2.0", "file"), lambda version: mapper)

    expected = [list(product(table.get(a, []), table.get(b, []))) for a, b in pairs]
    rows = [(row, *pair) for row, found in enumerate(expected) for pair in found]
    assert [tuple(row.values()) for row in links.table.to_pylist()] == rows
    assert links.tally.mapped == sum(map(bool, expected))
    assert links.tally.split == sum(len(found) > 1 for found in expected)


def test_the_interlingual_index_numbers_wordnet_in_order(lexicon, sources, tmp_path):
    ids = zip(interlingual_ids(lexicon).to_pylist(), lexicon.synset_id.to_pylist(), strict=True)
    assert dict(ids) == read_cili(Versions(Home(tmp_path), sources).cili_files()[0])
