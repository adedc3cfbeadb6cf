"""The local engine, with real worker processes, and the options that choose a runner."""

import functools
import gc
import importlib.util
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import apache_beam as beam
import click
import psutil
import pytest
from click.testing import CliRunner

from sensebeam.cli.options.runner import pipeline_command
from sensebeam.errors import InputError, SensebeamError
from sensebeam.pipelines.engines import pool
from sensebeam.pipelines.runner import Progress, Runner, usable_cores


@pytest.fixture(autouse=True)
def nothing_is_left(tmp_path_factory, monkeypatch):
    """Python's tracker of locks stays, idle, until this process ends."""
    scratch = tmp_path_factory.mktemp("scratch")
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setattr(tempfile, "tempdir", None)
    before = set(psutil.Process().children())
    yield
    new = set(psutil.Process().children()) - before
    assert [child for child in new if "resource_tracker" not in child.cmdline()[-1]] == []
    assert list(scratch.iterdir()) == []


def test_workers_are_processes_that_open_no_socket_and_use_one_thread(monkeypatch, capfd):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "8")

    def inspect(_):
        import numba

        assert gc.isenabled()
        print("a stray line", flush=True)
        sockets = psutil.Process().net_connections("all")
        threads = numba.config.NUMBA_NUM_THREADS, os.environ["OPENBLAS_NUM_THREADS"]
        assert "boto3" not in sys.modules and importlib.util.find_spec("boto3")
        return os.getppid(), sockets, threads

    runner, variables = Runner(2, ("--runner", "DirectRunner")), dict(os.environ)
    assert runner.map(inspect, range(4), "Inspecting") == [(os.getpid(), [], (1, "1"))] * 4
    assert capfd.readouterr().out == ""
    assert os.environ == variables


def test_workers_that_start_early_do_the_first_work_or_end_unused():
    with pool.started_early(2, functools.partial(int, "an error, which is dropped")):
        early = {child.pid for child in psutil.Process().children()}
        assert set(Runner(2).map(lambda _: os.getpid(), range(2), "Asking")) <= early
    with pool.started_early(2, int):
        pass


def test_work_goes_to_whoever_is_free(tmp_path):
    def work(number):
        (tmp_path / str(number)).touch()
        while number == 0 and len(list(tmp_path.iterdir())) < 200:
            time.sleep(0.05)
        return os.getpid()

    first, *others = Runner(2).map(work, range(200), "Working")
    assert len(set(others)) == 1 and first not in others


@pytest.mark.parametrize("workers", [1, 2])
def test_outputs_are_combined_by_key_across_workers(workers):
    keyed = beam.FlatMap(lambda number: [(number % 2, number), ("all", number)])
    means = Runner(workers).apply(keyed, range(10), "Means", beam.combiners.MeanCombineFn())
    assert sorted(means, key=str) == [("all", 4.5), (0, 4.0), (1, 5.0)]


@pytest.mark.parametrize("workers", [1, 2])
def test_two_threads_get_their_own_results(workers, tmp_path):
    def run(name):
        def work(number):
            (tmp_path / name).touch()
            while len(list(tmp_path.iterdir())) < 2:  # until both pipelines are running
                time.sleep(0.05)
            return name * number

        return Runner(workers).map(work, [1, 2, 3], name)

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(run, "ab")) == [["a", "aa", "aaa"], ["b", "bb", "bbb"]]


@pytest.mark.parametrize("workers", [1, 2])
def test_map_gives_results_in_the_order_of_the_items(workers):
    items, weighed = [3, None, "a", (1, [2]), 2.5, 3, True], []
    progress = Progress("Wrapping", lambda result: weighed.append(result) or 1)
    assert Runner(workers).map(lambda item: [item], iter(items), progress) == [[i] for i in items]
    assert sorted(map(repr, weighed)) == sorted(repr([item]) for item in items)
    assert Runner(workers).map(abs, [], "Nothing") == []


@pytest.mark.parametrize(("workers", "elements"), [(1, [1, 2]), (8, [1]), (8, [])])
def test_one_worker_or_one_element_needs_no_other_process(workers, elements):
    pids = Runner(workers).map(lambda _: os.getpid(), elements, "Asking")
    assert pids == [os.getpid()] * len(elements)


@pytest.mark.parametrize("workers", [1, 2])
def test_an_error_arrives_as_it_was_raised_without_waiting_for_other_work(workers, capfd):
    def work(number):
        if number == workers - 1:
            raise InputError("a.txt", 3, "is bad.")
        threading.Event().wait()

    with pytest.raises(InputError) as raised:
        Runner(workers).map(work, [0, 1], "Working")
    assert str(raised.value) == "a.txt, line 3: is bad."
    assert "Traceback" not in capfd.readouterr().err


