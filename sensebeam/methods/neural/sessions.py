"""Opens models in ONNX Runtime, on the CPU or on a GPU."""

import contextlib
import ctypes
import multiprocessing
import os
import re
import sys
from functools import cache
from pathlib import Path

import onnxruntime

from sensebeam.errors import SensebeamError

_CUDA = "CUDAExecutionProvider"


def open_session(model: Path, device: str = "cpu") -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # workers are the unit of parallelism
    options.enable_mem_pattern = False  # windows differ in length, so its plans only cost time
    onnxruntime.set_default_logger_severity(3)
    options.log_severity_level = 3
    onnxruntime.disable_telemetry_events()
    if device == "cpu":
        slower = ["SkipLayerNormFusion"]  # than the two operations that it joins
        providers = ["CPUExecutionProvider"]
        return onnxruntime.InferenceSession(model, options, providers, disabled_optimizers=slower)
    if gpus := usable_gpus():
        provider = _CUDA, {"device_id": worker_number() % gpus}
        session = onnxruntime.InferenceSession(model, options, [provider])
        if _CUDA in session.get_providers():  # without CUDA's libraries it falls back to the CPU
            return session
    raise SensebeamError(
        "--device cuda needs an NVIDIA GPU, and `pip install 'onnxruntime-gpu[cuda,cudnn]'` in "
        "place of onnxruntime. ONNX Runtime finds no GPU here. Install that, or use --device cpu."
    )


def fastest_device() -> str:
    return "cuda" if usable_gpus() else "cpu"


@cache
def usable_gpus() -> int:
    """How many ONNX Runtime can use, within CUDA_VISIBLE_DEVICES. Loads CUDA's libraries."""
    if _CUDA not in onnxruntime.get_available_providers():
        return 0
    with contextlib.redirect_stdout(sys.stderr):
        onnxruntime.preload_dlls()  # pip puts them where the loader does not look
    count = ctypes.c_int(0)
    with contextlib.suppress(OSError):  # no driver
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
        driver.cuInit(0)
        driver.cuDeviceGetCount(ctypes.byref(count))
    return count.value


def worker_number() -> int:
    """A pool numbers its processes in their names. Other workers go by their process id."""
    numbered = re.search(r"\d+$", multiprocessing.current_process().name)
    return int(numbered[0]) if numbered else os.getpid()
