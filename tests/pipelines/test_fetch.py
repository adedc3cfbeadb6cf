"""Every address here is a server of the test's own, on loopback."""

import dataclasses
import gzip
import hashlib
import io
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
import zstandard

from sensebeam.checksums import sha256_of
from sensebeam.errors import InputError, SensebeamError
from sensebeam.home import Home
from sensebeam.resources.fetch import catalogue, nltk_data
from sensebeam.resources.fetch import sources as fetch
from sensebeam.resources.fetch.archives import extract
from sensebeam.resources.fetch.catalogue import CATALOGUE, RemoteFile, remote_files
from sensebeam.resources.fetch.download import download, gunzipped_sha256
from sensebeam.resources.fetch.source_folders import SourceFolders
from sensebeam.text import spacy_model
from sensebeam.text.spacy_model import spacy_folder

CONTENT = bytes(range(256)) * 2048


@pytest.fixture
def empty_home(tmp_path, monkeypatch):
    """With none of the developer's own NLTK data or spaCy model in reach."""
    home = Home(tmp_path / "a home")
    roots = [nltk_data.own_nltk_data(home), tmp_path / "own"]
    monkeypatch.setattr(nltk_data, "_roots", lambda home: roots)
    monkeypatch.setitem(sys.modules, spacy_model.MODEL, None)
    return home


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def tar(files, mode="w"):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(content), 0o664
            archive.addfile(member, io.BytesIO(content))
    return stream.getvalue()


