from typing import Any

import click

from sensebeam.cli.options.common import choice, home_option, tagging_options
from sensebeam.cli.options.text import text_argument
from sensebeam.options import Options
from sensebeam.start_up import importing, start_numba

_SHOWN = ("text", "lemma", "pos", "sense_key", "synset_name", "confidence")
_GLOSS_WIDTH = 60


@click.command()
@text_argument
@click.option("--format", "layout", type=choice(("table", "jsonl")), default="table")
@tagging_options
@home_option
def command(text: str, layout: str, options: Options, home: Any) -> None:
    """Tag one text, or standard input."""
    with importing(without=("pandas",)):  # which Arrow would import for its first array
        start_numba()
        import orjson

        from sensebeam.api import SenseTagger, word_dicts
        from sensebeam.display import aligned, shortened

    rows = word_dicts(SenseTagger(home, options).tag(text), options)
    if layout == "jsonl":
        click.echo(b"".join(orjson.dumps(row) + b"\n" for row in rows), nl=False)
        return
    extra = list(rows[0])[list(rows[0]).index("gloss") + 1 :] if rows else []
    cells = [
        [
            f"{row[name]:.2f}"
            if isinstance(row[name], float) and name.endswith("confidence")
            else row[name]
            for name in (*_SHOWN, *extra)
        ]
        + [shortened(row["gloss"] or "", _GLOSS_WIDTH)]
        for row in rows
    ]
    click.echo(aligned([*_SHOWN, *extra, "gloss"], cells))
