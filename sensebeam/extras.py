"""Tells a user how to install a package that sensebeam needs for the job in hand."""

from importlib.util import find_spec

from sensebeam.errors import SensebeamError

# The modules that each extra brings. A test holds this to pyproject.toml.
EXTRAS = {
    "spacy": ("spacy",),
    "erg": ("delphin",),
    "documents": ("openpyxl", "pypdf"),
    "serve": ("fastapi", "pydantic", "starlette", "uvicorn"),
    "neural-tagging": ("onnxruntime", "tokenizers"),
    "neural": ("onnxruntime", "tokenizers", "onnx", "onnxscript", "torch", "transformers"),
}


def lacking(module: str) -> SensebeamError:
    """For a module of an extra, or one that an install for tagging alone leaves out."""
    module = module.partition(".")[0]
    extra = next((name for name, modules in EXTRAS.items() if module in modules), None)
    return _error([module], extra)


def is_installed(extra: str) -> bool:
    return not _missing(extra)


def require(extra: str) -> None:
    if missing := _missing(extra):
        raise _error(missing, extra)


def _missing(extra: str) -> list[str]:
    return [module for module in EXTRAS[extra] if find_spec(module) is None]


def _error(modules: list[str], extra: str | None) -> SensebeamError:
    # pip finds sensebeam installed, and adds only what it needs.
    command = f"pip install 'sensebeam[{extra}]'" if extra else "pip install sensebeam"
    return SensebeamError(f"This needs {', '.join(modules)}. Run `{command}`.")
