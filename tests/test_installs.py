"""Real installs, outside the checkout. They take minutes, so they run only when asked for.

SENSEBEAM_TEST_PYTHONS names the interpreters, as PATH names folders. They install the last commit.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from string import Template

import pyarrow.parquet as pq
import pytest
import requests

from tests import miniature
from tests.installs import ROOT

PYTHONS = [name for name in os.environ.get("SENSEBEAM_TEST_PYTHONS", "").split(os.pathsep) if name]
TEXT = "We fished from the muddy bank of the river."
OUTSIDE = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "NUMBA", "NLTK"))}

pytestmark = pytest.mark.skipif(not PYTHONS, reason="SENSEBEAM_TEST_PYTHONS is not set")


def shell(script, folder, variables, **settings):
    done = subprocess.run(
        ["sh", "-ec", script], cwd=folder, env=variables, capture_output=True, text=True, **settings
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def clone(cli, home, tmp_path_factory):
    """With a pack beside its files."""
    folder = tmp_path_factory.mktemp("clone")
    shell(f"git clone --quiet '{ROOT}' .", folder, OUTSIDE)
    made = cli("pack", folder / "sensebeam.pack", "--method", "hybrid", "--home", home.path)
    assert made.exit_code == 0, made.output
    return folder


@pytest.mark.parametrize("python", PYTHONS)
def test_the_wheel_and_the_git_url_run_the_main_job(python, clone, tmp_path):
    variables = OUTSIDE | {"PATH": f"{tmp_path}/venv/bin:{os.environ['PATH']}"}
    shell(f"'{python}' -m venv venv; pip wheel --no-deps '{clone}'", tmp_path, variables)
    for way, package in {"wheel": "../*.whl", "git": f"git+{clone.as_uri()}"}.items():
        (folder := tmp_path / way).mkdir()
        (folder / "notes.csv").write_text(f"id,text\na,{TEXT}\nb,The bank raised its rates.\n")
        miniature.write_nltk_data(folder / "tiny/sources/nltk_data")
        script = f"""
            pip uninstall --yes sensebeam; pip install --no-compile {package}
            sensebeam build-graph --home tiny --workers 2
            sensebeam train-models --home tiny --workers 2 --method hybrid
            sensebeam setup --home real --from '{clone}/sensebeam.pack'
            sensebeam tag-corpus notes.csv --home real --output tagged --workers 2
            sensebeam report tagged --home real --output report.html
            python -c 'import sensebeam.resources.labels as it; print(it.shipped("senses").stat())'
        """
        assert "Warning" not in shell(script, folder, variables).stderr
        keys = pq.read_table(folder / "tagged")["sense_key"].to_pylist()
        assert {"bank%1:17:01::", "bank%1:14:00::"} <= set(keys)
        assert "bank" in (folder / "report.html").read_text()


class Build:
    """Follows the Dockerfile's steps on this machine, with its folders under `root`."""

    def __init__(self, context, root, python):
        self.context, self.root, self.stages, self.settings = context, root, {}, {}
        (root / "bin").mkdir()
        (root / "bin/python").symlink_to(python)
        self.base = OUTSIDE | {"PATH": f"{root}/bin:/usr/bin:/bin"}

    def run(self, target):
        text = (self.context / "Dockerfile").read_text().replace("\\\n", "")
        text = re.sub(r"(?<=[ =<>])/(source|opt)\b", rf"{self.root}/image/\1", text)
        for stage in re.split("(?m)^FROM ", text)[1:]:
            (parent, _, name), *steps = (
                line.split(None, 1 if number else 2)
                for number, line in enumerate(stage.splitlines())
                if line and not line.startswith("#")
            )
            self.variables = dict(self.stages.get(parent, self.base))
            (self.root / "image").mkdir()
            for kind, rest in steps:
                self.step(kind, rest)
            if name == target:
                return
            self.stages[name] = self.variables
            (self.root / "image").rename(self.root / name)

    def step(self, kind, rest):
        if kind == "RUN":
            shell(rest, self.root, self.variables)
            return
        self.settings[kind] = rest
        words = shlex.split(Template(rest).substitute(self.variables))
        if kind in ("ARG", "ENV"):
            self.variables |= dict(word.split("=") for word in words)
        elif kind in ("COPY", "ADD"):
            flags = dict(word.split("=") for word in words if word.startswith("--"))
            *sources, target = words[len(flags) :]
            if stage := flags.get("--from"):
                sources = [each.replace("/image/", f"/{stage}/") for each in sources]
            Path(os.path.dirname(target)).mkdir(parents=True, exist_ok=True)
            subprocess.run(["cp", "-r", *sources, target], cwd=self.context, check=True)
            if owner := flags.get("--chown"):
                subprocess.run(["chown", "-R", owner, target], check=True)


@pytest.fixture
def open_folder():
    """One that any user can enter, as pytest's own are not."""
    if os.geteuid():
        pytest.skip("only root can become another user")
    os.chmod(folder := Path(tempfile.mkdtemp()), 0o755)
    yield folder
    shutil.rmtree(folder)


def test_the_tagger_images_steps_give_a_plain_user_a_server_that_compiles_nothing(
    clone, open_folder
):
    """Any user must be able to run the first of the interpreters."""
    (build := Build(clone, open_folder, PYTHONS[0])).run("tagger")
    user, group = map(int, build.settings["USER"].split(":"))
    as_user = {"user": user, "group": group, "extra_groups": []}
    variables = build.variables | {"HOME": "/", "XDG_CACHE_HOME": ""}
    kernels = Path(variables["NUMBA_CACHE_DIR"])
    compiled = {path: path.stat().st_mtime_ns for path in kernels.rglob("*.nb?")}
    writable = shell("find image -writable -prune", open_folder, variables, **as_user).stdout
    assert user and writable.split() == [str(kernels.relative_to(open_folder))]

    tagged = shell(f"sensebeam tag '{TEXT}'", open_folder, variables, **as_user)
    assert "bank%1:17:01::" in tagged.stdout and not tagged.stderr
    command = json.loads(build.settings["ENTRYPOINT"]) + json.loads(build.settings["CMD"])
    command += ["--host", "127.0.0.1", "--port", "0"]  # as no container walls it in
    with subprocess.Popen(
        command, cwd="/", env=variables, stderr=subprocess.PIPE, text=True, **as_user
    ) as server:
        try:
            url = re.search(r"http://\S+", server.stderr.readline())[0]
            with requests.Session() as session:
                session.trust_env = False
                answer = session.post(f"{url}tag", json={"texts": [TEXT]}, timeout=60)
        finally:
            server.terminate()
    assert "bank%1:17:01::" in answer.text
    assert compiled and compiled == {p: p.stat().st_mtime_ns for p in kernels.rglob("*.nb?")}
