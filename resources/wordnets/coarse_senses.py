"""Reads a user's coarse senses: clusters of sense keys, one a line."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa

from sensebeam.errors import InputError
from sensebeam.lines import numbered_lines
from sensebeam.progress import say
from sensebeam.wordnet.lexicon import Lexicon
from sensebeam.wordnet.sense_clusters import Clusters

LARGEST_CLUSTER = 1000  # senses; the distance between two clusters costs the product of their sizes
_FIELD = re.compile(r'[^\s,;|"]+')  # no sense key holds any of these separators
_KEY = re.compile(r"[^%]+%[1-5]:\d\d:\d\d:[^:]*:(\d\d)?")


def _listed_keys(path: Path) -> tuple[list[str], list[int]]:
    """Each key and its line. Lines with no key are titles if they come first."""
    keys: list[str] = []
    lines: list[int] = []
    for number, line in numbered_lines(path):
        if line.lstrip().startswith("#") or not (keys or "%" in line):
            continue
        fields = _FIELD.findall(line)
        for field in fields:
            if not _KEY.fullmatch(field):
                cause = f"{field[:60]!r} is not a sense key such as bank%1:17:01::."
                raise InputError(path, number, cause)
        keys += fields
        lines += [number] * len(fields)
    return keys, lines


def read_clusters(path: Path, lexicon: Lexicon) -> Clusters:
    """Keys that WordNet 3.0 lacks are counted aloud and left out."""
    keys, lines = _listed_keys(path)
    found = lexicon.find_senses(pa.array(keys, pa.string()))
    known = np.flatnonzero(found >= 0)
    if len(known) == 0:
        cause = "holds no sense key of WordNet 3.0. Put each cluster's keys on one line."
        raise InputError(path, None, cause)
    if len(known) < len(keys):
        first = int(np.argmax(found < 0))
        say(
            f"{path}: left out {len(keys) - len(known):,} of {len(keys):,} keys that WordNet 3.0 "
            f"lacks, such as {keys[first]} on line {lines[first]}."
        )
    senses, line = found[known], np.array(lines)[known]
    clusters = Clusters.of(senses, line, len(lexicon.sense_key))
    sizes = np.diff(clusters.cluster_senses)[clusters.sense_cluster[senses]]
    if sizes.max() > LARGEST_CLUSTER:
        number = int(line[np.argmax(sizes)])
        raise InputError(path, number, f"starts a cluster of over {LARGEST_CLUSTER:,} senses.")
    return clusters
