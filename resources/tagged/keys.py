"""Reads and writes key files: gold senses, or a system's answers.

A line is `id sense...` (unified) or `text id sense...` (Senseval). A sense may end in `/weight`,
and `!!` starts a comment. A synset is read as `02084071-n`, however it is spelt.
Koeling's `| id | sense |` tables of judgements are put to the vote.
"""

import math
import re
from collections import Counter, defaultdict
from pathlib import Path

import pyarrow as pa

from sensebeam.errors import InputError, SensebeamError
from sensebeam.evaluation import NOT_SENSES, Key, renamed, senses_in
from sensebeam.evaluation.scoring import is_unassignable
from sensebeam.lines import numbered_lines
from sensebeam.resources import storage
from sensebeam.resources.destinations import check_destination
from sensebeam.tokens import with_columns
from sensebeam.wordnet.versions import synset_id

Line = tuple[int, list[str]]

_SEPARATOR = re.compile(r"[\s,;|\"]+")
_WEIGHTED = re.compile(r"(.+)/([^/%:]+)")
_SENSE = re.compile(r"%\d:|^(wn:)?(\d{8}-?[nvasr]|[nvasr]\d{8})(/|$)")
_ID = re.compile(r"[a-z].*\.[a-z]?\d+$")
_MOST_HEADING_LINES = 5
_NO_VOTE = ("unclear", "unlisted-sense")


def read_key(path: Path) -> Key:
    """Gold senses. Each instance must stand once and have a sense."""
    key = _read(path, strict=True)
    if not key:
        raise InputError(path, None, "has no instance, so it cannot be a gold key.")
    return key


def read_answers(path: Path) -> Key:
    """As in Senseval, an instance's first line counts, and a line with no sense is no answer."""
    return _read(path, strict=False)


def read_answers_to(path: Path, gold: Key) -> Key:
    """Refuses answers that would score 0 for a reason other than being wrong."""
    answers = read_answers(path)
    if not answers:
        raise InputError(path, None, "has no answer.")
    if answers.keys().isdisjoint(gold):
        ours, theirs = next(iter(answers)), next(iter(gold))
        cause = f"answers no instance of the key: its ids are like {ours}, the key's like {theirs}."
        raise InputError(path, None, cause)
    senses = {sense for item in answers.values() if not is_unassignable(item) for sense in item}
    foreign = senses.isdisjoint(sense for item in gold.values() for sense in item)
    if senses and foreign and has_sense_keys(gold) and not has_sense_keys(answers):
        cause = f"has senses like {min(senses)}, but the key has sense keys (art%1:09:00::)."
        raise InputError(path, None, cause)
    return answers


def has_sense_keys(key: Key) -> bool:
    return any("%" in sense for senses in key.values() for sense in senses)


def write_answers(path: Path, answers: Key, overwrite: bool = False) -> None:
    """In the unified form, with weights only where they differ."""
    lines = []
    for instance, shares in answers.items():
        weighted = (f"{sense}/{share:.6g}" for sense, share in shares.items())
        lines.append(" ".join([instance, *(weighted if len(set(shares.values())) > 1 else shares)]))
    content = ("\n".join(lines) + "\n").encode()
    # Nothing in a key file says who wrote it, so only the same answers count as our own.
    name = check_destination(path, (), overwrite, lambda old: storage.read_bytes(old) == content)
    storage.write_bytes(name, content)


def with_gold(tokens: pa.Table, key: Key) -> pa.Table:
    """Fills a token table's `sense_keys`."""
    instances = tokens["instance"].to_pylist()
    check_instances(instances, key)
    senses = [list(key[instance]) if instance in key else None for instance in instances]
    return with_columns(tokens, sense_keys=pa.array(senses, pa.list_(pa.string())))


def check_instances(instances: list[str | None], key: Key) -> None:
    """Refuses a key that is not this text's, which would give a low score and no warning."""
    counts = Counter(instance for instance in instances if instance is not None)
    if repeated := [instance for instance, count in counts.items() if count > 1]:
        raise SensebeamError(f"The text has the instance {repeated[0]} more than once.")
    if strangers := [instance for instance in key if instance not in counts]:
        raise SensebeamError(
            f"The text lacks {len(strangers):,} of the key's {len(key):,} instances, such as "
            f"{strangers[0]}. Name the key that belongs to this text."
        )