def conda_package(package, files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(f"pkg-{Path(package.path).stem}.tar.zst", zstandard.compress(tar(files)))
    return stream.getvalue()


@pytest.fixture
def channel(server, monkeypatch):
    data = {f"lib/nltk_data/{name}/file": name.encode() for name in fetch.NLTK_PACKAGES}
    data["lib/nltk_data/corpora/wordnet_ic/file"] = b"not needed"
    model = conda_package(
        catalogue.SPACY_MODEL, {f"{catalogue.SPACY_MODEL.prefix}config.cfg": b"{}"}
    )
    for name, content in (("NLTK_DATA", tar(data, "w:bz2")), ("SPACY_MODEL", model)):
        pinned = dataclasses.replace(getattr(catalogue, name), sha256=sha256(content))
        monkeypatch.setattr(catalogue, name, pinned)
        server.files[f"/channel/{pinned.path}"] = content


def test_defaults_are_fetched_once_and_only_what_is_needed(empty_home, server, channel, cli):
    fetch.fetch_defaults(empty_home)
    root = nltk_data.own_nltk_data(empty_home)
    files = {str(path.parent.relative_to(root)): path.read_text() for path in root.rglob("file")}
    assert files == {name: name for name in fetch.NLTK_PACKAGES}
    assert not any(path.stat().st_mode & 0o022 for path in [root, *root.rglob("*")])
    assert spacy_model.find_spacy(empty_home) is None
    assert cli("fetch", "spacy", "--home", empty_home.path).exit_code == 0
    assert (spacy_folder(empty_home) / "config.cfg").read_text() == "{}"
    assert not list(empty_home.path.rglob("*.bz2"))
    server.asked.clear()
    assert cli("fetch", "--home", empty_home.path).exit_code == 0
    assert server.asked == []


def test_the_users_own_data_is_used_zipped_or_not(empty_home, server, channel, tmp_path):
    for name in fetch.NLTK_PACKAGES[1:]:
        (tmp_path / "own" / name).mkdir(parents=True)
    with zipfile.ZipFile(tmp_path / "own/corpora/wordnet.zip", "w") as archive:
        archive.writestr("wordnet/file", "zipped")
    fetch.fetch_defaults(empty_home)
    assert not [path for path, _ in server.asked if "linux-64" in path]
    assert (nltk_data.corpus_folder("wordnet", empty_home) / "file").read_text() == "zipped"
    assert nltk_data.corpus_folder("semcor", empty_home) == tmp_path / "own/corpora/semcor"


def test_an_installed_spacy_model_is_used(tmp_path, monkeypatch):
    model = tmp_path / "en_core_web_sm" / "en_core_web_sm-3.8.0"
    model.mkdir(parents=True)
    (model.parent / "__init__.py").touch()
    (model / "config.cfg").touch()
    monkeypatch.delitem(sys.modules, spacy_model.MODEL, raising=False)
    monkeypatch.syspath_prepend(tmp_path)
    assert spacy_folder(Home(tmp_path / "home")) == model


def test_nltk_data_is_looked_for_wherever_nltk_looks(tmp_path):
    script = "import nltk; print(*nltk.data.path, sep='\\n')"  # other tests add to this process's
    theirs = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert theirs
    assert set(theirs) <= {str(root) for root in nltk_data._roots(Home(tmp_path))}


def test_a_mirrors_failure_names_the_package_but_no_password(empty_home, server, monkeypatch, cli):
    monkeypatch.setenv("SENSEBEAM_MIRROR", server.url.replace("//", "//me:secret@"))
    result = cli("setup", "--home", empty_home.path)
    assert "nltk_data" in result.stderr and "404" in result.stderr
    assert "secret" not in result.output


@pytest.mark.parametrize("server", ["https"], indirect=True)
@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_one_certificate_setting_serves_all(empty_home, server, channel, monkeypatch, variable):
    with pytest.raises(SensebeamError, match="set SSL_CERT_FILE"):
        fetch.fetch_defaults(empty_home)
    monkeypatch.setenv(variable, str(server.authority))
    fetch.fetch_defaults(empty_home)
    assert len(server.asked) == 1


def test_a_busy_server_is_asked_again_but_not_for_ever(server, tmp_path):
    server.files["/file"], server.refusals = CONTENT, [503, 429, 502] * 3
    with pytest.raises(SensebeamError, match="again to carry on"):
        download(f"{server.url}/file", tmp_path / "file", sha256(CONTENT))
    assert len(server.refusals) == 2
    download(f"{server.url}/file", tmp_path / "file", sha256(CONTENT))
    assert (tmp_path / "file").read_bytes() == CONTENT


def test_a_download_carries_on_for_as_long_as_it_gains(server, tmp_path):
    server.files["/file"], server.cut_after, server.ranges = CONTENT, 50_000, False
    path = tmp_path / "file"
    with pytest.raises(SensebeamError, match="again to carry on"):
        download(f"{server.url}/file", path, sha256(CONTENT))
    assert not path.exists()
    server.asked, server.ranges = [], True
    download(f"{server.url}/file", path, sha256(CONTENT))
    assert path.read_bytes() == CONTENT
    assert [start for _, start in server.asked] == list(range(50_000, len(CONTENT), 50_000))


def test_a_gzip_with_no_checksum_must_still_be_whole(server, tmp_path):
    server.files["/file"] = gzip.compress(CONTENT)[:-9]
    with pytest.raises(SensebeamError, match="expected content"):
        download(f"{server.url}/file", tmp_path / "file.gz", None, gunzipped_sha256)


@pytest.mark.parametrize(
    ("left", "ranges"), [(CONTENT[:9], False), (b"damaged", True), (CONTENT, True)], ids=list("abc")
)
def test_whatever_an_earlier_run_left_the_file_comes_out_right(server, tmp_path, left, ranges):
    server.files["/file"], server.ranges = CONTENT, ranges
    (tmp_path / ".file.part").write_bytes(left)
    download(f"{server.url}/file", tmp_path / "file", sha256(CONTENT))
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"file": CONTENT}


@pytest.mark.parametrize(("path", "message"), [("/file", "expected content"), ("/none", "404")])
def test_a_wrong_or_missing_file_is_not_kept(server, tmp_path, path, message):
    server.files["/file"] = b"something else"
    with pytest.raises(SensebeamError, match=message):
        download(server.url + path, tmp_path / "file", sha256(CONTENT))
    assert list(tmp_path.iterdir()) == []


