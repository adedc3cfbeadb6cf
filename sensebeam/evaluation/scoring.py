"""Senseval's scoring (Melamed and Resnik 2000): an answer earns the share it gives to gold senses.

Senses are compared as strings, so any inventory can be scored.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from sensebeam.arrays import Array, positions_by_value
from sensebeam.evaluation import NOT_SENSES, Key
from sensebeam.evaluation.statistics import bootstrap_intervals, mcnemar, ratios

Report = dict[str, Any]  # as `--json` prints it

TUNING_SET = "semeval2007"
_POS_NAMES = ("noun", "verb", "adjective", "adverb", "none")
_POS_OF_KEY = dict(zip("12345", (*_POS_NAMES[:4], "adjective"), strict=True))
_POS_OF_LETTER = dict(zip("nvar", _POS_NAMES, strict=False))
# d001.s002.t003 is in d001; Koeling's bank.n.Sports.186 in Sports; a sample's art.40003 in art.
_DOCUMENT = re.compile(r"(.+)\.s\d+\.t\d+$|.+\.(bnc|Sports|Finance)\.\d+$|(.+)\.")
_SET = re.compile(r"(.+)\.d\d+$")


@dataclass(frozen=True)
class Outcomes:
    """One value for each instance of the gold key, in its order."""

    credit: Array  # from 0 to 1
    attempted: Array

    def scores(self, chosen: Array | None = None) -> Report:
        """Counts, ratios and intervals over all instances, or over those chosen."""
        rows = slice(None) if chosen is None else chosen
        credit, attempted = self.credit[rows], self.attempted[rows]
        correct, tried, total = float(credit.sum()), int(attempted.sum()), len(credit)
        scores = {name: float(value) for name, value in ratios(correct, tried, total).items()}
        counts = {"total": total, "attempted": tried, "correct": correct}
        intervals = bootstrap_intervals(credit, attempted) if total else None
        return scores | counts | {"intervals": intervals}

    def by(self, labels: Sequence[str] | Array, order: Sequence[str] | None = None) -> Report:
        """`scores` for each label that occurs."""
        found = positions_by_value(np.asarray(labels))
        return {name: self.scores(found[name]) for name in order or found if name in found}


def judge(gold: Key, answers: Key, any_right: bool = False) -> Outcomes:
    """With `any_right`, one gold sense among an instance's answers earns the whole credit."""
    credit = np.array(
        [
            sum(share for sense, share in answers.get(instance, {}).items() if sense in right)
            for instance, right in gold.items()
        ],
        np.float64,
    )
    attempted = np.array([instance in answers for instance in gold], bool)
    return Outcomes((credit > 0).astype(np.float64) if any_right else credit, attempted)


def summarise(gold: Key, outcomes: Outcomes) -> Report:
    """Scores over the whole key, and by part of speech, document and set."""
    documents = [_document(instance) for instance in gold]
    report = outcomes.scores()
    report["unassignable"] = sum(map(is_unassignable, gold.values()))
    report["by_pos"] = outcomes.by([_pos(*item) for item in gold.items()], _POS_NAMES)
    report["by_document"] = outcomes.by(documents)
    sets = np.array([match[1] if (match := _SET.match(name)) else "" for name in documents])
    if len(set(sets)) > 1:
        report["by_set"] = outcomes.by(sets)
        if TUNING_SET in sets:
            report["by_set"][f"all but {TUNING_SET}"] = outcomes.scores(sets != TUNING_SET)
    return report


def score_systems(gold: Key, systems: Iterable[tuple[str, Key]]) -> Report:
    """Each named system's report under `systems`, and a test of each pair under `mcnemar`."""
    reports, credits = [], []
    for name, answers in systems:
        outcomes = judge(gold, answers)
        extra = {"answers": name, "not_in_key": len(answers.keys() - gold.keys())}
        reports.append(summarise(gold, outcomes) | extra)
        credits.append((name, outcomes.credit))
    tests = [
        {"first": first, "second": second} | mcnemar(one, other)
        for (first, one), (second, other) in combinations(credits, 2)
    ]
    return {"systems": reports, "mcnemar": tests}


def is_unassignable(senses: dict[str, float]) -> bool:
    return all(sense in NOT_SENSES for sense in senses)


def _document(instance: str) -> str:
    match = _DOCUMENT.match(instance)
    return match[match.lastindex or 0] if match else "all"


def _pos(instance: str, senses: dict[str, float]) -> str:
    """From the gold sense, else from a lexical sample's id (`bank.n.bnc.17`, `bet-v.7001`)."""
    for sense in senses:
        if match := re.search(r"%([1-5]):", sense):
            return _POS_OF_KEY[match[1]]
        if match := re.fullmatch(r"\d{8}-([nvar])", sense):
            return _POS_OF_LETTER[match[1]]
    match = re.search(r"[.-]([nvar])\.", instance)
    return _POS_OF_LETTER[match[1]] if match else "none"
