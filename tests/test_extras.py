"""A package that the install lacks is named, with the command that adds it."""

import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import sensebeam
from sensebeam.extras import EXTRAS
from tests.installs import TAGGING

PROJECT = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())["project"]


def packages_of(extra):
    for requirement in map(Requirement, PROJECT["optional-dependencies"][extra]):
        if requirement.name == "sensebeam":
            yield from (name for inner in requirement.extras for name in packages_of(inner))
        else:
            yield requirement.name


def test_each_extra_brings_the_modules_that_its_message_promises():
    owners = packages_distributions()
    for extra, modules in EXTRAS.items():
        named = {owners.get(module, [module])[0].lower() for module in modules}
        assert named == set(packages_of(extra))
        assert not named & {Requirement(line).name for line in PROJECT["dependencies"]}


@pytest.fixture
def without(monkeypatch):
    def hide(package):
        for name in [name for name in sys.modules if name.partition(".")[0] == package]:
            monkeypatch.delitem(sys.modules, name)
        monkeypatch.setitem(sys.modules, package, None)

    return hide


def test_a_document_that_needs_an_extra_stops_the_run(cli, home, save, tmp_path, without):
    without("pypdf")
    given = [save("in/b.pdf", "%PDF-1.4"), "--workers", 1, "--on-error", "skip"]
    result = cli("tag-corpus", *given, "--output", tmp_path / "out", "--home", home.path)
    assert "This needs pypdf. Run `" in result.stderr
    assert " -m pip install 'sensebeam[documents]'`." in result.stderr


def test_serve_names_its_extra(cli, tmp_path, without):
    without("fastapi")
    result = cli("serve", "--port", 0, "--home", tmp_path)
    assert "This needs fastapi." in result.stderr and "'sensebeam[serve]'" in result.stderr


def test_without_spacy_frames_name_the_extra_and_the_rest_is_trained(cli, tiny_home, without):
    without("spacy")
    result = cli("train-models", "--workers", 1, "--home", tiny_home.path)
    assert result.exit_code == 0 and "Going on without scf" in result.stderr
    assert tiny_home.has("hybrid") and not tiny_home.has("scf")
    with pytest.raises(sensebeam.SensebeamError, match=r"sensebeam\[spacy\]"):
        sensebeam.load(home=tiny_home.path, frames=True).tag("The geese ran.")


def test_the_install_for_tagging_has_the_projects_own_bounds():
    assert set(TAGGING) < set(PROJECT["dependencies"])
