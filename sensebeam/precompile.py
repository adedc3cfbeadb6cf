"""numba compiles on first use, once per install. Better at set-up than in every worker of a run."""

from contextlib import suppress

from sensebeam.errors import NotBuiltError
from sensebeam.home import Home
from sensebeam.options import Options
from sensebeam.tagger import Tagger


def compile_kernels(home: Home, method: str) -> None:
    options = Options(method)
    if options.spec.train and not options.slow:
        with suppress(NotBuiltError):  # it was trained for other options than the defaults
            Tagger(home, options).tag_texts(["Lincoln barks."])  # a person has a kernel too
