"""What the report says of change along a kept field."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from sensebeam.arrays import Array
from sensebeam.errors import InputError, SensebeamError
from sensebeam.explore.output import Output
from sensebeam.explore.plot import Line, lines_of
from sensebeam.explore.rates import document_fields, rates, store_documents
from sensebeam.explore.selection import Chosen, Group

LEVEL = 0.005  # of p: thousands of senses are tested
LEAST_USES = 10  # of a sense that is tested, and of a word that is drawn
_MOST_RANGES, _MOST_GROUPS = 10, 24
_YEARS = range(1000, 2200)
_SHOWN = 6

Key = tuple[str, ...]  # lemma, part of speech and sense key


@dataclass(frozen=True)
class Trends:
    field: str
    width: float | None  # of a range
    lines: dict[Key, Line]

    @property
    def tested(self) -> list[Key]:
        return [key for key, line in self.lines.items() if counts(line).sum() >= LEAST_USES]

    def passing(self, test: str) -> list[Key]:
        return [key for key in self.tested if (self.lines[key][0][test] or 1) <= LEVEL]

    def changed(self) -> list[list[Key]]:
        """The senses whose rates differ most between the groups, each alone."""
        tokens = np.array([row["tokens"] for row in next(iter(self.lines.values()))])
        keys = sorted(self.passing("p"), key=lambda key: -_g2(counts(self.lines[key]), tokens))
        return [[key] for key in keys[:_SHOWN]]

    def shifted(self) -> list[list[Key]]:
        """For the words whose shares of senses differ most, the two senses that moved most."""
        words = defaultdict(list)
        for key in self.lines:
            words[key[:2]].append(key)
        moved = []
        for word in {key[:2] for key in self.passing("share_p")}:
            senses = {key: counts(self.lines[key]) for key in words[word]}
            uses = np.sum(list(senses.values()), axis=0)
            g2 = {key: _g2(own, uses) for key, own in senses.items()}
            pair = sorted(g2, key=lambda key: -g2[key])[:2]
            # Unscaled, the commonest verbs would lead in every corpus.
            moved.append((-sum(g2[key] for key in pair) / np.sqrt(uses.sum()), pair))
        return [keys for _, keys in sorted(moved)[:_SHOWN]]


def counts(line: Line) -> Array:
    return np.array([row["count"] for row in line])


def _g2(seen: Array, sizes: Array) -> float:
    """The log-likelihood ratio. It only ranks: as a test, it would ignore the documents."""
    return 2 * special.rel_entr(seen, sizes * seen.sum() / sizes.sum()).sum()


def take_trends(output: Output, by: str, senses: Sequence[str]) -> Trends | None:
    if not senses:
        return None
    lines = lines_of(rates(output, "sense", by, Chosen(senses)), ("lemma", "pos", "sense_key"))
    return Trends(*Group.parse(output, by), lines) if lines else None


def choose_fields(outputs: Sequence[Output], asked: str | None) -> list[str | None]:
    """For each output, what to give `rates` as `by`. One at least must have what is `asked`."""
    if asked is None:
        return list(map(_default_field, outputs))
    names = {asked.lower(), asked.lower().rpartition(":")[0]}
    having = [each for each in outputs if names & {"doc_id", *map(str.lower, each.extras)}]
    return [_asked_field(each, asked) if each in (having or outputs) else None for each in outputs]


def _asked_field(output: Output, asked: str) -> str:
    group = Group.parse(output, asked)
    values, numbers = _values(output, group)
    if numbers and group.width is None and values > _MOST_GROUPS:
        return _in_ranges(group.name, numbers)
    if not 1 < values <= _MOST_GROUPS:
        raise SensebeamError(
            f"--by {asked}: the report draws 2 to {_MOST_GROUPS} groups, and this gives "
            f"{values:,}. `sensebeam counts --rates` takes any number."
        )
    return asked


def _default_field(output: Output) -> str | None:
    """The first field of years or dates; failing that, the first with a few values that repeat."""
    try:
        fields = {name: _values(output, Group(name, None)) for name in document_fields(output)}
    except InputError:  # an output of 0.1.0 lacks the documents' lengths
        return None
    for name, (values, numbers) in fields.items():
        if numbers and numbers[0] < numbers[1] and all(int(n) in _YEARS for n in numbers):
            return f"{name}:1" if values <= _MOST_RANGES else _in_ranges(name, numbers)
    most = min(_MOST_GROUPS, output.manifest["counts"]["tagged"] // 2)
    return next((name for name, (values, _) in fields.items() if 1 < values <= most), None)


def _values(output: Output, group: Group) -> tuple[int, tuple[float, float] | None]:
    """How many groups there are. If all values are numbers or dates, also the least and most."""
    store_documents(output, [group, Group(group.name, 1e-6)])
    sql = """
        SELECT count(DISTINCT cell[1]) AS groups, count(cell[2]) = count(*) AS numeric,
            min(cell[2]::DOUBLE) AS least, max(cell[2]::DOUBLE) AS most
        FROM documents WHERE tokens > 0 AND trim(cell[1]) != ''"""
    groups, numeric, least, most = output.rows(sql)[0].values()
    return groups, (least, most) if groups and numeric and np.isfinite(most - least) else None


def _in_ranges(name: str, numbers: tuple[float, float]) -> str:
    widths = (n * 10.0**power for power in range(-6, 308) for n in (1, 2, 5))
    least, most = numbers
    finest = 1 if least.is_integer() and most.is_integer() else 0
    width = next(w for w in widths if w >= finest and most // w - least // w < _MOST_RANGES)
    return f"{name}:{np.format_float_positional(width, 6, trim='-')}"
