"""The baseline that takes the sense WordNet lists first."""

from sensebeam.methods import MethodSpec

_LOAD = f"{__name__}.method:load"
SPEC = MethodSpec("first-sense", load=_LOAD, load_carried=_LOAD)