def test_a_source_comes_with_those_that_map_it(empty_home, server):
    archive = tar({"WordNet-2.0/dict/index.sense": b"keys", "README": b""}, "w:gz")
    server.files |= {"/adj": gzip.compress(b"<xwn/>"), "/map": b"map", "/wn.tar.gz": archive}
    files = [
        RemoteFile("xwn", "adj.xml.gz", f"{server.url}/adj", sha256(b"<xwn/>")),
        RemoteFile("upc-mappings", "pair/map", f"{server.url}/map", sha256(b"map")),
        RemoteFile("sense-indexes", "2.0", f"{server.url}/wn.tar.gz", None, ("index.sense",)),
        RemoteFile("cili", "not-asked-for", f"{server.url}/none", None),
    ]
    for _ in range(2):
        fetch.fetch_sources(empty_home, ["xwn"], files)
    root = empty_home.path / "sources"
    assert {str(path.relative_to(root)) for path in root.rglob("[!.]*") if path.is_file()} == {
        "xwn/adj.xml.gz",
        "upc-mappings/pair/map",
        "wn-sense-indexes/2.0/index.sense",
    }
    assert len(server.asked) == 3


def test_a_file_with_no_sha256_is_checked_by_its_git_blob_hash(empty_home, server):
    (nouns,) = (file for file in remote_files() if file.path == "noun.xml.gz")
    assert nouns.git_tree.endswith(nouns.url.split("/")[-2])
    files = [dataclasses.replace(nouns, url=f"{server.url}/noun", git_tree=f"{server.url}/tree")]
    # As `echo hello | git hash-object --stdin` gives it.
    tree = b'{"tree": [{"path": "noun.xml.gz", "sha": "ce013625030ba8dba906f756967f9e9ca394464a"}]}'
    for listing, message in ((b"<html>", "does not list"), (tree, "expected content")):
        server.files |= {"/tree": listing, "/noun": b"other\n"}
        with pytest.raises(SensebeamError, match=message):
            fetch.fetch_sources(empty_home, ["xwn"], files)
    server.files["/noun"] = b"hello\n"
    fetch.fetch_sources(empty_home, ["xwn"], files)
    assert (empty_home.path / "sources/xwn/noun.xml.gz").read_bytes() == b"hello\n"


def test_oewn_is_checked_as_it_is_sent(empty_home, server):
    server.files["/oewn"] = content = gzip.compress(b"<LexicalResource/>")
    (listed,) = (file for file in remote_files() if file.source == "oewn")
    file = dataclasses.replace(listed, url=f"{server.url}/oewn")
    with pytest.raises(SensebeamError, match="expected content"):
        fetch.fetch_sources(empty_home, ["oewn"], [file])
    fetch.fetch_sources(empty_home, ["oewn"], [dataclasses.replace(file, sha256=sha256(content))])
    assert (empty_home.sources / "oewn" / file.path).read_bytes() == content


def test_an_unknown_source_lists_the_known(cli, tmp_path):
    result = cli("fetch", "knownet", "--home", tmp_path)
    assert result.exit_code != 0
    assert "glosstag" in result.output


def test_an_archive_cannot_write_outside_its_folder(tmp_path):
    (tmp_path / "a.tar").write_bytes(tar({"data/../../outside": b"text"}))
    with pytest.raises(InputError, match="outside its folder"):
        extract(tmp_path / "a.tar", tmp_path / "folder", lambda name: name)
    assert not (tmp_path / "outside").exists()


@pytest.mark.parametrize("ending", ["bz2", "gz"])
def test_a_truncated_archive_is_named(tmp_path, ending):
    path = tmp_path / f"a.tar.{ending}"
    path.write_bytes(tar({"file": CONTENT}, f"w:{ending}")[:-200])
    with pytest.raises(InputError, match="cut short"):
        extract(path, tmp_path / "folder", lambda name: name)


def test_every_source_has_an_address():
    files = remote_files()
    assert {file.source for file in files} == set(CATALOGUE)
    assert all(file.url.startswith("https://") for file in files)
    parts_of_speech = {file.path.split(".")[0] for file in files if file.source == "xwn"}
    assert parts_of_speech >= {"noun", "verb", "adj", "adv"}


def test_the_checksums_are_those_of_the_real_files(sources, tmp_path):
    folders = SourceFolders(Home(tmp_path), sources)
    for file in (file for file in remote_files() if file.sha256 and not file.as_sent):
        [path] = folders.find(CATALOGUE[file.source].folder, [file.path.removesuffix(".gz")])
        digest = gunzipped_sha256 if path.suffix == ".gz" else sha256_of
        assert digest(path) == file.sha256, path
