"""`pack` and `setup --from`. A pack that is refused leaves the home as it was."""

import hashlib
import io
import json
import shutil
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sensebeam
from sensebeam.checksums import sha256_of
from sensebeam.home import PARTS, Home, Recipe
from sensebeam.pipelines import setup_home
from sensebeam.resources.packs.archive import Pack, compress, decompress
from tests import miniature
from tests.installs import TAGGING, command_with_only
from tests.pipelines.test_setup import fingerprints, spoil

TEXT = "A river ran by a muddy bank."
INDEX = "sensebeam-pack.json"


@pytest.fixture(scope="module")
def run(run_in):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("NLTK_DATA", raising=False)
        patch.setattr(setup_home, "fetch_defaults", lambda home: None)  # the miniature serves
        yield run_in


@pytest.fixture(scope="module")
def maker(run, _built_tiny_home, tmp_path_factory):
    home = Home(shutil.copytree(_built_tiny_home, tmp_path_factory.mktemp("maker") / "home"))
    (home.sources / "nltk_data/corpora/wordnet/LICENSE").write_text("Keep this notice.")
    run(home, "train-models", "--method", "hybrid", "--method", "ssi")
    return home


@pytest.fixture(scope="module")
def pack(run, maker):
    run(maker, "pack", path := maker.path.with_name("lab.pack"))
    return path


@pytest.fixture
def new_home(tmp_path):
    return Home(tmp_path / "new home")


@pytest.fixture
def old_home(run, tiny_home):
    """Trained, on a graph that is not the pack's."""
    run(tiny_home, "build-graph", "--without", "inverse")
    run(tiny_home, "setup")
    return tiny_home


def content(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path: path.read_bytes() for path in files}


def rewritten(pack, change):
    """The pack with its members changed, under a checksum that is right."""
    with zipfile.ZipFile(pack) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members[INDEX] = json.loads(members[INDEX])
    change(members, members[INDEX]["about"]["parts"])
    members[INDEX] = json.dumps(members[INDEX])
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, value in members.items():
            archive.writestr(name, value)
        archive.comment = bytes(64)
    body = stream.getvalue()[:-64]
    return body + hashlib.sha256(body).hexdigest().encode()


@given(st.lists(st.integers(0, 999), max_size=300), st.sampled_from([1, 2, 4, 8]), st.binary())
def test_compression_loses_nothing(numbers, width, rest):
    data = b"".join(number.to_bytes(width + (width == 1), "little") for number in numbers) + rest
    assert decompress(compress(data), len(data)) == data


def test_a_pack_tags_as_its_home_does_and_holds_nothing_else(run, maker, pack, new_home):
    run(new_home, "setup", "--from", pack)
    for command in (["tag", TEXT, "--top-k", 2], ["explain", TEXT, "--word", "bank"]):
        assert run(new_home, *command).stdout == run(maker, *command).stdout
    assert run(new_home, "senses", "bank").stdout == run(maker, "senses", "bank").stdout
    assert fingerprints(new_home).items() < fingerprints(maker).items()
    names = {path.name for path in content(new_home.path)}
    assert not names & {"tokens.arrow", "held_out_probability.npy", "labels.npy", "senses.parquet"}
    assert (new_home.path / "licences/wordnet.txt").read_text() == "Keep this notice."
    assert "Princeton SemCor licence" in zipfile.ZipFile(pack).read("README.txt").decode()
    info = run(new_home, "info").stdout
    assert "from a pack" in info and "Princeton SemCor licence" in info and "Run " not in info


def test_a_packed_home_packs_to_the_same_bytes(run, pack, new_home, tmp_path):
    run(new_home, "setup", "--from", pack)
    printed = run(new_home, "pack", tmp_path / "again").stdout
    assert printed.split()[0] == sha256_of(tmp_path / "again") == sha256_of(pack)


