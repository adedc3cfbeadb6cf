import sys
from typing import Any

import click

from sensebeam.cli.options.view import count_option, table_command


@table_command
@click.argument("word", required=False)
@count_option(
    "--lines", "Lines a sense, spread through the corpus; 0 is all. Default: 10, or all in CSV."
)
@count_option("--width", "Characters on each side. Default: 40, or 100 in CSV.", 1, 2000)
def command(
    output: Any,
    word: str | None,
    under: list[str],
    pos: str | None,
    lines: int | None,
    width: int | None,
    as_csv: bool,
) -> None:
    """Show a word's uses by sense. WORD may also be a sense key or a synset."""
    from sensebeam.explore.company import multiword_note
    from sensebeam.explore.concordance import concordance, terminal_lines
    from sensebeam.explore.selection import chosen_senses
    from sensebeam.explore.tables import write_csv

    if word is None and not under:
        raise click.UsageError("Give a WORD, or --under SYNSET.")
    words = [] if word is None else [word]
    chosen = chosen_senses(output, words, under, pos)
    if as_csv:
        write_csv(concordance(output, chosen, lines, width or 100), sys.stdout.buffer)
    else:
        lines, width = 10 if lines is None else lines, width or 40
        for text in terminal_lines(concordance(output, chosen, lines, width), width):
            click.echo(text)
    if note := multiword_note(output, chosen):
        click.echo(note, err=True)
