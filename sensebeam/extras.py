"""Tells a user how to install a package that sensebeam needs for the job in hand."""

import shlex
import sys
from importlib.util import find_spec

from sensebeam.errors import SensebeamError

# The modules that each extra brings. A test holds this to pyproject.toml.
EXTRAS = {
    "spacy": ("spacy",),
    "erg": ("delphin",),
    "lmf": ("wn",),
    "documents": ("openpyxl", "pypdf"),
    "serve": ("fastapi", "pydantic", "starlette", "uvicorn"),
    "neural-tagging": ("onnxruntime", "tokenizers"),
    "neural": ("onnxruntime", "tokenizers", "onnx", "onnxscript", "torch", "transformers"),
}


def install_command(extra: str | None) -> str:
    """With this Python's own pip, which finds sensebeam installed and adds only what it needs."""
    package = f"sensebeam[{extra}]" if extra else "sensebeam"
    return shlex.join([sys.executable, "-m", "pip", "install", package])


def lacking(module: str) -> SensebeamError | None:
    """None unless an extra has the module, or the install is one for tagging alone."""
    module = module.partition(".")[0]
    extra = next((name for name, modules in EXTRAS.items() if module in modules), None)
    return _error([module], extra) if extra or not find_spec("apache_beam") else None


def is_installed(extra: str) -> bool:
    return not _missing(extra)


def require(extra: str) -> None:
    if missing := _missing(extra):
        raise _error(missing, extra)


def _missing(extra: str) -> list[str]:
    return [module for module in EXTRAS[extra] if find_spec(module) is None]


def _error(modules: list[str], extra: str | None) -> SensebeamError:
    return SensebeamError(f"This needs {', '.join(modules)}. Run `{install_command(extra)}`.")
