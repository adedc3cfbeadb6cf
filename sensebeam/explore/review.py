"""The tags that are most worth checking, as a table that `adapt --corrections` takes back."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from sensebeam.adaptation.features import CHANCE_VARIANCE, NEAR_VARIANCE, PAIRS
from sensebeam.adaptation.phrases import pieces
from sensebeam.arrays import Array
from sensebeam.display import one_line, shortened
from sensebeam.errors import InputError
from sensebeam.explore.concordance import pick_uses
from sensebeam.explore.context import read_lines
from sensebeam.explore.output import AMONG, Output
from sensebeam.explore.selection import Chosen, chosen_senses

WIDTH = 200  # characters on each side
USES_A_SENSE = 200  # the sample that a word's rows are chosen from
_USES_A_WORD = 2000  # memory goes with its square
LEAST_DOUBT = 0.05  # a sure tag can be wrong too, most of all in a set phrase
_LIGHT_VERBS = ["be", "have", "do"]  # frequent and doubtful, but nobody's subject
_GLOSS_WIDTH = 100
_MOST_DOUBTED = """
    SELECT list(sense) AS senses FROM (
        SELECT sense, sum(1 - coalesce(confidence, 0)) AS doubt FROM tags GROUP BY sense
    ) JOIN senses USING (sense)
    WHERE ambiguous AND pos = coalesce($pos, pos) AND NOT list_contains($light, lemma)
    GROUP BY lemma, pos ORDER BY round(sum(doubt), 3) DESC, lemma, pos LIMIT $limit"""


def _shared(values: Sequence[object]) -> Array:
    numbers: dict[object, int] = {}
    codes = np.array([numbers.setdefault(value, len(numbers)) for value in values])
    return codes[:, None] == codes


def choose_uses(uses: Sequence[dict[str, Any]], count: int) -> list[int]:
    """Each is the use whose answer would tell the learner most about the doubtful ones.

    That is, it takes most from their variance, given the answers before it (an I-optimal design).
    A use has `left`, `text`, `right`, `sense_key`, `confidence`, and the `weight` of the uses that
    it was sampled for. Uses vary together as far as they share the learner's features.
    """
    sure = np.array([use["confidence"] or 0.5 for use in uses], np.float32)
    # The output has the chance of a use's best sense alone, so the others count as one.
    best, rest = np.sqrt([sure, 1 - sure])
    same = _shared([use["sense_key"] for use in uses])
    covariance = CHANCE_VARIANCE * (same * np.outer(best, best) + np.outer(rest, rest))
    for variance, values in zip(NEAR_VARIANCE, zip(*map(_near, uses), strict=True), strict=True):
        covariance += variance * _shared(values)
    doubt = 1 + LEAST_DOUBT - sure
    worth, noise = doubt * np.array([use["weight"] for use in uses], np.float32), 2 / doubt
    repeats = _shared([(use["left"], use["text"], use["right"]) for use in uses])
    chosen: list[int] = []
    while len(chosen) < count and not (seen := repeats[chosen].any(0)).all():
        spread = covariance.diagonal() + noise
        gain = np.einsum("ij,ij,j->i", covariance, covariance, worth) / spread
        chosen.append(use := int(np.where(seen, -1, gain).argmax()))
        covariance -= np.outer(covariance[use], covariance[use] / spread[use])
    return chosen


def _near(use: dict[str, Any]) -> list[object]:
    """The learner's near features, as far as words and marks can stand for tokens."""
    left, word, right = (use[side].lower() for side in ("left", "text", "right"))
    before = pieces(left)
    forms = dict(enumerate([*before, word, *pieces(right)], -len(before)))
    case = word != use["text"], use["text"].isupper()
    return [None, case, *((forms.get(a), forms.get(b)) for a, b in PAIRS)]


def review(
    output: Output, words: Sequence[str], pos: str | None, limit: int, lines: int
) -> pa.Table:
    """`lines` rows for each of the words, or else for the `limit` words with the most doubt."""
    if output.manifest["options"]["model"]:
        hint = "Correct its examples, and run train-lexical-sample again."
        raise InputError(output.folder, None, f"has a model's own senses. {hint}")
    if words:
        chosen = chosen_senses(output, words, (), pos)
    else:
        found = output.rows(_MOST_DOUBTED, pos=pos, light=_LIGHT_VERBS, limit=limit)
        chosen = Chosen([sense for row in found for sense in row["senses"]])
    if not (senses := chosen.senses):
        raise InputError(output.folder, None, "has no word with several senses to check.")
    sql = f"SELECT sense, lemma, pos, gloss FROM senses WHERE {AMONG}"
    about = {row["sense"]: row for row in output.rows(sql, senses=senses)}
    sql = f"SELECT sense, count(*) AS n FROM tags WHERE {AMONG} GROUP BY sense"
    total = {row["sense"]: row["n"] for row in output.rows(sql, parts=chosen.parts, senses=senses)}
    uses: dict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)
    for table in read_lines(
        output, pick_uses(output, chosen, USES_A_SENSE), WIDTH, [], chosen.parts
    ):
        for row in table.to_pylist():
            if row["before"] is not None:
                sense = about[row["sense"]]
                for side, name in (("left", "before"), ("text", "text"), ("right", "after")):
                    row[side] = one_line(row[name])
                weight = max(total[row["sense"]] / USES_A_SENSE, 1)
                row |= {"sense_key": row["sense"], "gloss": sense["gloss"], "weight": weight}
                uses[sense["lemma"], sense["pos"]].append(row)
    if not uses:
        raise InputError(output.folder, None, "has doc_ids that repeat. Tag with --with-text.")
    return pa.Table.from_pylist(
        [row for word in sorted(uses) for row in _rows(output, *word, uses[word], lines)]
    )


def _rows(
    output: Output, lemma: str, pos: str, uses: list[dict[str, Any]], lines: int
) -> list[dict[str, Any]]:
    uses = uses[:: -(-len(uses) // _USES_A_WORD)]
    sql = "SELECT sense_key, gloss FROM wordnet WHERE lemma = $lemma AND pos = $pos"
    senses = output.rows(sql, lemma=lemma, pos=pos)  # in WordNet's order
    named = {
        sense["sense_key"]: f"{number}: {shortened(sense['gloss'], _GLOSS_WIDTH)}"
        for number, sense in enumerate(senses, 1)
    }
    return [
        {
            "lemma": lemma,
            "pos": pos,
            **{name: use[name] for name in ("left", "text", "right")},
            "tagged": named.get(use["sense_key"], use["gloss"]),
            "correction": "",
            "candidates": " | ".join(named.values()),
            "confidence": use["confidence"] and round(use["confidence"], 2),
            **{name: use[name] for name in ("sense_key", "doc_id", "start")},
        }
        for use in map(uses.__getitem__, choose_uses(uses, lines))
    ]
