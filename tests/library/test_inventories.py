import zipfile
from collections import Counter

import pytest

import sensebeam
from sensebeam import InputError, SensebeamError
from sensebeam.wordnet.inventories import SUPERSENSES

TEXT = "They run a line along the bank."
CLEAN = "09213565-n\tLand form\nbank%1:14:00::\tFirm\n"


def tag(home, inventory, text=TEXT, **options):
    return sensebeam.load(home=home.path, inventories=inventory, **options).tag(text)


def test_identifiers_of_other_wordnets(home):
    assert tag(home, "wn31", "a dog")[0].labels == {"wn31": "02086723-n"}


def test_a_coarse_choice_sums_its_senses(home):
    mass = {}
    for word in sensebeam.load(home=home.path, top_k=100).tag(TEXT):
        supersense = SUPERSENSES[int(word.sense_key.split(":")[1])]
        mass.setdefault(word.start, Counter())[supersense] += word.confidence
    words = tag(home, "supersense")
    assert len(words) == len(mass) >= 3
    for word in words:
        ((label, total),) = mass[word.start].most_common(1)
        assert word.labels == {
            "supersense": label,
            "supersense_confidence": pytest.approx(total, abs=1e-5),
        }


def test_ranked_rows_and_uncalibrated_methods_label_their_own_sense(home):
    for word in tag(home, "supersense", top_k=5) + tag(home, "supersense", method="random"):
        assert word.labels["supersense"] == SUPERSENSES[int(word.sense_key.split(":")[1])]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeffKinds\r\n\r\nSynset;Label\r\nwn:09213565n;Land form\r\n;\r\nBank%1:14:00::;Firm\r\n",
        'id,label\n"09213565-N", "Land form"\nbank%1:14:00::,Firm,\n',
    ],
)
def test_a_file_of_labels_in_any_usual_form(home, tmp_path, content):
    (path := tmp_path / "My kinds.csv").write_bytes(content.encode())
    words = tag(home, path, "the bank", top_k=3, method="first-sense")
    assert [word.labels["my_kinds"] for word in words] == ["Land form", "Firm", None]


def test_a_file_of_clusters_names_each_by_its_first_sense(home, tmp_path):
    (path := tmp_path / "coarse").write_text("bank%1:06:00:: bank%1:14:00::\n")
    labels = {
        word.sense_key: word.labels["coarse"] for word in tag(home, path, "the bank", top_k=10)
    }
    assert labels["bank%1:06:00::"] == labels["bank%1:14:00::"] == "bank%1:14:00::"
    assert labels["bank%1:17:01::"] == "bank%1:17:01::"


@pytest.mark.parametrize(
    ("name", "content", "error", "message"),
    [
        ("a.tsv", CLEAN + "00000001-n\tX\n", InputError, "line 3: '00000001-n' is no synset"),
        ("a.tsv", "nothing here\n", InputError, "holds no sense key"),
        ("lemma.tsv", CLEAN, SensebeamError, "second column 'lemma'"),
        ("absent.tsv", None, SensebeamError, "is no file, nor one of wn30, wn31"),
    ],
)
def test_a_bad_inventory_is_named(home, tmp_path, name, content, error, message):
    if content:
        (tmp_path / name).write_text(content)
    with pytest.raises(error, match=message):
        tag(home, tmp_path / name)


def test_the_coarse_sense_inventory(home, eval_data, tmp_path):
    with zipfile.ZipFile(eval_data / "csi" / "csi_data.zip") as archive:
        (path := tmp_path / "csi.txt").write_bytes(archive.read("csi_data/wn_synset2csi.txt"))
    assert tag(home, path, "a giraffe")[0].labels["csi"] in ("ANIMALS_", "BIOLOGY_")
