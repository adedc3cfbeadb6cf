"""What run_local.sh does once it has a venv: set up, tag, and show what a tag is."""

import re
import sys
from pathlib import Path
from typing import Any

import click

from sensebeam.cli import main, tag_corpus
from sensebeam.home import Home
from sensebeam.options import Options
from sensebeam.resources.fetch.nltk_data import corpus_folder

SAMPLE = ("austen-persuasion.txt", "burgess-busterbrown.txt", "carroll-alice.txt")
OUTPUTS = Path("sensebeam-output")
PASSAGE = (
    "Anne paid a cheque into the bank in Paris. "
    "Then she gave up work, and fished from the muddy bank of the river."
)


def run(arguments: list[str]) -> None:
    """`arguments` are those of tag-corpus, with the input and `--output` optional."""
    asked = tag_corpus.command.make_context("run_local.sh", [*arguments], resilient_parsing=True)
    inputs, home = asked.params["inputs"], Home(asked.params["home"])
    if {"-h", "--help"} & set(arguments):
        main(["tag-corpus", "--help"], "run_local.sh")
    _sensebeam("setup", "--home", str(home.path))
    if _needs_spacy(asked.params):
        _sensebeam("fetch", "spacy", "--home", str(home.path))
    name = re.sub(r"[^\w-]", "", Path(inputs[0]).name.split(".")[0]) if inputs else "sample"
    output = asked.params["output"] or str(OUTPUTS / (name or "corpus"))
    if not inputs:
        books = corpus_folder("gutenberg", home)
        arguments = [*(str(books / book) for book in SAMPLE), *arguments]
    if not inputs and not asked.params["output"]:
        arguments = ["--overwrite", *arguments]
    _sensebeam("tag-corpus", "--output", output, *arguments)
    _show(output, home)


def _needs_spacy(given: dict[str, Any]) -> bool:
    parses = Options(given["method"] or Options.method, frames=given["frames"]).needs_frames
    return parses or given["front_end"] == "spacy"


def _sensebeam(*arguments: str) -> None:
    try:
        main(arguments, "sensebeam")
    except SystemExit as end:
        if end.code:
            raise


def _show(output: str, home: Home) -> None:
    click.echo(f"\nThe output is in {Path(output).absolute() if Path(output).is_dir() else output}")
    click.echo(f"For the `sensebeam` command: source {Path(sys.prefix, 'bin', 'activate')}")
    click.echo(f'\nsensebeam tag "{PASSAGE}"\n')
    _sensebeam("tag", PASSAGE, "--home", str(home.path))


if __name__ == "__main__":
    run(sys.argv[1:])
