"""Floors under the default method on real data, a little below its measured figures."""

import pytest

from sensebeam.options import Options
from sensebeam.pipelines.evaluate import evaluate
from sensebeam.tagger import Tagger


@pytest.mark.parametrize(("raw", "floor"), [(False, 76.8), (True, 71.6)])
def test_the_default_method_keeps_its_f1_on_all(home, eval_data, raw, floor):
    report = evaluate(Tagger(home, Options()), eval_data / "unified/ALL/ALL.data.xml", raw=raw)
    assert report["f1"] >= floor
