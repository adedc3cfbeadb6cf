"""The standard library's process pool, with workers that never outlive their work.

This module imports nothing heavy, since a worker must limit its threads before numpy loads.
"""

import contextlib
import multiprocessing
import os
import pickle
import shutil
import signal
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType
from typing import Any

import cloudpickle

from sensebeam.errors import SensebeamError
from sensebeam.start_up import importing

_TASK_SECONDS = 6  # quick items share a task, since a task's pipeline has a fixed cost
_THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "RAYON_NUM_THREADS",
)
_starting = threading.Lock()
_early: list[tuple[contextlib.ExitStack, ProcessPoolExecutor]] = []  # with what ends it


@contextlib.contextmanager
def _without_user_code() -> Iterator[None]:
    """A process spawned here does not run the user's script again, or import their `token.py`."""
    with _starting:
        main, safe_path = sys.modules["__main__"], os.environ.get("PYTHONSAFEPATH")
        sys.modules["__main__"], os.environ["PYTHONSAFEPATH"] = ModuleType("__main__"), "1"
        try:
            yield
        finally:
            sys.modules["__main__"], os.environ["PYTHONSAFEPATH"] = main, safe_path or ""
            if safe_path is None:
                del os.environ["PYTHONSAFEPATH"]


class _Worker(SpawnProcess):
    def start(self) -> None:
        with _without_user_code():
            super().start()


class _Context(SpawnContext):
    """Lists the workers, which a pool cannot be asked to kill before Python 3.14."""

    def __init__(self) -> None:
        self.workers: list[_Worker] = []

    def Process(self, **settings: Any) -> _Worker:  # type: ignore[override]
        self.workers.append(worker := _Worker(**settings))
        return worker


def _prepare_worker(folder: str) -> None:
    def end_with_driver() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the driver's to handle
    threading.Thread(target=end_with_driver, daemon=True).start()
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, "1"))
    os.dup2(2, 1)  # standard output is for results
    tempfile.tempdir = folder


def _run_task(prepare: Callable[[], None], task: bytes) -> tuple[str, float]:
    """Gives the result's file, and the seconds taken.

    The pool's own pipe would hang the driver if a worker died halfway through a large result.
    """
    with importing():
        prepare()
        function, batch = pickle.loads(task)
    start = time.monotonic()
    try:
        result = function(batch)
    except Exception as error:
        try:
            pickle.loads(pickle.dumps(error))
        except Exception:  # which the pool would report as a dead worker
            raise RuntimeError(traceback.format_exception_only(error)[0].strip()) from error
        raise
    with tempfile.NamedTemporaryFile(delete=False) as stream:
        cloudpickle.dump(result, stream)
    return stream.name, time.monotonic() - start


@contextlib.contextmanager
def _pool(workers: int) -> Iterator[ProcessPoolExecutor]:
    context = _Context()
    with tempfile.TemporaryDirectory(prefix="sensebeam-", ignore_cleanup_errors=True) as folder:
        with _without_user_code():  # its locks spawn the process that tracks them
            pool = ProcessPoolExecutor(workers, context, _prepare_worker, (folder,))
        try:
            yield pool
        except BrokenExecutor:
            pool.shutdown()  # which has sent SIGTERM to the survivors
            codes = [worker.exitcode or 0 for worker in context.workers]
            code = next((c for c in codes if c not in (0, -signal.SIGTERM)), min(codes))
            cause = f"was killed by signal {-code}" if code < 0 else f"ended with code {code}"
            raise SensebeamError(
                f"A worker process {cause}. If memory ran out, use fewer --workers. "
                "Run the same command again to carry on."
            ) from None
        finally:
            for worker in context.workers:
                if worker.pid:
                    worker.kill()
            pool.shutdown()


def _try(prepare: Callable[[], None]) -> None:
    with importing(), contextlib.suppress(Exception):
        prepare()


@contextlib.contextmanager
def started_early(workers: int, prepare: Callable[[], None]) -> Iterator[None]:
    """Starts workers that call `prepare`, for the block's first `map_batches` to take over.

    An error in `prepare` is dropped, since the work that needed it will raise it again.
    """
    with contextlib.ExitStack() as stack:
        pool = stack.enter_context(_pool(workers))
        for _ in range(workers):
            pool.submit(_try, prepare)
        _early.append((stack, pool))
        stack.callback(_early.clear)
        yield


def map_batches(
    function: Callable[[Sequence[Any]], Any],
    items: Sequence[Any],
    workers: int,
    receive: Callable[[Any], None],
    prepare: Callable[[], None],
) -> None:
    """Hands the items out in batches, in order, to whoever is free. Results come as they end.

    A worker calls `prepare` before it unpickles a batch.
    """
    running: dict[Future[tuple[str, float]], int] = {}
    taken = 0

    def submit(wanted: int) -> None:
        nonlocal taken
        size = max(1, min(wanted, (len(items) - taken) // (2 * workers)))
        if batch := items[taken : taken + size]:
            running[pool.submit(_run_task, prepare, cloudpickle.dumps((function, batch)))] = size
            taken += size

    with contextlib.ExitStack() as stack:
        if _early:
            ending, pool = _early.pop()
            stack.push(ending)
        else:
            pool = stack.enter_context(_pool(workers))
        for _ in range(workers):
            submit(1)
        pool.submit(int)  # the pool watches its newest worker only from the next submission on
        while running:
            for task in wait(running, return_when=FIRST_COMPLETED).done:
                path, seconds = task.result()
                submit(int(running.pop(task) * _TASK_SECONDS / max(seconds, 0.01)))
                with open(path, "rb") as stream:
                    receive(pickle.load(stream))
                os.remove(path)
