from typing import Any

import click

from sensebeam.cli.options.common import home_option, json_option, lexicon_options, print_result
from sensebeam.cli.options.view import pos_option


@click.command()
@click.argument("word")
@pos_option
@json_option
@lexicon_options
@home_option
def command(word: str, pos: str | None, as_json: bool, home: Any) -> None:
    """Look a word up, in any of its forms. `count` is its tags in the training corpus."""
    from sensebeam.display import aligned
    from sensebeam.explanation import look_up

    senses = look_up(home, word, pos)
    columns = ("lemma", "pos", "number", "sense_key", "synset", "synset_name", "count", "gloss")
    rows = ([sense[name] for name in columns] for sense in senses)
    print_result(senses, as_json, aligned(columns, rows))
