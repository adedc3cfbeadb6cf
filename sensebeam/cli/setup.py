from pathlib import Path
from typing import Any

import click

from sensebeam.cli.options.common import LocalPath, home_option, sources_option
from sensebeam.cli.options.runner import pipeline_command
from sensebeam.options import ENGLISH, lexicon_name
from sensebeam.pipelines.runner import Runner


@pipeline_command
@click.option(
    "--from",
    "pack",
    metavar="PACK",
    help="Install this file or URL, which `pack` wrote, and train nothing. "
    "End it with #sha256=HEX to insist on that checksum.",
)
@click.option(
    "--lexicon",
    type=LocalPath(),
    metavar="NAME|FILE",
    help="Add an English wordnet: oewn, a WN-LMF file, or a table of your own terms.",
)
@click.option("--extends", metavar="NAME", help="The lexicon that a table adds to. Default: 3.0.")
@click.option(
    "--language", default=ENGLISH, metavar="CODE", help="Add a language, such as es, fr or it."
)
@click.option(
    "--with",
    "include",
    multiple=True,
    metavar="MODEL",
    help="That language's spaCy model, if its licence is non-commercial.",
)
@sources_option
@home_option
def command(
    pack: str | None,
    lexicon: str | None,
    extends: str | None,
    language: str,
    include: tuple[str, ...],
    sources: Path | None,
    home: Any,
    runner: Runner,
) -> None:
    """Download, build and train whatever the default method lacks, and mend the home.

    A sound graph is kept as it is; `build-graph` changes it.
    """
    from sensebeam.methods import DEFAULT_METHOD
    from sensebeam.pipelines.install_pack import install_pack, is_sound_and_packed
    from sensebeam.precompile import compile_kernels
    from sensebeam.progress import say
    from sensebeam.start_up import collect_seldom

    collect_seldom()
    if extends and not lexicon:
        raise click.UsageError("--extends needs a table, given as --lexicon FILE.")
    language = language.lower()
    if lexicon and language != ENGLISH:
        raise click.UsageError("--lexicon takes English wordnets. Give --language alone.")
    if pack is not None:
        install_pack(home, pack)
    if lexicon or include or language != ENGLISH or not (pack or is_sound_and_packed(home)):
        from sensebeam.pipelines.setup_home import set_up  # which needs the whole install

        set_up(home, runner, sources, lexicon, extends, language, include)
    compile_kernels(home, DEFAULT_METHOD)
    if language != ENGLISH:
        say(f"{home.path} is ready. To tag, give --language {language}.")
        return
    option = f"--lexicon {lexicon_name(lexicon, None)} " if lexicon else ""
    say(f"{home.path} is ready. Try: sensebeam tag {option}'She sat on the river bank.'")
