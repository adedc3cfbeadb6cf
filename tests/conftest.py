"""Fixtures. `tiny_*` need nothing; the others skip unless a variable names their real data."""

import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings
from playwright.sync_api import sync_playwright

from sensebeam.cli import main
from sensebeam.home import Home
from sensebeam.wordnet.lexicon import Lexicon
from tests import miniature

pytest_plugins = ["tests.stores", "tests.web_server"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Tests say which home and sources they use; the developer's own must not leak in.
# The sources move to another variable, since parallel workers inherit this environment.
_SOURCES = os.environ.setdefault("SENSEBEAM_TEST_SOURCES", os.environ.pop("SENSEBEAM_SOURCES", ""))
os.environ.pop("SENSEBEAM_HOME", None)


def pytest_addoption(parser):
    parser.addoption(
        "--require-data", action="store_true", help="fail, not skip, without real data"
    )


def pytest_collection_modifyitems(items):
    """The longest files start first, so that no worker is left to finish alone."""
    longest = ("test_released_stores.py", "test_train_neural.py", "test_clusters.py")
    items.sort(key=lambda item: item.path.name not in longest)


def _folder(request, variable, value):
    if not value:
        assert not request.config.getoption("--require-data"), f"{variable} is not set"
        pytest.skip(f"{variable} is not set")
    assert Path(value).is_dir(), f"{variable} names {value}, which is not a folder"
    return Path(value).resolve()


@pytest.fixture(scope="session")
def home(request):
    """A real home with every method but neural trained. Tests never write to it."""
    return Home(_folder(request, "SENSEBEAM_TEST_HOME", os.environ.get("SENSEBEAM_TEST_HOME")))


@pytest.fixture(scope="session")
def lexicon(home):
    return Lexicon(home)


@pytest.fixture(scope="session")
def sources(request):
    return _folder(request, "SENSEBEAM_SOURCES", _SOURCES)


@pytest.fixture(scope="session")
def eval_data(request):
    return _folder(request, "SENSEBEAM_EVAL", os.environ.get("SENSEBEAM_EVAL"))


@pytest.fixture(scope="session")
def cases(request):
    return _folder(request, "SENSEBEAM_CASES", os.environ.get("SENSEBEAM_CASES"))


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(scope="session")
def cli():
    """Runs `sensebeam ...` in this process. A traceback fails the test."""

    def run(*arguments, stdin=None):
        return CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def run_in(cli):
    """Runs a command in a home, with one worker where it takes workers, and checks its status."""
    takes_workers = ("setup", "train-models", "build-graph", "tag-corpus", "adapt")

    def run(home, name, *arguments, status=0):
        workers = ["--workers", 1] * (name in takes_workers)
        result = cli(name, *arguments, *workers, "--home", home.path)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        assert os.environ.get("CI") != "true", "chromium is not on PATH"
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture(scope="session")
def _built_tiny_home(tmp_path_factory, cli):
    path = tmp_path_factory.mktemp("tiny") / "home"
    miniature.write_nltk_data(path / "sources" / "nltk_data")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("NLTK_DATA", raising=False)
        result = cli("build-graph", "--home", path, "--workers", 1)
    assert result.exit_code == 0, result.output
    return path


@pytest.fixture
def tiny_home(_built_tiny_home, tmp_path, monkeypatch):
    """A home of the test's own, with the miniature's lexicon and graph built and no model."""
    monkeypatch.delenv("NLTK_DATA", raising=False)
    return Home(shutil.copytree(_built_tiny_home, tmp_path / "tiny home"))


@pytest.fixture
def tiny_lexicon(tiny_home):
    return Lexicon(tiny_home)
