"""The baseline that picks a sense by chance."""

from sensebeam.methods import MethodSpec

_LOAD = f"{__name__}.method:load"
SPEC = MethodSpec("random", load=_LOAD, load_carried=_LOAD)