def test_pack_takes_other_methods_and_replaces_only_a_pack(run, maker, new_home, save):
    notes = save("notes", "mine")
    assert "--overwrite" in run(maker, "pack", notes, status=1).stderr
    assert "--method durham" in run(maker, "pack", "x", "--method", "durham", status=1).stderr
    assert "sensebeam setup" in run(new_home, "pack", "x", status=1).stderr
    run(maker, "pack", notes, "--overwrite")
    run(maker, "pack", notes, "--method", "ssi")
    run(new_home, "setup", "--from", notes)
    assert sensebeam.load("ssi", new_home.path).tag(TEXT)


def test_a_url_is_downloaded_and_can_be_pinned(run, pack, new_home, server):
    server.files["/lab.pack"], server.cut_after = pack.read_bytes(), pack.stat().st_size // 2
    url = f"{server.url}/lab.pack"
    assert "404" in run(new_home, "setup", "--from", url + "x", status=1).stderr
    refusal = run(new_home, "setup", "--from", f"{url}#sha256={'0' * 64}", status=1).stderr
    assert f"has the SHA-256 {sha256_of(pack)}" in refusal and not new_home.path.exists()
    run(new_home, "setup", "--from", f"{url}#sha256={sha256_of(pack).upper()}")
    assert not new_home.problem("hybrid")


@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255))
def test_no_byte_can_be_changed_or_lost(pack, share, bits):
    whole = pack.read_bytes()
    at = int(share * len(whole))
    for bad in (whole[:at], whole[:at] + bytes([whole[at] ^ bits]) + whole[at + 1 :]):
        with pytest.raises(sensebeam.InputError, match=r"cut short or altered|is not a file that"):
            Pack(io.BytesIO(bad), "bad")


def test_a_bad_pack_is_refused_and_the_home_is_left_whole(run, pack, old_home, save, tmp_path):
    def with_file(name):
        def change(members, parts):
            members[f"wn30/hybrid/{name}"] = compress(b"x")
            members[INDEX]["sizes"][f"wn30/hybrid/{name}"] = 1
            parts["wn30/hybrid"]["checksums"][name] = hashlib.sha256(b"x").hexdigest()

        return change

    def altered(members, parts):
        size = members[INDEX]["sizes"][name := "wn30/hybrid/sense_bias.npy"]
        members[name] = compress(bytes(size))

    escapes = ("../../../out", f"/{tmp_path}/out", "..\\..\\..\\out", "C:out", ".hidden")
    changes = [
        *((with_file(name), "outside the home") for name in escapes),
        (lambda m, parts: m.update({"licences/../../out": "x"}), "outside the home"),
        (lambda m, parts: parts.update({"../lexicon": parts["wn30/lexicon"]}), "outside the home"),
        (lambda m, parts: parts["wn30/hybrid"]["checksums"].update({"../x": ""}), "is not as"),
        (altered, "has an altered file in wn30/hybrid"),
        (lambda m, parts: m.update({"wn30/hybrid/sense_bias.npy": b"\1zstd?"}), "is not as"),
        (lambda m, parts: m[INDEX]["sizes"].update({"wn30/graph/end.npy": 1 << 60}), "has less"),
        (lambda m, parts: parts["wn30/hybrid"].update(code_version=0), "another release"),
        (lambda m, parts: m[INDEX].update(format_version=2), "another release"),
        (lambda m, parts: parts["wn30/graph"].update(fingerprint="0"), "built on another 'graph'"),
        (lambda m, parts: parts.pop("wn30/corpus"), "is not as"),
        (lambda m, parts: parts.clear(), "has no 'hybrid'"),
    ]
    packs = [(rewritten(pack, change), cause) for change, cause in changes]
    packs += [(pack.read_bytes()[:-1], "cut short"), (b"<html>", "is not a file that")]
    path = save("bad.pack", "")
    before = content(tmp_path)
    for bad, cause in packs:
        path.write_bytes(bad)
        assert cause in run(old_home, "setup", "--from", path, status=1).stderr
        assert content(tmp_path) == before | {path: bad}


def test_a_pack_replaces_derived_parts_and_keeps_whole_ones(run, maker, pack, old_home):
    run(old_home, "train-models", "--method", "ssi")
    said = run(old_home, "setup", "--from", pack).stderr
    assert "another 'graph'. Run `sensebeam train-models" in said
    assert old_home.is_packed("hybrid") and len(old_home.open("corpus").table("tokens"))
    run(old_home, "setup")
    assert fingerprints(old_home) == fingerprints(maker) and old_home.is_packed("hybrid")