def test_an_error_that_cannot_be_pickled_keeps_its_message():
    def work(_):
        raise ValueError("is bad.", threading.Lock())

    with pytest.raises(RuntimeError, match=r"ValueError: .*is bad"):
        Runner(2).map(work, [0, 1], "Working")


def test_a_worker_that_dies_fails_the_run():
    def work(number):
        return os.kill(os.getpid(), signal.SIGKILL) if number else threading.Event().wait()

    with pytest.raises(SensebeamError, match="killed by signal 9"):
        Runner(2).map(work, [0, 1], "Working")


SCRIPT = """
import signal, sys, threading
from sensebeam.pipelines.engines import pool
from sensebeam.pipelines.runner import Runner
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits SIG_IGN
print("started", flush=True)
def work(number):
    print("busy", flush=True)
    return -number if sys.argv[1] == "end" else threading.Event().wait()
try:
    print(Runner(2).map(work, [1, 2], "Working"), "apache_beam" in sys.modules)
except KeyboardInterrupt:
    print("stopped")
"""


def start_script(folder, argument):
    """A script with no `__main__` guard, run among the user's files by a Python with a space."""
    (folder / "script.py").write_text(SCRIPT)
    (folder / "a folder").symlink_to(sys.prefix)
    (work := folder / "work").mkdir()
    for name in "pipelines/__init__.py", "sensebeam/__init__.py", "signal.py":
        (work / name).parent.mkdir(exist_ok=True)
        (work / name).write_text("raise SystemExit('not our own')")
    python = folder / "a folder" / os.path.relpath(sys.executable, sys.prefix)
    return psutil.Popen(
        [python, folder / "script.py", argument],
        cwd=work,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def test_the_users_script_and_files_do_not_break_workers(tmp_path):
    with start_script(tmp_path, "end") as driver:
        output, errors = driver.communicate()
    assert output == "started\n[-1, -2] False\n", errors
    assert "Traceback" not in errors and "own" not in errors


@pytest.mark.parametrize("ctrl_c", [False, True])
def test_workers_end_with_a_driver_that_is_killed_or_interrupted(tmp_path, ctrl_c):
    with start_script(tmp_path, "wait") as driver:
        said = ""
        while said.count("busy") < 2 and driver.poll() is None:
            said += driver.stderr.readline()
        children, sockets = driver.children(), driver.net_connections("all")
        os.killpg(driver.pid, signal.SIGINT) if ctrl_c else driver.kill()
        output, errors = driver.communicate(timeout=60)  # ends when no process holds the pipes
    assert len(children) >= 2 and sockets == []
    assert ("stopped" in output, "Traceback" in errors) == (ctrl_c, False)


def test_another_runner_returns_results_through_its_temp_location(tmp_path):
    runner = Runner(1, ("--runner=BundleBasedDirectRunner", f"--temp_location={tmp_path}"))
    assert runner.map(abs, [-1, -2], "Sizes") == [1, 2]
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(SensebeamError, match="--runner Flinck cannot be used"):
        Runner(1, ("--runner=Flinck", runner.beam_args[1])).map(abs, [1], "Sizes")
    with pytest.raises(SensebeamError, match="needs --temp_location"):
        Runner(1, runner.beam_args[:1]).map(abs, [1], "Sizes")


@pipeline_command
@click.argument("inputs", nargs=-1)
@click.option("--output")
def echo(runner, inputs, output):
    click.echo(f"{runner.workers} {runner.engine} {runner.beam_args} {inputs} {output}")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a", f"{usable_cores()} local () ('a',) None"),
        (
            "a --runner DaskRunner b --workers 3 --streaming c --output --x -- --d",
            "3 dask ('--runner=DaskRunner', '--streaming') ('a', 'b', 'c', '--d') --x",
        ),
        ("--runner=FlinkRunner --flink_extra=4", "portable ('--runner=FlinkRunner', '--flin"),
        ("a --ouput b", "Did you mean '--output'?"),
        ("--flink_extra=4", "No such option"),
        ("--dask_client_address x", "needs --runner DaskRunner"),
        ("--max_num_workers many", "invalid int value"),
        ("--flexrs_goal COST_OPTIMIZED a", "('--flexrs_goal=COST_OPTIMIZED',) ('a',)"),
        ("--runner", "expected one argument"),
    ],
)
def test_beam_options_are_told_from_ours_and_from_mistakes(line, expected):
    assert expected in CliRunner().invoke(echo, line.split(), catch_exceptions=False).output
