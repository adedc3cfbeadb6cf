import contextlib
import os
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sensebeam.cli.options.common import choice, tagging_options, to_bytes
from sensebeam.cli.options.input import comma_separated, input_options
from sensebeam.cli.options.runner import pipeline_command
from sensebeam.resources.output.options import ENDINGS, OutputOptions
from sensebeam.start_up import importing, start_numba

if TYPE_CHECKING:
    from sensebeam.pipelines.tag_corpus import RunSummary


def _lemmas(values: tuple[str, ...]) -> tuple[str, ...]:
    from sensebeam.lines import numbered_lines

    lines: list[str] = []
    for value in values:
        is_file = "." in value or os.sep in value  # a file named `bank` must not hide the word
        if is_file and os.path.isfile(value):
            lines += [line for _, line in numbered_lines(Path(value))]
        else:
            lines.append(value)
    lemmas = comma_separated(tuple(lines))
    if values and not lemmas:
        raise click.BadParameter("it names no lemma.", param_hint="--lemmas")
    return lemmas


@contextlib.contextmanager
def _with_standard_input(
    inputs: Sequence[str], settings: dict[str, Any]
) -> Iterator[Sequence[str]]:
    """The inputs, with a copy in the output folder in place of `-`."""
    from sensebeam.resources import storage
    from sensebeam.resources.corpus.files import STANDARD_INPUT
    from sensebeam.resources.output.folder import saved_input

    if inputs != (STANDARD_INPUT,):
        yield inputs
        return
    if not settings["reading"].input_format:
        raise click.UsageError("Standard input has no ending, so give --input-format.")
    storage.use_beam_options(settings["runner"].beam_args)
    with saved_input(storage.absolute(settings["output"]), sys.stdin.buffer) as path:
        yield [path]


def _summary(outcome: "RunSummary", output: str, seconds: float) -> str:
    from sensebeam.resources.corpus.not_data import describe_left_out

    manifest = outcome.manifest
    counts, shards = manifest["counts"], manifest["shards"]
    megabytes = sum(shard["bytes"] for shard in shards) / 1e6
    lines = [
        f"Tagged {counts['tagged']:,} documents with {manifest['method']}: "
        f"{counts['tokens']:,} tokens, {counts['rows']:,} rows.",
        f"{len(shards):,} {manifest['format']} files, {megabytes:,.1f} MB, are in {output}.",
    ]
    if outcome.written:
        tokens = sum(receipt.tokens for receipt in outcome.written)
        lines.append(f"This run took {seconds:,.1f} s: {tokens / seconds:,.0f} tokens a second.")
    else:
        lines.append("All were there already.")
    if counts["foreign_sentences"]:
        lines.append(
            f"Not in English, so with no rows: {counts['foreign_sentences']:,} sentences, "
            f"which include {counts['foreign_documents']:,} whole documents."
        )
    if counts["rejected"]:
        lost = f", which lose {counts['rejected_lines']:,} lines or more"
        lines.append(
            f"Rejected {counts['rejected']:,} of {counts['read']:,} records"
            f"{lost if counts['rejected_lines'] > counts['rejected'] else ''}: "
            f"see {output.rstrip('/')}/{manifest['rejects']}."
        )
    if left_out := manifest["input"]["left_out"]:
        lines.append(describe_left_out(left_out))
    return "\n".join(lines)


@pipeline_command
@click.option("--output", "-o", required=True, metavar="DIR", help="A folder or a URL.")
@click.option(
    "--format", "format_name", type=choice(tuple(ENDINGS)), default="parquet", show_default=True
)
@click.option(
    "--lemmas",
    multiple=True,
    metavar="WORD,...|FILE",
    help="Give senses for these words only. A file has one a line.",
)
@click.option("--with-text", is_flag=True, help="Add each row's sentence.")
@click.option("--overwrite", is_flag=True, help="Replace the folder's earlier output.")
@input_options
@tagging_options
@click.option(
    "--split-size",
    "split_bytes",
    metavar="BYTES",
    type=to_bytes,
    help="Input per shard, such as 8M. Default: by the corpus, method and workers.",
)
@click.option(
    "--home",
    metavar="DIR|URL",
    envvar="SENSEBEAM_HOME",
    help="The graph and models. Default: SENSEBEAM_HOME, else your cache folder.",
)
def command(format_name: str, lemmas: tuple[str, ...], with_text: bool, **settings: Any) -> None:
    """Tag files, folders or globs of any size. Run it again after a stop, or for new files."""
    start = time.monotonic()
    from sensebeam.pipelines.head_start import head_start
    from sensebeam.progress import say

    given = settings.pop("inputs")
    try:
        with head_start(given, settings["home"], settings["options"], settings["runner"]):
            with importing():
                start_numba()
                from sensebeam.pipelines.tag_corpus import tag_corpus
            writing = OutputOptions(format_name, _lemmas(lemmas), with_text)
            with _with_standard_input(given, settings) as inputs:
                outcome = tag_corpus(inputs, writing=writing, **settings)
    except KeyboardInterrupt:
        say("\nFinished shards are kept. Run the command again, without --overwrite, to carry on.")
        raise
    say(_summary(outcome, settings["output"], time.monotonic() - start))
