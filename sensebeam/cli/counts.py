import sys
from pathlib import Path
from typing import Any

import click

from sensebeam.cli.options.common import LocalPath, overwrite_option
from sensebeam.cli.options.view import count_option, list_option, table_command

_TOP = 30


@table_command
@click.option(
    "--of",
    metavar="WHAT",
    default="sense",
    help="Count each sense (default), word, synset, value of a column such as supersense, "
    "`under`: each synset of --under as a whole, or `tag`: all as one.",
)
@list_option(
    "--by", metavar="COLUMN,...", help="Count apart by kept columns or doc_id. year:10 is decades."
)
@list_option("--word", "words", metavar="WORD,...", help="These words alone.")
@list_option("--mean", metavar="COLUMN,...", help="Add the means of these columns of numbers.")
@count_option("--top", f"The N most frequent of a group; 0 is all. Default: {_TOP}, or all in CSV.")
@click.option(
    "--rates",
    "as_rates",
    is_flag=True,
    help="Give rates per million tokens, with intervals and tests of difference.",
)
@click.option(
    "--plot",
    type=LocalPath(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Give rates, and draw the six most frequent along --by, as SVG.",
)
@click.option("--collocates", "near", is_flag=True, help="List the words near each sense.")
@overwrite_option
def command(
    output: Any,
    of: str,
    by: list[str],
    top: int | None,
    as_csv: bool,
    as_rates: bool,
    plot: Path | None,
    near: bool,
    overwrite: bool,
    words: list[str],
    under: list[str],
    mean: list[str],
    pos: str | None,
) -> None:
    """Count the senses in an output of tag-corpus."""
    from sensebeam.explore.company import collocates, multiword_note
    from sensebeam.explore.counts import count
    from sensebeam.explore.plot import plot_destination, trend_svg
    from sensebeam.explore.rates import rates
    from sensebeam.explore.selection import chosen_senses
    from sensebeam.explore.tables import count_tables, write_csv
    from sensebeam.resources import storage

    if near and (as_rates or plot or by or of != "sense"):
        raise click.UsageError("--collocates goes with none of --rates, --plot, --by and --of.")
    if mean and (near or as_rates or plot):
        raise click.UsageError("--mean goes with none of --rates, --plot and --collocates.")
    path = plot_destination(output, plot, by, overwrite) if plot else None
    cut = top is None and not as_csv and (near or not words)
    top = _TOP if cut else top
    chosen = chosen_senses(output, words, under, pos)
    if near:
        result = collocates(output, chosen, top=top).to_reader()
    elif as_rates or path:
        table = rates(output, of, by, chosen, top=top)
        if path:
            storage.write_bytes(path, trend_svg(table).encode())
        result = table.to_reader()
    else:
        result = count(output, of, by, chosen, top=top, mean=mean)
    shown = 0
    if as_csv:
        write_csv(result, sys.stdout.buffer)
    else:
        for text in count_tables(result):
            click.echo(text)
            shown += text.count("\n")
    if cut and shown >= _TOP:
        click.echo(f"At most {_TOP} of a group are shown; --top 0 gives all.", err=True)
    if note := multiword_note(output, chosen):
        click.echo(note, err=True)
    if plot:
        click.echo(f"Wrote {plot}.", err=True)
