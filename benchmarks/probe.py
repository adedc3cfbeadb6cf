"""Times the Python interfaces of whichever sensebeam is on the path, for `benchmarks.sweep`.

Its arguments are a home and a method. Each line of input names an interface and a JSON file of
texts, and is answered with the CPU seconds and the wall seconds. It suits the first release too.
"""

import gc
import json
import sys
import time
from collections import deque
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa

import sensebeam
from sensebeam.api import batches
from sensebeam.home import Home
from sensebeam.options import Options
from sensebeam.tagger import Tagger

HOME, METHOD = sys.argv[1:]
tagger, kernel = sensebeam.load(METHOD, HOME), Tagger(Home(HOME), Options(METHOD))


def read(path: str, share: int) -> list[str]:
    return json.loads(Path(path).read_text())[::share]


def in_beam(path: str, share: int) -> Callable[[], object]:
    from sensebeam.transforms import TagSenses  # before Beam, to keep it quiet  # isort: skip
    import apache_beam as beam

    pipeline = beam.Pipeline("FnApiRunner", argv=[])
    # Not `Create(texts)`, which spends longer compressing them than we spend tagging.
    pipeline | beam.Create([path]) | beam.FlatMap(read, share) | TagSenses(METHOD, home=HOME)
    return pipeline.run


@cache
def language() -> Any:
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("sensebeam", config={"method": METHOD, "home": HOME})
    return nlp


def prepared(interface: str, path: str, share: int = 1) -> Callable[[], object]:
    texts = read(path, share)
    if interface == "TagSenses":
        return in_beam(path, share)
    if interface == "spaCy":
        docs = list(language().tokenizer.pipe(texts))
        return lambda: deque(language().pipe(docs), 0)
    return {
        "bare": lambda: deque((kernel.tag_texts(some) for _, some in batches(texts)), 0),
        "tag_column": lambda: tagger.tag_column(pa.array(texts)),
        "pipe": lambda: deque(tagger.pipe(texts), 0),
    }[interface]


for line in sys.stdin:
    interface, path = json.loads(line)
    prepared(interface, path, share=10)()  # a warm-up
    work = prepared(interface, path)
    gc.collect()
    cpu, wall = time.process_time(), time.perf_counter()
    work()
    print(json.dumps([time.process_time() - cpu, time.perf_counter() - wall]), flush=True)