def _read(path: Path, strict: bool) -> Key:
    texts = [
        (number, text.split("!!")[0].strip())
        for number, line in numbered_lines(path)
        for text in line.split("\r")
    ]
    lines = [(number, [f for f in _SEPARATOR.split(text) if f]) for number, text in texts]
    lines = [line for line in lines if line[1] and not line[1][0].startswith("#")]
    if texts and texts[0][1].startswith("<"):
        raise InputError(path, texts[0][0], "is XML, not a key of `id sense...` lines.")
    if any(text.startswith("|") for _, text in texts):
        return _vote(path, lines)
    grouped = _is_grouped(lines)
    key: Key = {}
    for number, fields in _without_heading(lines):
        if grouped and len(fields) > 1:
            group, instance, *senses = fields
            instance = f"{group}.{instance}" if instance.isdigit() else instance
        else:
            instance, *senses = fields
        if _SENSE.search(instance) or (strict and not senses):
            raise InputError(path, number, "needs an instance's id and then its senses.")
        if strict and instance in key:
            raise InputError(path, number, f"lists {instance} a second time.")
        others = [s for s in senses if "%" not in s and s.partition("/")[0] not in NOT_SENSES]
        if others and any("%" in sense for sense in senses):  # it would take a share of the answer
            hint = "Write a weight as `sense/0.7`, and `!!` before a comment."
            raise InputError(path, number, f"{others[0]!r} is no sense key. {hint}")
        if senses and instance not in key:
            key[instance] = _weights(path, number, senses)
    ids = (sense for sense in senses_in(key) if "%" not in sense and _SENSE.search(sense))
    return renamed(key, {sense: synset_id(sense) or sense for sense in ids})


def _has_sense(fields: list[str]) -> bool:
    return any(_SENSE.search(field) for field in fields)


def _is_grouped(lines: list[Line]) -> bool:
    """Whether lines start with a text or a word before the id."""
    if any(_has_sense(fields[1:2]) for _, fields in lines):
        return False
    repeats = len({fields[0] for _, fields in lines}) < len(lines)
    longer = 2 * sum(len(fields) > 2 for _, fields in lines) > len(lines)
    return any(_has_sense(fields) for _, fields in lines) or (repeats and longer)


def _without_heading(lines: list[Line]) -> list[Line]:
    """Drops a title and a header above the first WordNet sense."""
    usual = [_has_sense(fields) or fields[-1] in NOT_SENSES for _, fields in lines]
    first = usual.index(True) if any(_has_sense(fields) for _, fields in lines) else 0
    has_id = any(_ID.search(field) for _, fields in lines[:first] for field in fields[:2])
    return lines if has_id or first > _MOST_HEADING_LINES else lines[first:]


def _weights(path: Path, number: int, fields: list[str]) -> dict[str, float]:
    """Shares that add up to 1. They are equal unless every sense has a weight."""
    matches = [_WEIGHTED.fullmatch(field) for field in fields]
    weights: dict[str, float] = defaultdict(float)
    for field, match in zip(fields, matches, strict=True):
        try:
            weight = float(match[2]) if match else 1.0
        except ValueError:
            weight = math.nan
        if not 0 <= weight < math.inf:
            raise InputError(path, number, f"the weight in {field} is not a number of 0 or more.")
        weights[match[1] if match else field] += weight if all(matches) else 1.0
    total = sum(weights.values()) or 1.0
    return {sense: weight / total for sense, weight in weights.items()}


def _vote(path: Path, lines: list[Line]) -> Key:
    """The label that most judges chose. A sentence with a tie, or with no sense, is dropped.

    Two ticks, joined by `__`, are a label of their own, and no one sense.
    """
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for number, fields in lines:
        if len(fields) != 2:
            raise InputError(path, number, "is not a judgement of the form `| id | sense |`.")
        if fields[1] not in _NO_VOTE:
            votes[fields[0]][fields[1]] += 1
    tops = {instance: counts.most_common(2) for instance, counts in votes.items()}
    return {
        instance: {top[0][0]: 1.0}
        for instance, top in tops.items()
        if (len(top) == 1 or top[0][1] > top[1][1]) and "__" not in top[0][0]
    }