def own_edges(run, home, save):
    ends = (miniature.synset_id(name) for name in ("island", "goose"))
    run(home, "build-graph", "--edges", save("mine.tsv", "\t".join(ends)))


def own_corpus(run, home, save):
    text = miniature.semcor_text("br-z01", miniature.SENTENCES, quote="")
    run(home, "train-models", "--method", "random", "--corpus", save("own/br-z01", text).parent)


def own_encoder(run, home, save):
    run(home, "build-graph", "--without", "inverse")
    with home.build(Recipe("encoder", ("graph",))) as draft:
        (draft.path / "weights").write_text("hours of work")


@pytest.mark.parametrize(
    ("give", "what"), [(own_edges, "edges"), (own_corpus, "corpora"), (own_encoder, "'encoder'")]
)
def test_what_a_user_gave_or_trained_is_never_displaced(run, pack, tiny_home, save, give, what):
    give(run, tiny_home, save)
    before = content(tiny_home.path)
    refusal = run(tiny_home, "setup", "--from", pack, status=1).stderr
    assert f"{what}, which this pack would displace" in refusal
    assert content(tiny_home.path) == before


def test_a_damaged_or_outdated_part_is_installed_again(run, pack, new_home, monkeypatch):
    run(new_home, "setup", "--from", pack)
    spoil(new_home.folder("hybrid") / "sense_bias.npy")
    assert "setup --from PACK" in run(new_home, "tag", TEXT, status=1).stderr
    assert "setup --from PACK" in run(new_home, "info").stdout
    run(new_home, "setup", "--from", pack)
    run(new_home, "tag", TEXT)
    monkeypatch.setitem(PARTS, "hybrid", PARTS["hybrid"]._replace(version=99))
    assert "another release" in run(new_home, "setup", "--from", pack, status=1).stderr


def test_training_makes_a_packed_home_whole(run, maker, pack, new_home):
    run(new_home, "setup", "--from", pack)
    with pytest.raises(sensebeam.NotBuiltError, match=r"leaves out tokens\.arrow.*train-models"):
        new_home.open("corpus").table("tokens")
    shutil.copytree(maker.sources, new_home.sources)
    run(new_home, "build-graph")
    run(new_home, "train-models", "--method", "hybrid")
    assert fingerprints(new_home).items() < fingerprints(maker).items()
    assert not any(new_home.manifest(name).get("left_out") for name in new_home.names())


def test_training_never_drops_a_packs_corpora_unasked(run, tiny_home, new_home, save, tmp_path):
    own_corpus(run, tiny_home, save)
    run(tiny_home, "setup")
    run(tiny_home, "pack", tmp_path / "own.pack")
    run(new_home, "setup", "--from", tmp_path / "own.pack")
    shutil.rmtree(tmp_path / "own")
    shutil.copytree(tiny_home.sources, new_home.sources)
    assert "pass --semcor-only" in run(new_home, "train-models", status=1).stderr


def test_the_real_pack_is_small_and_tags_in_the_install_for_tagging(run, home, new_home, tmp_path):
    run(home, "pack", path := tmp_path / "default.pack", "--method", "hybrid")
    assert path.stat().st_size < 120e6
    light = command_with_only(TAGGING, tmp_path / "packages")
    assert "is ready" in light("setup", "--from", path, "--home", new_home.path).stderr
    assert "is ready" in light("setup", "--home", new_home.path).stderr
    tag = ["tag", TEXT, "--format=jsonl", "--parts", "--inventory=wn31", "--inventory=supersense"]
    tag += ["--inventory=hypernym", "--inventory=synonyms"]
    assert light(*tag, "--home", new_home.path).stdout == run(home, *tag).stdout
    assert "tag-corpus" in light("--help").stdout
    refusal = light("train-models", "--home", new_home.path).stderr
    assert refusal.startswith("Error: This needs") and "pip install sensebeam`" in refusal
