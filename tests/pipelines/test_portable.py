"""The path that Flink, Spark and Dataflow share, on Beam's own job service."""

import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from sensebeam.pipelines.engines.portable import one_message
from tests.corpora import TEXTS, read_rows, wait_for, write_jsonl

ROOT = Path(__file__).parents[2]
COMMAND = ["-c", "from sensebeam.cli import main; main()"]
SERVICE = "apache_beam.runners.portability.local_job_service_main"


@pytest.fixture(scope="module")
def staging(tmp_path_factory):
    return tmp_path_factory.mktemp("staging")


@pytest.fixture(scope="module")
def portable(staging, request):
    """Runs Python beside a job service, in a network of their own that has only loopback.

    The service listens on every interface. So where no such network can be made, only CI starts it.
    """
    user = ["--user"] * (os.name == "posix" and os.geteuid() != 0)
    isolated = ["unshare", "--net", *["--map-root-user"] * len(user)]
    isolated += ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*isolated, "true"]).returncode:
        if not request.config.getoption("--require-data"):
            pytest.skip("a network namespace cannot be made; it needs Linux, unshare and ip")
        isolated = []
    port = staging / "port"
    command = [sys.executable, "-m", SERVICE, "--port_file", port, "--staging_dir", staging]
    with subprocess.Popen([*isolated, *command], stderr=subprocess.DEVNULL) as service:
        try:
            wait_for(lambda: port.exists() or service.poll() is not None)
            inside = [
                "nsenter",
                f"--target={service.pid}",
                "--net",
                "--preserve-credentials",
                *user,
            ]
            flags = ["--runner=PortableRunner", f"--job_endpoint=localhost:{port.read_text()}"]
            flags += ["--environment_type=LOOPBACK", f"--temp_location={staging / 'results'}"]
            yield lambda *arguments: subprocess.run(
                [*(inside if isolated else []), sys.executable, *arguments, *flags],
                env=os.environ | {"no_proxy": "localhost,127.0.0.1"},
                capture_output=True,
                text=True,
                timeout=600,
            )
        finally:
            service.kill()


def test_rows_equal_a_local_runs_and_the_package_is_sent(cli, home, portable, staging, tmp_path):
    checkout = tmp_path / "checkout"  # a build writes beside setup.py
    for name in "sensebeam", "pipelines", "transforms", "resources":
        unwanted = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / name, checkout / name, symlinks=True, ignore=unwanted)
    for name in "setup.py", "pyproject.toml", "README.md":
        shutil.copy(ROOT / name, checkout)
    job = ["tag-corpus", write_jsonl(tmp_path / "x.jsonl", TEXTS * 3), "--home", home.path]
    job += ["--method=first-sense", "--split-size=250"]
    sent = ["--setup_file", checkout / "setup.py"]
    done = portable(*COMMAND, *job, "--output", tmp_path / "there", *sent)
    assert done.returncode == 0, done.stderr
    assert cli(*job, "--output", tmp_path / "here", "--workers", 1).exit_code == 0
    assert len(list((tmp_path / "there").glob("part-*"))) > 2
    assert read_rows(tmp_path / "there") == read_rows(tmp_path / "here") != []
    assert list((staging / "results").iterdir()) == []
    (package,) = staging.rglob("*workflow.tar.gz")
    with tarfile.open(package) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    assert {"transforms/taggers.py", "resources/fetch/catalogue.tsv"} <= names


def test_a_bad_record_gives_one_message(home, portable, tmp_path):
    (path := tmp_path / "x.jsonl").write_text("{\n")
    options = ["--output", tmp_path / "out", "--home", home.path, "--method=first-sense"]
    done = portable(*COMMAND, "tag-corpus", path, *options)
    *before, last = done.stderr.splitlines()
    assert done.returncode == 1 and last.startswith(f"Error: {path}, line 1: is not"), done.stderr
    assert len(before) <= 3 and "while running" not in last, done.stderr


SCRIPT = """
import sys
import apache_beam as beam
from sensebeam.errors import SensebeamError
from sensebeam.pipelines.runner import Runner
runner = Runner(1, tuple(sys.argv[1:]))
keyed = beam.Map(lambda n: (n % 2, n))
print(sorted(runner.apply(keyed, range(6), "Means", beam.combiners.MeanCombineFn())))
try:
    runner.map(lambda n: {}[n], [7], "Failing")
except SensebeamError as error:
    print(error)
"""


def test_outputs_are_combined_and_an_unforeseen_error_is_one_message(portable):
    done = portable("-c", SCRIPT)
    means, error, advice = done.stdout.splitlines()
    assert means == "[(0, 2.0), (1, 3.0)]"
    assert error.startswith("A worker failed with") and error.endswith("KeyError: 7")
    assert "logs" in advice and "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Pipeline failed: java.lang.RuntimeException: Traceback (most recent call last):\n"
            '  File "a.py", line 1, in f\n'
            "sensebeam.errors.SensebeamError: One.\nTwo. [while running 'Map(f)']\n\n"
            "\tat org.apache.beam.Runner.run(Runner.java:1)",
            "One.\nTwo.",
        ),
        ("No job slots\n\tat org.apache.flink.A.b(A.java:1)", "The job failed on R: No job slots"),
        ("", "The job failed on R: RuntimeError"),
    ],
)
def test_a_java_job_servers_text_becomes_one_message(text, expected):
    assert one_message(RuntimeError(text), "R") == expected
