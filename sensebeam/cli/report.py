from pathlib import Path
from typing import Any

import click

from sensebeam.cli.options.common import LocalPath, home_option, overwrite_option
from sensebeam.cli.options.view import count_option, list_option, memory_option


@click.command()
@click.argument("folder", metavar="OUTPUT")
@click.argument("other", metavar="[OUTPUT2]", required=False)
@click.option(
    "--output",
    "-o",
    "page",
    type=LocalPath(dir_okay=False, path_type=Path),
    default="sensebeam-report.html",
    show_default=True,
    help="The page to write.",
)
@count_option("--top", "Show the N commonest words; 0 is all.", default=1000)
@list_option("--word", "words", metavar="WORD,...", help="Show these words too.")
@count_option("--lines", "Lines for each sense.", 1, 100, default=3)
@click.option(
    "--by",
    metavar="FIELD",
    help="Draw trends along this kept field; year:10 is decades. Default: the first that suits.",
)
@overwrite_option
@memory_option
@home_option
def command(folder: str, other: str | None, memory: int, home: Any, **settings: Any) -> None:
    """Write one HTML page about an output of tag-corpus, or compare two."""
    from sensebeam.explore.output import Output, open_database
    from sensebeam.explore.report import write_report
    from sensebeam.progress import say

    with open_database(memory) as database:
        outputs = [Output(database, name, home) for name in (folder, other) if name is not None]
        size = write_report(outputs, **settings)
    say(f"Wrote {settings['page']} ({size / 1e3:,.0f} kB).")
