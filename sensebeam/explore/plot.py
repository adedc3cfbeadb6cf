"""Draws a table of rates as SVG."""

import math
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import pyarrow as pa

from sensebeam.display import shortened
from sensebeam.errors import SensebeamError
from sensebeam.explore.output import Output
from sensebeam.resources import storage
from sensebeam.resources.destinations import check_destination

Line = list[dict[str, Any]]  # one thing's rows of a table of rates, whose first column is the group

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#9aa0aa")
_LEFT, _TOP = 60, 30
_FULL_SIZE = 680, 240  # within the axes
_LETTER, _LONGEST_LABEL = 7, 16  # a letter's width, and a group's letters
_MARK = b'<svg xmlns="http://www.w3.org/2000/svg" class="sensebeam-trend"'


def _is_plot(path: str) -> bool:
    with storage.open_file(path) as stream:
        return stream.read(len(_MARK)) == _MARK


def plot_destination(output: Output, name: Path, by: Sequence[str], overwrite: bool) -> str:
    """Checks what can be checked before any counting. An earlier plot may be replaced."""
    if name.suffix.lower() != ".svg":
        raise SensebeamError(f"--plot draws SVG. Name the file {name.stem}.svg.")
    if len(by) != 1:
        raise SensebeamError("--plot needs one column to draw along, such as --by year:10.")
    output.refuse_inside(name, "--plot")
    return check_destination(name, output.manifest["input"]["paths"], overwrite, _is_plot)


def _printable(text: object, width: int) -> str:
    """XML has no way to hold a control character."""
    return shortened("".join(c if c.isprintable() else " " for c in str(text)), width)


def _numbers(groups: Sequence[str]) -> list[float] | None:
    try:
        numbers = list(map(float, groups))
    except ValueError:
        return None
    return numbers if all(map(math.isfinite, numbers)) and len(set(numbers)) > 1 else None


def _label(row: dict[str, Any], keys: Sequence[str]) -> str:
    shown = ("lemma", "synset_name" if row.get("synset_name") else "sense_key")
    names = [key for key in keys if key in shown] if "synset" in keys else keys
    label = " ".join("(none)" if row[key] is None else row[key] for key in names)
    label += "" if row["p"] is None else f" (p = {row['p']:.3f})"
    return _printable(label + (f": {row['gloss']}" if row.get("gloss") else ""), 105)


def trend_svg(rates: pa.Table) -> str:
    """The first six things of a table that `rates` made with one column in `by`."""
    by, *keys = rates.column_names[: rates.column_names.index("documents")]
    if not (drawn := list(lines_of(rates, keys).values())[: len(COLOURS)]):
        raise SensebeamError(f"No document has a value for {by}, so there is no trend to draw.")
    legend = [_label(line[0], keys) for line in drawn]
    return draw(list(enumerate(drawn)), _FULL_SIZE, legend)


def lines_of(rates: pa.Table, keys: Sequence[str]) -> dict[tuple[str, ...], Line]:
    """Each thing's rows. Documents that lack a value are left out."""
    lines: dict[tuple[str, ...], Line] = {}
    for row in rates.to_pylist():
        if row[rates.column_names[0]]:
            lines.setdefault(tuple(row[key] for key in keys), []).append(row)
    return lines


def draw(
    lines: Sequence[tuple[int, Line]], size: tuple[int, int], legend: Sequence[str] = ()
) -> str:
    """Each line comes with its colour's number. Numbers are drawn to scale, and joined."""
    right, bottom = _LEFT + size[0], _TOP + size[1]
    by = next(iter(lines[0][1][0]))
    groups = [row[by] for row in lines[0][1]]
    numbers = _numbers(groups)
    places = numbers or list(map(float, range(len(groups))))
    span, margin = places[-1] - places[0] or 1, size[0] / (16 if numbers else 2 * len(groups))
    xs = [_LEFT + margin + (size[0] - 2 * margin) * (place - places[0]) / span for place in places]
    levels = _levels([row for _, line in lines for row in line])

    def y(rate: float) -> int:
        return round(bottom - size[1] * min(rate / levels[-1], 1))

    series = []
    for number, (colour, line) in enumerate(lines):
        shift = (number - (len(lines) - 1) / 2) * min(4, size[0] / 8 / len(groups))
        dots = [
            {
                "x": round(x + shift, 1),
                "y": y(row["per_million"]),
                "bounds": row["low"] is not None and (y(row["low"]), y(row["high"])),
                "title": f"{_printable(row[by], 40)}: {row['per_million']:,g} ({row['count']:,})",
            }
            for x, row in zip(xs, line, strict=True)
        ]
        series.append((COLOURS[min(colour, len(COLOURS) - 1)], dots))
    labels = [(round(x), _printable(g, _LONGEST_LABEL)) for x, g in zip(xs, groups, strict=True)]
    room = _LETTER * (max(len(label) for _, label in labels) + 1)
    # A number that is left out can be told from its neighbours, but a name cannot.
    slanted = not numbers and room * len(groups) > size[0]
    every = math.ceil(len(groups) * (2 * _LETTER if slanted else room) / size[0])
    return _template().render(
        by=_printable(by, 60),
        series=series,
        legend=legend,
        joined=bool(numbers),
        levels=[(y(level), f"{level:,.10g}") for level in levels],
        labels=labels[::every],
        slanted=slanted,
        box=(_LEFT, right, _TOP, bottom),
        foot=bottom + 38 + slanted * room // 2,
    )


def _levels(rows: Line) -> list[float]:
    """Round rates from 0, for the axis. One wide interval must not flatten the lines."""
    highest = max(row["per_million"] for row in rows) or 1
    highest = min(max(highest, *(row["high"] or 0 for row in rows)), 2 * highest)
    power = 10 ** math.floor(math.log10(highest / 5))
    step = next(n * power for n in (1, 2, 5, 10, 20) if 5 * n * power >= highest)
    return [n * step for n in range(math.ceil(highest / step) + 1)]


@cache
def _template() -> jinja2.Template:
    source = (files(__package__) / "trend.svg").read_text("utf-8")
    return jinja2.Template(
        source, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
