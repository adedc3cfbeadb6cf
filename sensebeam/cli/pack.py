from typing import Any

import click

from sensebeam.cli.options.common import choice, home_option, overwrite_option, sources_option
from sensebeam.options import METHODS


@click.command()
@click.argument("name", metavar="FILE")
@click.option(
    "--method",
    "methods",
    type=choice(METHODS),
    multiple=True,
    help="A method to pack beside hybrid. May be repeated. Default: neural, if it is trained.",
)
@sources_option
@overwrite_option
@home_option
def command(name: str, **settings: Any) -> None:
    """Write what tagging needs, with its sources' licences, for `setup --from`.

    Every lexicon and language of the home is packed. It prints the file's SHA-256.
    """
    from sensebeam.pipelines.make_pack import make_pack

    click.echo(f"{make_pack(name=name, **settings)}  {name}")
