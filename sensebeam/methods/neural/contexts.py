"""The frozen layers' states for the training text, worked out once and kept on disk."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from onnxruntime import InferenceSession

from sensebeam.arrays import Array
from sensebeam.errors import SensebeamError
from sensebeam.methods.neural.windows import Windows
from sensebeam.progress import bar

_WINDOWS_A_SAVE = 500
_LARGEST = np.finfo(np.float16).max


def read_contexts(
    session: InferenceSession, windows: Windows, needed: Array, path: Path, threads: int
) -> Array:
    """A row for each of `windows.pieces`, filled in for the needed windows. Resumes from `path`."""
    width = session.get_outputs()[0].shape[-1]
    inputs = [each.name for each in session.get_inputs()]  # fields of Windows
    states = _on_disk(path.with_suffix(".states"), (len(windows.pieces), width), np.float16)
    done = _on_disk(path.with_suffix(".done"), (len(windows),), np.bool_)

    def read(window: int) -> None:
        pieces = slice(*windows.window_pieces[window : window + 2])
        [found] = session.run(None, {name: getattr(windows, name)[None, pieces] for name in inputs})
        states[pieces] = found[0].clip(-_LARGEST, _LARGEST)

    left = needed[~done[needed]]
    # Writing to a memory map on a full disk would kill the process without a word.
    room = np.diff(windows.window_pieces)[left].sum() * states[0].nbytes
    if room > shutil.disk_usage(path.parent).free:
        raise SensebeamError(
            f"Training needs {room / 1e6:,.0f} MB more in {path.parent} for the {path.name}. "
            "Free some disk, and run the command again."
        )
    progress = bar(
        None, f"Reading the {path.name}", initial=len(needed) - len(left), total=len(needed)
    )
    with progress, ThreadPoolExecutor(threads) as pool:
        for start in range(0, len(left), _WINDOWS_A_SAVE):
            chosen = left[start : start + _WINDOWS_A_SAVE]
            for _ in pool.map(read, chosen):
                progress.update()
            states.flush()
            done[chosen] = True
    return states


def _on_disk(path: Path, shape: tuple[int, ...], dtype: type) -> np.memmap:
    path.touch()
    return np.memmap(path, dtype, "r+", shape=shape)
