"""Fills in the report's template."""

import base64
import hashlib
import re
from collections.abc import Sequence
from importlib.resources import files
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from sensebeam.explore import trends
from sensebeam.explore.plot import COLOURS, draw
from sensebeam.explore.survey import Row
from sensebeam.explore.tables import percent

_LINE_WIDTH = 70
_LONGEST_BLANK = 8  # more than this between two sentences is text that the output lacks
_LEAST_DRAWN = 3  # uses of a sense
_SMALL, _HALF, _WIDE = (290, 120), (420, 120), (670, 120)  # charts
_POS_NAMES = {"n": "noun", "v": "verb", "a": "adjective", "r": "adverb"}


def render(**values: object) -> str:
    folder = files(__package__)
    assets = {kind: (folder / f"report.{kind}").read_text("utf-8") for kind in ("css", "js")}
    script_hash = base64.b64encode(hashlib.sha256(assets["js"].encode()).digest()).decode()
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.filters |= {
        "number": "{:,}".format,
        "percent": percent,
        "pos_name": lambda pos: _POS_NAMES.get(pos, ""),
        "spaced": lambda lemma: lemma.replace("_", " "),
        "clipped": _clipped,
        "joined": _joined,
    }
    environment.globals |= {
        "link": lambda lemma, pos: "#" + quote(f"{lemma}.{pos}"),
        "small_chart": _small_chart,
        "word_chart": _word_chart,
        "pos_names": _POS_NAMES,
        "colours": COLOURS,
        "level": trends.LEVEL,
        "least_uses": trends.LEAST_USES,
    }
    template = environment.from_string((folder / "report.html").read_text("utf-8"))
    return template.render(**assets, **values, script_hash=script_hash)


def _small_chart(found: trends.Trends, keys: Sequence[trends.Key]) -> Markup:
    return Markup(draw([(n, found.lines[key]) for n, key in enumerate(keys)], _SMALL))


def _word_chart(found: trends.Trends, word: Row, beside_another: bool) -> Markup:
    """Its main senses, in the colours that they have in its bar."""
    keys = ((word["lemma"], word["pos"], s["sense_key"]) for s in word["senses"][: len(COLOURS)])
    lines = [(n, found.lines[key]) for n, key in enumerate(keys) if key in found.lines]
    main = [(n, line) for n, line in lines if trends.counts(line).sum() >= _LEAST_DRAWN]
    return Markup(draw(main or lines, _HALF if beside_another else _WIDE) if lines else "")


def _joined(rows: list[Row]) -> Row:
    """A passage: each row gets the `gap` of text that comes before it."""
    parts, end, after = [], 0, ""
    for row in rows:
        before = row["before"] or ""
        missing = row["start"] - end - len(after) - len(before)
        if missing <= 0:
            gap = (after + before[min(-missing, len(before)) :])[: row["start"] - end]
        else:
            gap = after + (" " if missing <= _LONGEST_BLANK else " … ") + before
        parts.append(row | {"gap": gap})
        end, after = row["end"], row["after"] or ""
    tail = re.match(r"[^.!?\n]{0,80}[.!?]\S*", after)
    ending = tail[0] if tail else after if len(after) < _LINE_WIDTH else " …"
    return {"doc_id": rows[0]["doc_id"], "parts": parts, "ending": ending}


def _clipped(text: str | None, side: str) -> str:
    text = re.sub(r"\s+", " ", text or "")
    if len(text) <= _LINE_WIDTH:
        return text
    if side == "left":
        return "…" + re.sub(r"^\S{,20} ", " ", text[-_LINE_WIDTH:])
    return re.sub(r" \S{,20}$", " ", text[:_LINE_WIDTH]) + "…"
