"""Tables of values for `--inventory`, as people save them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import array

import sensebeam
from sensebeam import InputError
from sensebeam.resources.output.options import OutputOptions
from sensebeam.resources.wordnets.number_columns import with_numbers
from sensebeam.wordnet.inventories import CoarseLabels, open_inventories
from tests.corpora import read_rows
from tests.miniature import offset, sense_key, synset_id
from tests.tagged_outputs import csv_rows, tagged

MUDDY, MONEY, CASH = synset_id("muddy"), synset_id("money"), sense_key("cash", "money")
KEYS = [sense_key("muddy", "muddy"), sense_key("money", "money"), CASH, sense_key("wet", "wet")]
SCORES = {"PosScore": [0, 0.125, 0.125, None], "NegScore": [0.625, 0, 0, None]}
SENTIWORDNET = """# A lexicon, version 1; "quoted", with commas
#
# POS\tID\tPosScore\tNegScore\tSynsetTerms\tGloss
a\t{}\t0\t0.625\tmuddy#1\twet with mud; "a muddy road
n\t{}\t0.125\t0\tmoney#1 cash#1\t"coins"; and notes
\t\t\t\t#\t
"""
EXCEL = (
    'sep=;\r\n"# Mes données; 2020";;;\r\n#;;;\r\n# POS;ID;PosScore;NegScore;\r\n'
    f"a;{int(offset('muddy'))};0;0,625;\r\n;;;;\r\nn;{int(offset('money'))};0,125;0;\r\n"
)


@pytest.fixture
def read(save, tiny_home, tiny_lexicon):
    """The values of each column for KEYS, or all the labels if it is coarse."""

    def run(content, name="my.csv"):
        senses = tiny_lexicon.find_senses(array(KEYS))
        return {
            each.name: set(each.labels.drop_null().to_pylist())
            if isinstance(each, CoarseLabels)
            else each.values.take(each.sense_value[senses]).to_pylist()
            for each in open_inventories([str(save(name, content))], tiny_home, tiny_lexicon)
        }

    return run


def test_a_table_is_the_same_however_it_was_saved(read):
    plain = f"synset,PosScore,NegScore\n{MUDDY},0,0.625\n{MONEY},0.125,0\n"
    for content in [
        SENTIWORDNET.format(offset("muddy"), offset("money")),
        EXCEL.encode("cp1252"),
        plain,
        f"Scores, by me\n\n{plain}# the end\n{MONEY},.125,0.0\n".encode("utf-8-sig"),
        plain.replace(",", "\t").replace(".", ",").encode("utf-16"),
        plain.replace(",", " "),
        f'PosScore,NegScore,name\n0,"0,625",{KEYS[0]}\n"1,25E-01",0,money.n.01\n',
    ]:
        assert read(content) == SCORES


def test_columns_keep_their_kind(read):
    found = read(
        "id;Count;code;lemma;é mood;empty\n"
        f"{CASH};\N{MINUS SIGN}2;01;x;gai;\n{MONEY};7;10;y;;\n{MUDDY};#N/A;11;z;NA;\n"
    )
    assert found == {
        "Count": [None, 7, -2, None],
        "code": ["11", "10", "01", None],
        "my_lemma": ["z", "y", "x", None],
        "é_mood": ["NA", None, "gai", None],
        "empty": [None] * 4,
    }
    assert isinstance(found["Count"][1], int)
    assert read(f"id,score\n{MUDDY},3\n") == {"my": [3, None, None, None]}
    assert read(f"{MUDDY}\t-0.5\tsad\n").keys() == {"my_1", "my_2"}


def test_files_of_labels_stay_coarse(read):
    for header in "", "id,label\n", "id,Label 1,Label 2\n", "# by me, in May, for us, again\n":
        assert read(f"{header}{MUDDY},a,b\n{MONEY},c\n") == {"my": {"a", "b", "c"}}
    assert read(f"{MUDDY}\t1\n{MONEY}\t2\n") == {"my": {"1", "2"}}


def test_a_doubtful_table_is_refused_with_its_line(read):
    for rows, message in [
        (f'{MUDDY},"1,250",1', "line 2: the comma in 1,250 may mark decimals or thousands"),
        (f"{MUDDY},0,5,1", "line 2: has more cells than the header"),
        (f"{MUDDY},0.5,1\n{MONEY},O.5,1", "line 3: 'O.5' is not a number like its column's 0.5"),
        (f"{MUDDY},1,1\n{MUDDY[:-1]}a,1,2", "line 3: .* has other values on line 2"),
        (f"{MUDDY[:-1]}x,1,1\n{MONEY},1,2", "line 2: has no synset"),
        (f"{MONEY},1,2\n,1,2", "line 3: '' is no synset"),
    ]:
        with pytest.raises(InputError, match=message):
            read(f"id,a,b\n{rows}\n")
    with pytest.raises(InputError, match="Save it as CSV"):
        read(b"PK", "my.xlsx")


@given(st.lists(st.integers(-(10**9), 10**9), max_size=4), st.booleans(), st.booleans())
def test_numbers_come_back_in_either_convention(thousandths, grouped, commas):
    numbers = [0.5, *(each / 1000 for each in thousandths)]
    swap = str.maketrans(".,", ",." if commas else ".,")
    cells = [format(each, ",.3f" if grouped else ".3f").translate(swap) for each in numbers]
    assert with_numbers([array(cells)], "\t", None)[0].to_pylist() == numbers


def test_values_reach_every_interface_and_format(cli, home, save, tmp_path):
    path = save("SentiWordNet_3.0.0.txt", SENTIWORDNET.format("01148283", "02084071"))
    records = [{"text": "A happy dog.", "year": 1990}, {"text": "A dog ran.", "year": 2001}]
    settings = {"method": "first-sense", "inventories": (str(path), "synonyms", "hypernym")}
    dog = {"PosScore": 0.125, "NegScore": 0.0, "synonyms": "canis_familiaris,domestic_dog"}
    dog["hypernym"] = "domestic_animal.n.01,canine.n.02"
    happy, word = sensebeam.load(home=home.path, **settings).tag(records[0]["text"])
    assert word.labels == dog and happy.labels["synonyms"] is happy.labels["hypernym"] is None
    command = "tag", "a dog", "--method", "first-sense", "--inventory", path, "--home", home.path
    assert " 0.125 " in cli(*command).stdout
    assert json.loads(cli(*command, "--format", "jsonl").stdout)["PosScore"] == 0.125
    outs = {
        name: tagged(home, tmp_path / name, records, ("year",), OutputOptions(name), **settings)
        for name in ("parquet", "jsonl", "conllu", "vertical")
    }
    assert dog.items() < read_rows(outs["parquet"])[1].items()
    text = {name: min(outs[name].glob("part-*")).read_text() for name in list(outs)[1:]}
    assert dog.items() < json.loads(text["jsonl"].splitlines()[1]).items()
    assert "|PosScore=0.125|NegScore=0|Synonyms=canis_familiaris,domestic_dog|" in text["conllu"]
    assert "\t0.125\t0\tcanis_familiaris," in text["vertical"]
    for out in outs["parquet"], outs["jsonl"]:
        counts = "counts", out, "--format", "csv", "--home", home.path
        rows = csv_rows(cli(*counts, "--of", "tag", "--by", "year:10", "--mean", "posscore"))
        assert [(r["year"], r["count"], r["mean_PosScore"]) for r in rows] == [
            ("1990", "2", "0.0625"),
            ("2000", "2", "0.125"),
        ]
        rows = csv_rows(cli(*counts, "--of", "PosScore", "--rates"))
        assert {r["PosScore"]: r["count"] for r in rows} == {"0.125": "2", "0.0": "1", "": "1"}
        assert "is no number" in cli(*counts, "--mean", "synonyms").stderr
