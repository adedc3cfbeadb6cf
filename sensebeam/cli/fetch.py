from typing import Any

import click

from sensebeam.cli.options.common import choice, home_option
from sensebeam.resources.fetch.catalogue import CATALOGUE


@click.command()
@click.argument("names", nargs=-1, type=choice((*CATALOGUE, "spacy")), metavar="[SOURCE]...")
@home_option
def command(names: tuple[str, ...], home: Any) -> None:
    """Download sources into the home. With no name, those that the default methods need.

    The optional sources are glosstag, xwn, domains, syntagnet (non-commercial), upc-mappings,
    sense-indexes, cili and erg. An interrupted download carries on when the command is run again.

    spacy is the model that frames and --front-end spacy need.
    """
    from sensebeam.extras import is_installed
    from sensebeam.progress import say
    from sensebeam.resources.fetch.sources import fetch_defaults, fetch_sources, fetch_spacy

    if names:
        fetch_sources(home, [name for name in names if name != "spacy"])
    else:
        fetch_defaults(home)
    if "spacy" in names or (not names and is_installed("spacy")):
        fetch_spacy(home)
    if not names:
        say("All that the default methods need is at hand.")
