from pathlib import Path
from typing import Any

import click

from sensebeam.cli.options.common import (
    EXISTING_FILE,
    LocalPath,
    home_option,
    json_option,
    print_result,
    tagging_options,
)
from sensebeam.cli.options.input import input_options
from sensebeam.cli.options.learning import describe
from sensebeam.cli.options.runner import pipeline_command


def _table(changes: list[dict[str, Any]]) -> str:
    from sensebeam.display import aligned, shortened

    rows = (
        (
            change["sense_key"],
            f"{change['general']:.0%}",
            f"{change['domain']:.0%}",
            shortened(change["definition"], 55),
        )
        for change in changes
    )
    return aligned(("rising sense", "SemCor", "corpus", "definition"), rows)


def _report(summary: dict[str, Any]) -> str:
    lines = []
    if "changes" in summary:
        lines += [describe(summary), "", _table(summary["changes"])]
    if held := summary.get("held_out"):
        lines += [
            f"Learnt from {summary['corrections']:,} corrections of {summary['words']:,} words.",
            f"Right when held out, and tagged with only the text in the file: "
            f"{held['before']:.1%} before, {held['after']:.1%} after.",
        ]
    if (share := summary.get("right_as_tagged")) is not None:
        lines.append(f"Right as you reviewed them, tagged in their whole documents: {share:.1%}.")
    if summary.get("left_out"):
        lines.append(f"Left out {summary['left_out']:,} that fall on no word of the lexicon.")
    if "phrases" in summary:
        lines.append(f"Fixed or excluded {summary['phrases']:,} words in phrases.")
    return "\n".join(lines)


@pipeline_command
@click.option(
    "--output",
    "-o",
    required=True,
    type=LocalPath(path_type=Path),
    metavar="DIR",
    help="The domain model's folder, for --domain. An earlier model there is replaced.",
)
@click.option(
    "--corrections",
    multiple=True,
    type=EXISTING_FILE,
    help="A table from review or concordance, CoNLL-U, or a list of phrases. May be repeated.",
)
@tagging_options
@input_options
@json_option
@home_option
def command(as_json: bool, **settings: Any) -> None:
    """Learn a domain model from your untagged text, your corrections, or both.

    INPUT is as for tag-corpus. --domain names a model to add to: its corrections are kept, and
    with no INPUT its sense frequencies too. The home is not changed.
    """
    if not (settings["inputs"] or settings["corrections"]):
        raise click.UsageError("Give INPUT, --corrections or both.")
    from sensebeam.pipelines.adapt import adapt
    from sensebeam.progress import say

    summary = adapt(**settings)
    print_result(summary, as_json, _report(summary))
    say(f"To tag with it, give --domain {settings['output']}")


for _parameter in command.params:
    if _parameter.name == "inputs":
        _parameter.required, _parameter.metavar = False, "[INPUT...]"
